//! The desk's refund, under rules. Golden ledgers depend on it, so its schema and its hooks must stay as they are.

use anyhow::Result;
use contract_runtime::{
    Approved, Approver, Controls, Need, Outcome, ProposalState, Quota, ToolError, Toolbox, tool,
};

use crate::{
    desk::{Desk, Point, Session, call, manager},
    golden::AGES,
};

/// What refunds of up to 100 cents may add up to unasked.
pub fn allowance() -> Quota {
    Quota::new("small refunds", 1500, AGES)
}

/// What all refunds may add up to.
pub fn ceiling() -> Quota {
    Quota::new("all refunds", 3000, AGES)
}

/// Refund an order.
#[tool(
    write,
    authorize = session.pass(Point::BeforeClaim).await,
    preview = format!("Refund {cents} cents on {order}"),
    target = order,
    timeout = AGES,
    approval = match *cents {
        ..=100 => Need::Allowance(allowance().spend(*cents)),
        101..500 => Need::People(1),
        _ => Need::People(2),
    },
    quota = ceiling().spend(*cents),
)]
async fn refund(
    #[context] session: &Session,
    _approved: &Approved,
    order: String,
    cents: u32,
) -> Result<String, ToolError> {
    session.pass(Point::AfterClaim).await;
    if order.starts_with("declined") {
        return Err(ToolError::not_applied("The bank said no."));
    }
    if let Some(effects) = &session.effects {
        effects.add(&order)?;
    }
    session.pass(Point::AfterEffect).await;
    Ok(format!("{cents} cents on {order}"))
}

/// A toolbox with that refund.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Office {
    pub approver: Approver,
    pub toolbox: Toolbox<Session>,
    pub session: Session,
}

impl Office {
    /// On a desk's ledger, with its session.
    pub fn beside(desk: &Desk) -> Result<Self> {
        let toolbox = Toolbox::builder().approvals(desk.approvals.clone()).tool::<refund>().build()?;
        Ok(Self { approver: desk.approver.clone(), toolbox, session: desk.session.clone() })
    }

    /// Makes a refund if a rule allows it, and else proposes it.
    pub async fn refund(&self, order: &str, cents: u32) -> Outcome {
        let controls = Controls::new().trusted_history();
        self.toolbox.dispatch_or_resume(&self.session, &call(order, cents), controls).await
    }

    /// The same, with the manager's approval if it asks.
    pub async fn see_through(&self, order: &str, cents: u32) -> Result<Outcome> {
        let mut outcome = self.refund(order, cents).await;
        if let Some(asked) = outcome.proposal().filter(|asked| asked.state() == ProposalState::Pending) {
            self.approver.approve(asked.id(), asked.digest(), &manager()).await?;
            outcome = self.toolbox.resume(&self.session, asked.id()).await;
        }
        self.session.pass(Point::AfterRecord).await;
        Ok(outcome)
    }

    /// What is left of the allowance and of the ceiling.
    pub async fn left(&self) -> Result<[u64; 2]> {
        let (approvals, member) = (self.approver.approvals(), manager());
        Ok([
            approvals.allowance_left(&allowance(), &member).await?,
            approvals.ceiling_left(&ceiling(), &member).await?,
        ])
    }
}
