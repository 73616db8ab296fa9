//! A shop whose hooks and writes a test steers, behind a toolbox.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use contract_runtime::{
    Approvals, Approved, Approver, Call, Caller, Content, Image, Invocation, Keys, Outcome, Principal,
    Proposal, ProposalState, Token, ToolError, Toolbox,
    approval::{ApprovalsBuilder, Cause, ManualClock, ledger::MemoryLedger},
    tool,
};
use serde_json::json;
use tokio::{sync::Notify, task::JoinHandle, time::sleep};

use crate::probe::Probe;

pub const TIMEOUT: Duration = Duration::from_mins(1);
pub const GRACE: Duration = Duration::from_mins(1);
pub const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Behaviour {
    #[default]
    Normal,
    /// A hook says no; a body says `not_applied`.
    No,
    ShownError,
    HiddenError,
    Panic,
    Slow(Duration),
    /// Until [`Shop::go_on`].
    Wait,
    /// A body waits for its signal, and then says `not_applied`.
    StopWhenCancelled,
    HugeResult,
}

#[derive(Debug, Default)]
pub struct Shop {
    behaviours: Mutex<HashMap<&'static str, Behaviour>>,
    effects: Mutex<Vec<String>>,
    pub currency: Mutex<&'static str>,
    pub branch: Mutex<&'static str>,
    waiting: Notify,
    go_on: Notify,
}

impl Shop {
    /// `part` is `body` or the name of a hook.
    pub fn set(&self, part: &'static str, behaviour: Behaviour) {
        self.behaviours.lock().unwrap().insert(part, behaviour);
    }

    pub fn effects(&self) -> MutexGuard<'_, Vec<String>> {
        self.effects.lock().unwrap()
    }

    pub fn go_on(&self) {
        self.go_on.notify_one();
    }

    fn behaviour(&self, part: &str) -> Behaviour {
        self.behaviours.lock().unwrap().get(part).copied().unwrap_or_default()
    }

    /// Behaves as `part` was told to, and gives `false` for a no.
    async fn act(&self, part: &str) -> Result<bool, ToolError> {
        match self.behaviour(part) {
            Behaviour::No => return Ok(false),
            Behaviour::ShownError => return Err(ToolError::new("the bank said maybe.")),
            Behaviour::HiddenError => return Err(std::io::Error::other("secret: no route").into()),
            Behaviour::Panic => panic!("secret: a bug"),
            Behaviour::Slow(duration) => sleep(duration).await,
            Behaviour::Wait => {
                self.waiting.notify_one();
                self.go_on.notified().await;
            }
            _ => {}
        }
        Ok(true)
    }

    async fn check(&self) -> Result<(), ToolError> {
        self.act("validate").await?.then_some(()).ok_or_else(|| ToolError::new("it is already refunded."))
    }

    async fn describe(&self, part: &str, text: String, suffix: &Mutex<&str>) -> Result<String, ToolError> {
        self.act(part).await?;
        Ok(text + *suffix.lock().unwrap())
    }
}

#[derive(Debug, Clone)]
pub struct Session {
    pub principal: Principal,
    pub shop: Arc<Shop>,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        self.principal.clone()
    }
}

/// Refund an order.
#[tool(
    write,
    authorize = session.shop.act("authorize").await?,
    validate = session.shop.check().await,
    preview = session.shop.describe("preview", format!("Refund {cents} on {order}"), &session.shop.currency).await?,
    target = session.shop.describe("target", order.clone(), &session.shop.branch).await?,
)]
async fn refund(
    #[context] session: &Session,
    approved: &Approved,
    invocation: &Invocation,
    order: String,
    cents: u64,
) -> Result<String, ToolError> {
    let shop = &session.shop;
    match shop.behaviour("body") {
        Behaviour::No => return Err(ToolError::not_applied("the card is closed.")),
        Behaviour::StopWhenCancelled => {
            shop.waiting.notify_one();
            invocation.cancelled().await;
            return Err(ToolError::not_applied("it was stopped."));
        }
        _ => shop.effects().push(format!("{order} {cents}")),
    }
    tracing::info_span!("refunding").in_scope(|| ());
    shop.act("body").await?;
    Ok(match shop.behaviour("body") {
        Behaviour::HugeResult => "x".repeat(2 << 20),
        _ => format!("{} by {}", approved.idempotency_key(), approved.approver().id()),
    })
}

fn ten() -> u32 {
    10
}

/// Send a voucher. It has no hooks.
#[tool(write)]
async fn voucher(
    #[context] session: &Session,
    _approved: &Approved,
    order: String,
    cents: u64,
) -> Content<u64> {
    session.shop.effects().push(format!("voucher {order} {cents}"));
    session.shop.act("body").await.unwrap();
    Content::data(cents).text("Here it is.").image(Image::new("image/png", [1, 2, 3]))
}

/// Leave a note.
#[tool(write)]
async fn note(
    #[context] session: &Session,
    _approved: &Approved,
    text: String,
    #[serde(default = "ten")] days: u32,
) {
    session.shop.effects().push(format!("note {text} {days}"));
}

/// Count the effects.
#[tool(read)]
async fn count(#[context] session: &Session) -> usize {
    session.shop.effects().len()
}

/// The refund of a later release.
#[tool(write, name = "refund", version = "2")]
pub async fn refund_v2(#[context] session: &Session, _approved: &Approved, order: String, cents: u64) {
    session.shop.effects().push(format!("v2 {order} {cents}"));
}

/// The refund of a release with other arguments.
#[tool(write, name = "refund")]
pub async fn refund_with_reason(#[context] session: &Session, _approved: &Approved, reason: String) {
    session.shop.effects().push(reason);
}

