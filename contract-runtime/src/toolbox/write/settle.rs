//! Stores a claim, and later its ending, in a ledger that may be failing.
//!
//! The caller waits only briefly for a failing ledger. After that it is told that the write is uncertain, and the task
//! goes on trying by itself. If the task gives up too, the row becomes uncertain at its deadline.

use std::time::Duration;

use tokio::time::{self, Instant};

use super::{recipient::Recipient, texts};
use crate::{
    approval::{Claim, Claimed, Ended, Ending, LedgerError, ProposalId},
    schema::Limits,
    tool::{ProposalState, ToolError, Verdict, handler::Finish},
    toolbox::{boundary::Interrupted, entry::Entry},
};

/// How long a caller waits while the ledger is tried again.
const CALLER_PATIENCE: Duration = Duration::from_secs(2);

/// How long the task goes on trying after the caller has been answered.
const TASK_PATIENCE: Duration = Duration::from_mins(15);

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// How an attempt ended: the `ending` goes to the ledger, and the `verdict` to the caller.
pub(super) struct Conclusion {
    pub(super) ending: Ending,
    pub(super) verdict: Verdict,
}

impl Conclusion {
    /// The conclusion of a body that has run, with the tool's error mappings applied.
    pub(super) fn of_body<C>(tool: &Entry<C>, id: ProposalId, body: Result<Finish, Interrupted>) -> Self {
        let body = match body {
            Ok(Finish::Failed(error)) => Ok(Finish::Failed(tool.hooks.map(error))),
            other => other,
        };
        Self::of_mapped_body(tool.contract.name(), id, body, &tool.limits)
    }

    fn of_mapped_body(
        tool: &str,
        id: ProposalId,
        body: Result<Finish, Interrupted>,
        limits: &Limits,
    ) -> Self {
        let proposal = tracing::field::display(id);
        match body {
            Ok(Finish::Done(output)) => {
                let ending = Ending::Succeeded { result: Some(output.clone()), unheard: false };
                Self { ending, verdict: Verdict::ok(output) }
            }
            Ok(Finish::BadOutput(problems)) => {
                tracing::error!(
                    tool,
                    proposal,
                    problems = problems.to_string(),
                    "a result broke its output schema"
                );
                let ending = Ending::Succeeded { result: None, unheard: false };
                Self { ending, verdict: texts::bad_output(problems, limits) }
            }
            Ok(Finish::Failed(error)) if error.is_not_applied() => Self::not_applied(&error, limits),
            Ok(Finish::Failed(error)) => {
                tracing::error!(tool, proposal, cause = error.to_string(), "a write failed");
                Self::uncertain(error.shown(), limits)
            }
            Err(interrupted) => {
                tracing::error!(tool, proposal, cause = interrupted.to_string(), "a write did not finish");
                Self::uncertain(None, limits)
            }
        }
    }

    fn not_applied(error: &ToolError, limits: &Limits) -> Self {
        let stored = texts::cut_for_storage(error.shown().unwrap_or_default(), limits);
        Self { ending: Ending::NotApplied(stored), verdict: texts::not_applied(error.shown(), limits) }
    }

    fn uncertain(reason: Option<&str>, limits: &Limits) -> Self {
        let stored = reason.map(|reason| texts::cut_for_storage(reason, limits));
        Self { ending: Ending::Unknown(stored), verdict: texts::uncertain(reason, limits) }
    }

    /// A check gave no answer before the body began, so the claim is given back.
    pub(super) fn released(verdict: Verdict) -> Self {
        Self { ending: Ending::Released, verdict }
    }

    /// What was approved no longer holds, so the proposal goes stale without running.
    pub(super) fn outdated(reason: &str, limits: &Limits) -> Self {
        Self { ending: Ending::Outdated(reason.into()), verdict: texts::stale(Some(reason), limits) }
    }
}

/// Pauses between tries, a little longer each time, until its patience is used up.
struct Backoff {
    started: Instant,
    patience: Duration,
}

impl Backoff {
    fn new(patience: Duration) -> Self {
        Self { started: Instant::now(), patience }
    }

