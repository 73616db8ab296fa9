//! A billing back office with the rules of a finance team, on a ledger that can keep them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use contract_runtime::{
    ApprovalError, Approvals, Approved, Approver, Call, Caller, Controls, Need, Outcome, Principal, Proposal,
    ProposalId, ProposalState, Quota, Token, ToolError, Toolbox, ToolboxBuilder,
    approval::{
        ApprovalsBuilder, AuditEvent, ManualClock, Query, WhyAsked,
        ledger::{Ledger, MemoryLedger},
    },
    marker::WithApprovals,
    tool,
};
use serde_json::json;
use tokio::sync::Notify;

use crate::desk::{keys, member};

pub const DAY: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Pay,
    Decline,
    /// Pays, and then fails.
    LoseTheLine,
    /// Pays once [`Books::go_on`] is notified.
    Wait,
}

#[derive(Debug, Default)]
pub struct Entries {
    pub paid: Vec<(String, u32)>,
    pub signers: Vec<Principal>,
    pub fate: Fate,
    /// What can be refunded on an order, where that is limited.
    pub totals: HashMap<String, u32>,
    pub is_locked: bool,
    pub needs_three: bool,
}

#[derive(Debug, Default)]
pub struct Books {
    entries: Mutex<Entries>,
    pub began: Notify,
    pub go_on: Notify,
}

impl Books {
    pub fn open(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap()
    }