pub fn call(order: &str, cents: u64) -> Call {
    call_of("refund", order, cents)
}

pub fn call_of(tool: &str, order: &str, cents: u64) -> Call {
    Call::new("call_1", tool, json!({"order": order, "cents": cents}).to_string())
}

pub fn member(id: &str) -> Principal {
    Principal::new(id).in_tenant("acme")
}

pub fn keys() -> Keys {
    Keys::new("k1", [1; 32]).unwrap()
}

#[derive(Debug, Clone)]
pub struct Desk {
    pub toolbox: Toolbox<Session>,
    pub approvals: Approvals,
    pub approver: Approver,
    pub ledger: Arc<Probe>,
    pub clock: ManualClock,
    pub shop: Arc<Shop>,
    pub session: Session,
    pub manager: Principal,
}

/// A write that is approved and has not been executed.
#[derive(Debug, Clone)]
pub struct Ticket {
    pub call: Call,
    pub proposal: Proposal,
    pub token: Token,
}

impl Desk {
    pub fn new() -> Self {
        Self::with(Approvals::builder())
    }

    pub fn with(settings: ApprovalsBuilder) -> Self {
        let clock = ManualClock::new();
        let ledger = Probe::new(MemoryLedger::new().with_clock(clock.clone()));
        Self::on(ledger.into(), clock, Arc::default(), settings, keys())
    }

    pub fn on(
        ledger: Arc<Probe>,
        clock: ManualClock,
        shop: Arc<Shop>,
        settings: ApprovalsBuilder,
        keys: Keys,
    ) -> Self {
        let (approvals, approver) = settings.build(ledger.clone(), keys);
        let builder = Toolbox::builder().approvals(approvals.clone());
        let toolbox =
            builder.tool::<refund>().tool::<voucher>().tool::<note>().tool::<count>().build().unwrap();
        let session = Session { principal: member("ann"), shop: Arc::clone(&shop) };
        Self { toolbox, approvals, approver, ledger, clock, shop, session, manager: member("manager") }
    }

    /// Another process on the same ledger and shop.
    pub fn restarted(&self, keys: Keys) -> Self {
        Self::on(self.ledger.clone(), self.clock.clone(), self.shop.clone(), Approvals::builder(), keys)
    }

    /// Another release, whose only tool is `T`.
    pub fn deployed<T: contract_runtime::Tool<Session, Effect = contract_runtime::marker::Writes>>(
        &self,
    ) -> Self {
        let toolbox = Toolbox::builder().approvals(self.approvals.clone()).tool::<T>().build().unwrap();
        Self { toolbox, ..self.clone() }
    }

    pub fn called_by(&self, principal: Principal) -> Self {
        Self { session: Session { principal, shop: self.shop.clone() }, ..self.clone() }
    }

    pub fn effects(&self) -> usize {
        self.shop.effects().len()
    }

    pub async fn dispatch(&self, call: &Call) -> Outcome {
        self.toolbox.dispatch(&self.session, call).await
    }

    pub async fn propose(&self, call: &Call) -> Proposal {
        let outcome = self.dispatch(call).await;
        assert_eq!(outcome.code(), "approval_required", "{}", outcome.model_text());
        outcome.proposal().unwrap().clone()
    }

    pub async fn approve(&self, proposal: &Proposal) -> Token {
        self.approver.approve(proposal.id(), proposal.digest(), &self.manager).await.unwrap()
    }

    pub async fn deny(&self, proposal: &Proposal, reason: &str) -> Proposal {
        self.approver.deny(proposal.id(), proposal.digest(), &self.manager, reason).await.unwrap()
    }

    pub async fn ticket_for(&self, call: Call) -> Ticket {
        let proposal = self.propose(&call).await;
        Ticket { token: self.approve(&proposal).await, proposal, call }
    }

    /// An approved refund of 500 on order-1.
    pub async fn ticket(&self) -> Ticket {
        self.ticket_for(call("order-1", 500)).await
    }

    /// The same, after it has had its effect and failed.
    pub async fn uncertain_ticket(&self) -> Ticket {
        let ticket = self.ticket().await;
        self.shop.set("body", Behaviour::HiddenError);
        assert_eq!(self.execute(&ticket).await.code(), "uncertain");
        self.shop.set("body", Behaviour::Normal);
        ticket
    }

    pub async fn execute(&self, ticket: &Ticket) -> Outcome {
        self.toolbox.execute(&self.session, &ticket.call, &ticket.token).await
    }

    pub async fn resume(&self, proposal: &Proposal) -> Outcome {
        self.toolbox.resume(&self.session, proposal.id()).await
    }

    /// Executes in a task, and returns when a part of the tool has begun to wait.
    pub async fn begin(&self, ticket: &Ticket) -> JoinHandle<Outcome> {
        let (desk, ticket) = (self.clone(), ticket.clone());
        self.begin_with(async move { desk.execute(&ticket).await }).await
    }

    pub async fn begin_with(
        &self,
        call: impl Future<Output = Outcome> + Send + 'static,
    ) -> JoinHandle<Outcome> {
        let task = tokio::spawn(call);
        self.shop.waiting.notified().await;
        task
    }

    pub async fn get(&self, proposal: &Proposal) -> Proposal {
        self.approver.get(proposal.id(), &self.manager).await.unwrap()
    }

    pub async fn state(&self, proposal: &Proposal) -> ProposalState {
        self.get(proposal).await.state()
    }

    pub async fn causes(&self, proposal: &Proposal) -> Vec<Cause> {
        let trail = self.approver.audit(proposal.id(), &self.manager).await.unwrap();
        trail.iter().map(contract_runtime::approval::AuditEvent::cause).collect()
    }
}
