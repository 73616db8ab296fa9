//! Writes, and tools that meet each gate.

use std::{
    future::pending,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use axum::http::{header::AUTHORIZATION, request::Parts};
use contract_runtime::{
    Approved, Caller, Invocation, Principal, ToolError, ToolboxBuilder, marker::WithApprovals, tool,
};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::Notify;

/// The side effects, and the switches of the slow tools.
#[derive(Debug, Default)]
pub struct Bank {
    payments: Mutex<Vec<u64>>,
    /// A slow tool has begun.
    pub started: Notify,
    /// A slow write has seen its cancellation, or a slow read was dropped.
    pub stopped: Notify,
    /// Lets a slow write finish.
    pub release: Notify,
}

impl Bank {
    /// The amounts paid so far.
    pub fn payments(&self) -> Vec<u64> {
        self.payments.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Pays at once.
    pub fn pay(&self, cents: u64) -> Receipt {
        self.payments.lock().unwrap_or_else(PoisonError::into_inner).push(cents);
        Receipt { paid: cents }
    }
}

/// The context of a call.
#[derive(Debug, Clone)]
pub struct User {
    /// A name, or `name@tenant`.
    pub name: String,
    /// Where their payments go.
    pub bank: Arc<Bank>,
}

impl User {
    /// The user whose name is the request's bearer token.
    #[must_use]
    pub fn of_request(request: &Parts, bank: &Arc<Bank>) -> Option<Self> {
        let name = request.headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Bearer ")?;
        Some(Self { name: name.into(), bank: Arc::clone(bank) })
    }
}

impl Caller for User {
    fn principal(&self) -> Principal {
        match self.name.split_once('@') {
            Some((name, tenant)) => Principal::new(name).in_tenant(tenant),
            None => Principal::new(&self.name),
        }
    }
}

pub(crate) fn add_to(builder: ToolboxBuilder<User, WithApprovals>) -> ToolboxBuilder<User, WithApprovals> {
    builder
        .tool::<whoami>()
        .tool::<payments>()
        .tool::<pay>()
        .tool::<pay_slowly>()
        .tool::<hang>()
        .tool::<time_out>()
        .tool::<crash>()
        .tool::<fail_secretly>()
}

#[derive(Serialize, JsonSchema)]
struct Identity {
    name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "a comment would be sent to the model")]
pub struct Receipt {
    paid: u64,
}

/// Say who is calling.
#[tool(read, title = "Who am I")]
async fn whoami(#[context] user: &User) -> Identity {
    Identity { name: user.name.clone() }
}

/// List the amounts paid.
#[tool(read)]
async fn payments(#[context] user: &User) -> Vec<u64> {
    user.bank.payments()
}

/// Pay someone.
#[tool(
    write,
    title = "Pay",
    authorize = to != "stranger",
    validate = if *cents == 0 { Err(ToolError::new("there is nothing to pay.")) } else { Ok(()) },
    preview = format!("Pay {cents} cents to {to}"),
    target = to,
)]
async fn pay(#[context] user: &User, _: &Approved, to: String, cents: u64) -> Result<Receipt, ToolError> {
    if to == "offline" {
        return Err(ToolError::new("the line went dead."));
    }
    Ok(user.bank.pay(cents))
}

/// Pay when the bank lets it through, even if cancelled.
#[tool(write)]
async fn pay_slowly(#[context] user: &User, _: &Approved, invocation: &Invocation, cents: u64) -> Receipt {
    user.bank.started.notify_one();
    let watch = async {
        invocation.cancelled().await;
        user.bank.stopped.notify_one();
        pending::<()>().await;
    };
    tokio::select! {
        () = user.bank.release.notified() => {}
        () = watch => {}
    }
    user.bank.pay(cents)
}

struct NotifyOnDrop<'a>(&'a Notify);

impl Drop for NotifyOnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

/// Never answer.
#[tool(read, timeout = Duration::from_hours(1))]
async fn hang(#[context] user: &User) {
    let _stopped = NotifyOnDrop(&user.bank.stopped);
    user.bank.started.notify_one();
    pending::<()>().await;
}

/// Pass the deadline.
#[tool(read, timeout = Duration::from_millis(10))]
async fn time_out() {
    pending::<()>().await;
}

/// Panic.
#[tool(read)]
async fn crash() {
    panic!("a secret in a panic");
}

/// Fail with an error that is not for the model.
#[tool(read)]
async fn fail_secretly() -> Result<(), std::io::Error> {
    Err(std::io::Error::other("a secret in an error"))
}
