//! An application with one write, whose effects can be counted.

use std::{
    env,
    fs::{self, OpenOptions},
    future,
    io::{ErrorKind, Write},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use contract_runtime::{
    Approvals, Approved, Approver, Call, Caller, Keys, Outcome, Principal, Proposal, ProposalId,
    ProposalState, Token, ToolError, Toolbox, approval::ApprovalsBuilder, tool,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Cycle;

/// The secret of [`keys`].
pub const SECRET: &str = "a secret for tests, and for nothing else";

/// The keys that all processes of a test share.
pub fn keys() -> Result<Keys> {
    Ok(Keys::new("test", SECRET)?)
}

/// Who approves.
#[must_use]
pub fn manager() -> Principal {
    Principal::new("manager").in_tenant("acme")
}

/// A call that refunds an order.
#[must_use]
pub fn call(order: &str, cents: u32) -> Call {
    Call::new("call", "refund", json!({ "order": order, "cents": cents }).to_string())
}

/// A file with a line for each refund that was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Effects(pub(crate) PathBuf);

impl Effects {
    /// The orders refunded so far, in order.
    pub fn all(&self) -> Result<Vec<String>> {
        match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            text => Ok(text?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?),
        }
    }

    /// How often an order was refunded.
    pub fn count(&self, order: &str) -> Result<usize> {
        Ok(self.all()?.iter().filter(|refunded| *refunded == order).count())
    }

    /// Adds a line.
    pub fn add(&self, order: &str) -> std::io::Result<()> {
        let line = format!("{}\n", json!(order));
        OpenOptions::new().create(true).append(true).open(&self.0)?.write_all(line.as_bytes())
    }
}

/// A place in the course of a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Point {
    BeforeClaim,
    AfterClaim,
    AfterEffect,
    AfterRecord,
}

/// The toolbox's context.
#[derive(Debug, Clone, Default)]
pub struct Session {
    /// Where refunds are counted, if they are.
    pub effects: Option<Effects>,
    /// Where a worker reports `"stopped"` and waits to be killed.
    pub stop_at: Option<Point>,
}

impl Session {
    pub(crate) async fn pass(&self, point: Point) -> bool {
        if self.stop_at == Some(point) {
            println!("\"stopped\"");
            future::pending::<()>().await;
        }
        true
    }
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        Principal::new("customer").in_tenant("acme")
    }
}

fn refund_timeout() -> Duration {
    Duration::from_secs(
        env::var("REFUND_TIMEOUT").ok().and_then(|seconds| seconds.parse().ok()).unwrap_or(600),
    )
}

/// Refund an order.
#[tool(
    write,
    authorize = session.pass(Point::BeforeClaim).await,
    preview = format!("Refund {cents} cents on {order}"),
    target = order,
    timeout = refund_timeout(),
)]
async fn refund(
    #[context] session: &Session,
    _approved: &Approved,
    order: String,
    cents: u32,
) -> Result<String, ToolError> {
    session.pass(Point::AfterClaim).await;
    if let Some(effects) = &session.effects {
        effects.add(&order)?;
    }
    session.pass(Point::AfterEffect).await;
    Ok(format!("{cents} cents on {order}"))
}

/// A toolbox with `refund`, on one ledger.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Desk {
    pub approvals: Approvals,
    pub approver: Approver,
    pub toolbox: Toolbox<Session>,
    pub session: Session,
}

impl Desk {
    /// With the default settings.
    pub async fn open(url: &str, effects: impl Into<Option<Effects>>) -> Result<Self> {
        Self::open_with(Approvals::builder(), url, effects.into()).await
    }

    /// With these settings.
    pub async fn open_with(settings: ApprovalsBuilder, url: &str, effects: Option<Effects>) -> Result<Self> {
        let (approvals, approver) = settings.open(url, keys()?).await?;
        let toolbox = Toolbox::builder().approvals(approvals.clone()).tool::<refund>().build()?;
        Ok(Self { approvals, approver, toolbox, session: Session { effects, stop_at: None } })
    }

    /// Dispatches a refund.
    pub async fn dispatch(&self, order: &str, cents: u32) -> Outcome {
        self.toolbox.dispatch(&self.session, &call(order, cents)).await
    }

    /// Proposes a refund of 500 cents.
    pub async fn propose(&self, order: &str) -> Result<Proposal> {
        let outcome = self.dispatch(order, 500).await;
        outcome.proposal().cloned().with_context(|| format!("{}: {}", outcome.code(), outcome.model_text()))
    }

    /// Proposes and approves it.
    pub async fn approved(&self, order: &str) -> Result<Token> {
        let proposal = self.propose(order).await?;
        Ok(self.approver.approve(proposal.id(), proposal.digest(), &manager()).await?)
    }

    /// Executes it.
    pub async fn execute(&self, order: &str, token: &Token) -> Outcome {
        let outcome = self.toolbox.execute(&self.session, &call(order, 500), token).await;
        self.session.pass(Point::AfterRecord).await;
        outcome
    }

    /// Proposes, approves and executes it, as far as the ledger allows.
    pub async fn cycle(&self, order: &str) -> Cycle {
        let mut cycle = Cycle { order: order.to_owned(), proposal: None, approved: false, code: None };
        let Ok(proposal) = self.propose(order).await else { return cycle };
        cycle.proposal = Some(proposal.id());
        if let Ok(token) = self.approver.approve(proposal.id(), proposal.digest(), &manager()).await {
            cycle.approved = true;
            cycle.code = Some(self.execute(order, &token).await.code().to_owned());
        }
        cycle
    }

    /// Where a proposal stands.
    pub async fn state(&self, id: ProposalId) -> Result<ProposalState> {
        Ok(self.approver.get(id, &manager()).await?.state())
    }

    /// The states in its audit trail.
    pub async fn trail(&self, id: ProposalId) -> Result<Vec<&'static str>> {
        Ok(self.approver.audit(id, &manager()).await?.iter().map(|event| event.state().as_str()).collect())
    }
}