    /// Waits before the next try. `false` means that there is to be no next try.
    async fn pause(&self) -> bool {
        let waited = self.started.elapsed();
        if waited >= self.patience {
            return false;
        }
        time::sleep((waited / 2).clamp(FIRST_PAUSE, LONGEST_PAUSE)).await;
        true
    }
}

/// [`Claim::take`], tried again for as long as a caller waits.
pub(super) async fn take(claim: &mut Claim, timeout: Duration) -> Result<Claimed, LedgerError> {
    let backoff = Backoff::new(CALLER_PATIENCE);
    loop {
        let claimed = claim.take(timeout).await;
        if claimed.is_ok() || !backoff.pause().await {
            return claimed;
        }
    }
}

/// [`Claim::give_up`], tried again for as long as the task waits.
pub(super) async fn give_up(mut claim: Claim) {
    let backoff = Backoff::new(TASK_PATIENCE);
    while let Err(error) = claim.give_up().await {
        if !backoff.pause().await {
            let (proposal, cause) = (claim.record().id(), error.to_string());
            return tracing::error!(%proposal, cause, "gave up making sure that a claim was not stored");
        }
    }
}

/// Tells the ledger and the caller that the deadline has passed, and so the write is uncertain.
pub(super) async fn overdue(mut claim: Claim, mut recipient: Recipient, limits: Limits) {
    // One try is enough, because whoever reads an overdue row next marks it uncertain too.
    let _ = time::timeout(CALLER_PATIENCE, claim.end(&Ending::Overdue)).await;
    recipient.send(texts::uncertain(Some("it timed out."), &limits));
}

/// Stores the ending and answers the caller.
///
/// 1. The ending is stored first. A caller who was given a result that the ledger lacks could later be told something
///    else about the same write.
/// 2. The caller is answered: with the result if it was stored in time, and otherwise with `uncertain`.
/// 3. If the ledger failed, the task goes on trying. If the caller has missed a success in the meantime, the row is
///    marked as unheard, even if one of the failed tries was stored after all.
pub(super) async fn record(
    mut claim: Claim,
    conclusion: Conclusion,
    mut recipient: Recipient,
    limits: &Limits,
) {
    let Conclusion { mut ending, verdict } = conclusion;
    let has_result = matches!(ending, Ending::Succeeded { .. } | Ending::NotApplied(_));

    if recipient.would_be_unheard() {
        ending.mark_unheard();
    }
    let mut stored = end(&mut claim, &ending, CALLER_PATIENCE).await;

    if has_result && !matches!(stored, Ok(Ended::Stored)) {
        recipient.send(texts::uncertain(None, limits));
    }
    let is_newly_unheard = recipient.would_be_unheard() && ending.mark_unheard();
    recipient.send(verdict);

    if stored.is_err() || is_newly_unheard {
        stored = end(&mut claim, &ending, TASK_PATIENCE).await;
    }

    let (proposal, state) = (tracing::field::display(claim.record().id()), claim.record().state());
    match stored {
        Err(error) => {
            let (ending, cause) = (ending.as_str(), error.to_string());
            tracing::error!(proposal, ending, cause, "gave up recording how a write ended");
        }
        Ok(Ended::ClaimLost) if has_result => {
            tracing::error!(proposal, "a write ran, but the ledger has lost its claim");
        }
        Ok(Ended::Stored) if matches!(ending, Ending::NotApplied(_)) && state == ProposalState::Succeeded => {
            tracing::error!(
                proposal,
                "a write changed nothing, but an operator has recorded it as succeeded"
            );
        }
        Ok(_) => {}
    }
}

/// [`Claim::end`], tried again for `patience`.
async fn end(claim: &mut Claim, ending: &Ending, patience: Duration) -> Result<Ended, LedgerError> {
    let backoff = Backoff::new(patience);
    loop {
        let error = match claim.end(ending).await {
            Ok(ended) => return Ok(ended),
            Err(error) => error,
        };
        let (proposal, cause) = (claim.record().id(), error.to_string());
        tracing::warn!(%proposal, ending = ending.as_str(), cause, "could not record how a write ended");
        if !backoff.pause().await {
            return Err(error);
        }
    }
}