    fn check(&self, order: &str, cents: u32) -> Result<(), ToolError> {
        let entries = self.open();
        let paid: u32 = entries.paid.iter().filter(|(paid, _)| paid == order).map(|(_, cents)| cents).sum();
        match entries.totals.get(order) {
            Some(total) if paid + cents > *total => {
                Err(ToolError::new(format!("only {} is left.", total - paid)))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Clerk {
    pub principal: Principal,
    pub customer: &'static str,
    pub books: Arc<Books>,
}

impl Caller for Clerk {
    fn principal(&self) -> Principal {
        self.principal.clone()
    }
}

pub fn small_refunds() -> Quota {
    Quota::new("small refunds", 10_000, DAY)
}

pub fn refunds_to(customer: &str) -> Quota {
    Quota::new(format!("refunds to {customer}"), 100_000, DAY)
}

/// Refund part or all of an order.
#[tool(
    write,
    authorize = !clerk.books.open().is_locked,
    validate = clerk.books.check(order, *cents),
    approval = match *cents {
        _ if clerk.books.open().needs_three => Need::People(3),
        ..2_000 => Need::Allowance(small_refunds().spend(*cents)),
        2_000..=50_000 => Need::People(1),
        _ => Need::People(2),
    },
    quota = refunds_to(clerk.customer).spend(*cents),
    preview = format!("Refund {cents} cents"),
    target = order,
    how_to_check = format!("Look for {cents} cents under {order} at the bank."),
)]
pub async fn refund(
    #[context] clerk: &Clerk,
    approved: &Approved,
    order: String,
    cents: u32,
) -> Result<u32, ToolError> {
    let fate = clerk.books.open().fate;
    if fate == Fate::Decline {
        return Err(ToolError::not_applied("the card is closed."));
    }
    if fate == Fate::Wait {
        clerk.books.began.notify_one();
        clerk.books.go_on.notified().await;
    }
    let mut entries = clerk.books.open();
    entries.paid.push((order, cents));
    entries.signers.push(approved.approver().clone());
    if fate == Fate::LoseTheLine { Err("the line went dead".into()) } else { Ok(cents) }
}

/// Send a voucher. It has no rules.
#[tool(write, target = order)]
pub async fn voucher(#[context] clerk: &Clerk, _: &Approved, order: String, cents: u32) -> u32 {
    clerk.books.open().paid.push((order, cents));
    cents
}

pub fn call(order: &str, cents: u32) -> Call {
    Call::new("call_1", "refund", arguments(order, cents))
}

pub fn arguments(order: &str, cents: u32) -> String {
    json!({"order": order, "cents": cents}).to_string()
}

#[derive(Clone)]
pub struct Office {
    pub toolbox: Toolbox<Clerk>,
    pub approvals: Approvals,
    pub approver: Approver,
    pub ledger: Arc<dyn Ledger>,
    pub clock: ManualClock,
    pub clerk: Clerk,
}

impl Office {
    pub fn new() -> Self {
        Self::with(Approvals::builder())
    }

    pub fn with(settings: ApprovalsBuilder) -> Self {
        let clock = ManualClock::new();
        let clerk = Clerk { principal: member("ann"), customer: "zoe", books: Arc::default() };
        Self::on(Arc::new(MemoryLedger::new().with_clock(clock.clone())), clock, clerk, settings)
    }

    pub fn on(ledger: Arc<dyn Ledger>, clock: ManualClock, clerk: Clerk, settings: ApprovalsBuilder) -> Self {
        let (approvals, approver) = settings.build(Arc::clone(&ledger), keys());
        let toolbox =
            Toolbox::builder().approvals(approvals.clone()).tool::<refund>().tool::<voucher>().build();
        Self { toolbox: toolbox.unwrap(), approvals, approver, ledger, clock, clerk }
    }

    /// Another process on the same ledger and books.
    pub fn replica(&self) -> Self {
        Self::on(Arc::clone(&self.ledger), self.clock.clone(), self.clerk.clone(), Approvals::builder())
    }

    pub fn builder(&self) -> ToolboxBuilder<Clerk, WithApprovals> {
        Toolbox::builder().approvals(self.approvals.clone())
    }

    pub fn with_toolbox(&self, toolbox: Toolbox<Clerk>) -> Self {
        Self { toolbox, ..self.clone() }
    }

    pub fn called_by(&self, principal: Principal) -> Self {
        Self { clerk: Clerk { principal, ..self.clerk.clone() }, ..self.clone() }
    }

    pub fn books(&self) -> MutexGuard<'_, Entries> {
        self.clerk.books.open()
    }

    pub fn paid(&self) -> Vec<u32> {
        self.books().paid.iter().map(|(_, cents)| *cents).collect()
    }

    /// Makes a call as a client with a clean history does.
    pub async fn send(&self, call: &Call) -> Outcome {
        self.toolbox.dispatch_or_resume(&self.clerk, call, Controls::new().trusted_history()).await
    }

    pub async fn refund(&self, order: &str, cents: u32) -> Outcome {
        self.send(&call(order, cents)).await
    }

    pub async fn why(&self, order: &str, cents: u32) -> Option<WhyAsked> {
        held(&self.refund(order, cents).await).why_asked()
    }

    pub async fn propose(&self, order: &str, cents: u32) -> Proposal {
        held(&self.toolbox.dispatch(&self.clerk, &call(order, cents)).await)
    }

    pub async fn approve(&self, proposal: &Proposal, person: &str) -> Result<Token, ApprovalError> {
        self.approver.approve(proposal.id(), proposal.digest(), &member(person)).await
    }

    pub async fn approved(&self, order: &str, cents: u32) -> Proposal {
        let proposal = self.propose(order, cents).await;
        self.approve(&proposal, "max").await.unwrap();
        proposal
    }

    pub async fn deny(&self, proposal: &Proposal) {
        self.approver.deny(proposal.id(), proposal.digest(), &member("max"), "No.").await.unwrap();
    }

    pub async fn amend(&self, proposal: &Proposal, arguments: &str) -> Result<Proposal, ApprovalError> {
        self.toolbox.amend(&self.clerk, proposal.id(), proposal.digest(), &member("max"), arguments).await
    }

    pub async fn resume(&self, proposal: &Proposal) -> Outcome {
        self.toolbox.resume(&self.clerk, proposal.id()).await
    }

    pub async fn get(&self, proposal: &Proposal) -> Proposal {
        self.approver.get(proposal.id(), &member("max")).await.unwrap()
    }

    pub async fn state(&self, proposal: &Proposal) -> ProposalState {
        self.get(proposal).await.state()
    }

    pub async fn list(&self, query: impl Into<Query>) -> Vec<Proposal> {
        self.approver.list(query, &member("max")).await.unwrap().proposals().to_vec()
    }

    pub async fn trail(&self, id: ProposalId) -> Vec<AuditEvent> {
        self.approver.audit(id, &member("max")).await.unwrap()
    }

    /// Each event as `state cause actor note`.
    pub async fn story(&self, id: ProposalId) -> Vec<String> {
        let line = |event: &AuditEvent| {
            let (actor, note) = (event.actor().map_or("", Principal::id), event.note().unwrap_or_default());
            format!("{} {} {actor} {note}", event.state(), event.cause())
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.trail(id).await.iter().map(line).collect()
    }

    /// What is left of the allowance, and of the customer's ceiling.
    pub async fn left(&self) -> (u64, u64) {
        let asker = &self.clerk.principal;
        (
            self.approvals.allowance_left(&small_refunds(), asker).await.unwrap(),
            self.approvals.ceiling_left(&refunds_to(self.clerk.customer), asker).await.unwrap(),
        )
    }
}

#[track_caller]
pub fn held(outcome: &Outcome) -> Proposal {
    outcome.proposal().unwrap_or_else(|| panic!("{}: {}", outcome.code(), outcome.model_text())).clone()
}
