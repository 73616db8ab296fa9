//! Getting a claim and its ending into a ledger that may be failing.

use std::time::Duration;

use tokio::{
    sync::oneshot,
    time::{self, Instant},
};

use super::texts;
use crate::{
    approval::{Claim, Claimed, Ending, LedgerError, ProposalId},
    schema::Limits,
    tool::{ProposalState, Verdict, handler::Finish},
    toolbox::{boundary::Interrupted, entry::Entry},
};

/// How long a caller waits while the ledger is tried again.
const CALLER_PATIENCE: Duration = Duration::from_secs(2);

/// How long the task goes on trying after that. Then the row is left to become uncertain.
const TASK_PATIENCE: Duration = Duration::from_mins(15);

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The way back to the caller. Only the first verdict is sent.
#[derive(Default)]
pub(super) struct Reply(Option<oneshot::Sender<Verdict>>);

impl Reply {
    pub(super) fn new(sender: oneshot::Sender<Verdict>) -> Self {
        Self(Some(sender))
    }

    /// Whether the caller is still waiting for a verdict.
    pub(super) fn is_awaited(&self) -> bool {
        self.0.as_ref().is_some_and(|sender| !sender.is_closed())
    }

    pub(super) fn send(&mut self, verdict: Verdict) {
        if let Some(sender) = self.0.take() {
            let _ = sender.send(verdict);
        }
    }
}

/// How an attempt ended, for the ledger and for the caller.
pub(super) struct Conclusion {
    ending: Ending,
    verdict: Verdict,
}

impl Conclusion {
    pub(super) fn new(ending: Ending, verdict: Verdict) -> Self {
        Self { ending, verdict }
    }

    /// `unheard` says that a caller who calls again will not get this verdict.
    pub(super) fn of<C>(
        entry: &Entry<C>,
        id: ProposalId,
        body: Result<Finish, Interrupted>,
        unheard: bool,
    ) -> Self {
        let (tool, proposal, limits) = (entry.contract.name(), tracing::field::display(id), &entry.limits);
        let kept = |text: &str| texts::to_keep(text, limits);
        let unknown = |shown: Option<&str>| {
            Self::new(Ending::Unknown(shown.map(kept)), texts::uncertain(shown, limits))
        };
        match body {
            Ok(Finish::Done(output)) => {
                Self::new(Ending::Succeeded { result: Some(output.clone()), unheard }, Verdict::ok(output))
            }
            Ok(Finish::BadOutput(problems)) => {
                tracing::error!(
                    tool,
                    proposal,
                    problems = problems.to_string(),
                    "a result broke its output schema"
                );
                Self::new(Ending::Succeeded { result: None, unheard }, texts::bad_output(problems, limits))
            }
            Ok(Finish::Failed(error)) => {
                let error = entry.hooks.map(error);
                if error.is_not_applied() {
                    let ending = Ending::NotApplied(error.shown().map(kept).unwrap_or_default());
                    return Self::new(ending, texts::not_applied(error.shown(), limits));
                }
                tracing::error!(tool, proposal, cause = error.to_string(), "a write failed");
                unknown(error.shown())
            }
            Err(interrupted) => {
                tracing::error!(tool, proposal, cause = interrupted.to_string(), "a write did not finish");
                unknown(None)
            }
        }
    }
}

/// Pauses between tries, a little longer each time.
struct Backoff(Instant);

impl Backoff {
    fn start() -> Self {
        Self(Instant::now())
    }

    /// Waits before the next try, or gives `false` if `patience` is used up.
    async fn again(&self, patience: Duration) -> bool {
        let waited = self.0.elapsed();
        if waited < patience {
            time::sleep((waited / 2).clamp(FIRST_PAUSE, LONGEST_PAUSE)).await;
        }
        waited < patience
    }
}

pub(super) async fn take(claim: &mut Claim, timeout: Duration) -> Result<Claimed, LedgerError> {
    let backoff = Backoff::start();
    loop {
        let claimed = claim.take(timeout).await;
        if claimed.is_ok() || !backoff.again(CALLER_PATIENCE).await {
            return claimed;
        }
    }
}

/// For an attempt that did not get its claim, and may have one stored all the same.
pub(super) async fn give_up(mut claim: Claim) {
    let backoff = Backoff::start();
    while let Err(error) = claim.give_up().await {
        if !backoff.again(TASK_PATIENCE).await {
            let (proposal, cause) = (claim.record().id(), error.to_string());
            return tracing::error!(%proposal, cause, "gave up making sure that a claim was not stored");
        }
    }
}

/// At the deadline. One try will do, since whoever reads the row next writes the same.
pub(super) async fn overdue(mut claim: Claim, mut reply: Reply, limits: Limits) {
    let _ = time::timeout(CALLER_PATIENCE, claim.end(&Ending::Overdue)).await;
    reply.send(texts::uncertain(Some("it timed out."), &limits));
}

/// Records the conclusion and tells the caller, who must not hear a result that the ledger does not have.
pub(super) async fn record(mut claim: Claim, conclusion: Conclusion, mut reply: Reply, limits: &Limits) {
    let Conclusion { ending, verdict } = conclusion;
    let has_result = matches!(ending, Ending::Succeeded { .. } | Ending::NotApplied(_));
    let first_tries = end(&mut claim, &ending, CALLER_PATIENCE).await;
    let recorded = matches!(first_tries, Ok(true));
    reply.send(if recorded || !has_result { verdict } else { texts::uncertain(None, limits) });

    let ours = match first_tries {
        Ok(ours) => Some(ours),
        Err(_) => end_at_length(&mut claim, &ending).await,
    };
    let (proposal, state) = (tracing::field::display(claim.record().id()), claim.record().state());
    match (ours, ending) {
        (Some(false), _) if has_result => {
            tracing::error!(proposal, "a write ran, but the ledger has lost its claim");
        }
        (Some(true), Ending::NotApplied(_)) if state == ProposalState::Succeeded => {
            tracing::error!(
                proposal,
                "a write changed nothing, but an operator has recorded it as succeeded"
            );
        }
        _ => {}
    }
}

async fn end_at_length(claim: &mut Claim, ending: &Ending) -> Option<bool> {
    let result = end(claim, ending, TASK_PATIENCE).await;
    if let Err(error) = &result {
        let (proposal, cause) = (claim.record().id(), error.to_string());
        tracing::error!(%proposal, ending = ending.as_str(), cause, "gave up recording how a write ended");
    }
    result.ok()
}

async fn end(claim: &mut Claim, ending: &Ending, patience: Duration) -> Result<bool, LedgerError> {
    let backoff = Backoff::start();
    loop {
        let error = match claim.end(ending).await {
            Ok(ours) => return Ok(ours),
            Err(error) => error,
        };
        let (proposal, cause) = (claim.record().id(), error.to_string());
        tracing::warn!(%proposal, ending = ending.as_str(), cause, "could not record how a write ended");
        if !backoff.again(patience).await {
            return Err(error);
        }
    }
}
