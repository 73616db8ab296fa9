//! A toolbox on the ledger under test, with its time, its hooks and its one write under a test's control.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::{rigged::Rigged, support::fresh};
use crate::{
    approval::{Approvals, Approver, Digest, Keys, ProposalId, Token, ledger::Ledger},
    tool::{Call, Caller, DynamicCall, DynamicTool, Outcome, Principal, ToolError, Writes},
    toolbox::Toolbox,
};

/// Time is skipped in hours, so that the real time that a test takes makes no difference.
pub(super) const PROPOSAL_HOURS: u32 = 6;
pub(super) const APPROVAL_HOURS: u32 = 3;
pub(super) const DENIAL_HOURS: u32 = 2;
pub(super) const TIMEOUT_HOURS: u32 = 2;
pub(super) const GRACE_HOURS: u32 = 2;
pub(super) const CAP: u32 = 3;

fn hours(count: u32) -> Duration {
    Duration::from_hours(count.into())
}

/// What the hooks say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Hooks {
    pub(super) forbid: bool,
    pub(super) reject: bool,
    pub(super) fail: bool,
    pub(super) edition: u32,
}

/// How a body is told to end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Succeed,
    NotApplied,
    Fail,
}

enum BodyEvent {
    Began(oneshot::Sender<Fate>),
    Ended(Outcome),
}

#[derive(Clone)]
struct Session {
    principal: Principal,
    hooks: Hooks,
    events: mpsc::UnboundedSender<BodyEvent>,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        self.principal.clone()
    }
}

/// A body that has begun, and waits for its fate.
pub(super) struct Body {
    fate: oneshot::Sender<Fate>,
    events: mpsc::UnboundedReceiver<BodyEvent>,
}

impl Body {
    pub(super) async fn end(mut self, fate: Fate) -> Outcome {
        self.fate.send(fate).expect("a body is not dropped before its deadline");
        match self.events.recv().await {
            Some(BodyEvent::Ended(outcome)) => outcome,
            _ => panic!("a body that ends gives an outcome"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Rig {
    pub(super) ledger: Arc<Rigged>,
    pub(super) approver: Approver,
    toolbox: Toolbox<Session>,
    hooks: Arc<Mutex<Hooks>>,
    tenant: String,
}

impl Rig {
    pub(super) fn new(inner: Arc<dyn Ledger>) -> Self {
        let ledger = Arc::new(Rigged::new(inner));
        let (approvals, approver) = Approvals::builder()
            .proposal_lifetime(hours(PROPOSAL_HOURS))
            .approval_lifetime(hours(APPROVAL_HOURS))
            .denial_hold(hours(DENIAL_HOURS))
            .grace(hours(GRACE_HOURS))
            .max_open_proposals(CAP)
            .retention(Duration::MAX)
            .build(ledger.clone(), Keys::new("test", fresh::<32>()).expect("the key is long enough"));
        let toolbox =
            Toolbox::builder().approvals(approvals).tools(change()).build().expect("the tool is valid");
        let tenant = Digest::from_bytes(fresh()).to_string();
        Self { ledger, approver, toolbox, hooks: Arc::default(), tenant }
    }

    /// A principal in a tenant that no other run has.
    pub(super) fn principal(&self, id: &str, tenant: &str) -> Principal {
        Principal::new(id).in_tenant(format!("{tenant}{}", self.tenant))
    }

    pub(super) fn hooks(&self) -> MutexGuard<'_, Hooks> {
        self.hooks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn session(&self, principal: &Principal) -> (Session, mpsc::UnboundedReceiver<BodyEvent>) {
        let (events, receiver) = mpsc::unbounded_channel();
        (Session { principal: principal.clone(), hooks: *self.hooks(), events }, receiver)
    }

    pub(super) async fn dispatch(&self, principal: &Principal, call: &Call) -> Outcome {
        let (session, _) = self.session(principal);
        self.toolbox.dispatch(&session, call).await
    }

    /// Executes, or resumes if there is no token. It gives the body if that begins, and else the outcome.
    pub(super) async fn start(
        &self,
        principal: &Principal,
        id: ProposalId,
        with_token: Option<(Call, Token)>,
    ) -> Result<Body, Outcome> {
        let ((session, mut events), toolbox) = (self.session(principal), self.toolbox.clone());
        tokio::spawn(async move {
            let outcome = match &with_token {
                Some((call, token)) => toolbox.execute(&session, call, token).await,
                None => toolbox.resume(&session, id).await,
            };
            let _ = session.events.send(BodyEvent::Ended(outcome));
        });
        match events.recv().await.expect("a call ends in an outcome") {
            BodyEvent::Began(fate) => Ok(Body { fate, events }),
            BodyEvent::Ended(outcome) => Err(outcome),
        }
    }
}

pub(super) fn call(target: &str, text: &str) -> Call {
    Call::new("1", "change", json!({"target": target, "text": text}).to_string())
}

/// A write whose result is its `text`.
fn change() -> DynamicTool<Session, Writes> {
    fn argument(call: &DynamicCall<'_, Session>, name: &str) -> String {
        call.arguments()[name].as_str().unwrap_or_default().to_owned()
    }
    let text = json!({"type": "string"});
    let schema = json!({"type": "object", "properties": {"target": text, "text": text}, "required": ["target", "text"]});
    DynamicTool::<Session>::write("change", "Change something.", schema, |call, _| {
        Box::pin(async move {
            let (fate, told) = oneshot::channel();
            let _ = call.context().events.send(BodyEvent::Began(fate));
            match told.await? {
                Fate::Succeed => Ok(argument(&call, "text")),
                Fate::NotApplied => Err(ToolError::not_applied("it was declined.")),
                Fate::Fail => Err(ToolError::new("the line went dead.")),
            }
        })
    })
    .timeout(hours(TIMEOUT_HOURS))
    .authorize(|call| Box::pin(async move { Ok(!call.context().hooks.forbid) }))
    .validate(|call| {
        Box::pin(async move {
            match call.context().hooks {
                Hooks { fail: true, .. } => Err("the check is down".into()),
                Hooks { reject: true, .. } => Err(ToolError::new("it makes no sense now.")),
                _ => Ok(()),
            }
        })
    })
    .preview(|call| {
        Box::pin(async move { Ok(format!("{} {}", call.context().hooks.edition, argument(&call, "text"))) })
    })
    .target(|call| Box::pin(async move { Ok(argument(&call, "target")) }))
}
