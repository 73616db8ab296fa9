//! Runs an approved write, in a task of its own.
//!
//! 1. Ask the guards and `authorize`. This comes before the claim, so that a refusal spends nothing.
//! 2. Claim the row. From here on no other attempt can start this write, nor another by its tool on its target.
//! 3. Ask `validate`, the preview and the rules again. This comes after the claim, because until then another write
//!    on the same target could change their answers before the body begins.
//! 4. Run the body. At the deadline the caller is told that the write is uncertain, and the body has a grace period.
//! 5. Record how it ended, and only then tell the caller.
//!
//! The task goes on if the caller's future is dropped. Otherwise a client that hangs up could stop a write half-way,
//! and leave a claim whose ending nobody records.

use std::{fmt::Display, future::poll_fn, pin::pin, sync::Arc, task::Poll, time::Duration};

use tokio::time::{self, Instant};
use tracing::{Instrument, instrument::WithSubscriber};

use super::{
    describe::{Drift, WriteHooks},
    failures::{ledger_failed, row_unreadable},
    recipient::Recipient,
    report::report,
    settle::{self, Conclusion},
    texts,
};
use crate::{
    approval::{Approvals, Claim, Claimed, Ending, FinalCheck, LedgerError, Record, Shortfall, Spawner},
    schema::{Arguments, Limits},
    tool::{
        Approved, Caller, Controls, Gate, Invocation, ProposalState, Verdict, explain,
        handler::{Bound, BoxFuture, Finish},
    },
    toolbox::{
        boundary::{self, Interrupted},
        entry::Entry,
        gates,
        request::{ToolRequest, Way},
    },
};

/// What the task needs of the request. It owns all of it, because it may outlive the request.
struct WriteTask<C> {
    tool: Arc<Entry<C>>,
    context: C,
    call_id: Arc<str>,
    controls: Controls,
    /// A dispatch has passed the guards already, and a rate limit must not count one call twice.
    has_passed_guards: bool,
}

/// Starts the task and waits for its verdict.
pub(super) async fn in_own_task<C: Caller>(
    approvals: &Approvals,
    tool: &Arc<Entry<C>>,
    request: &ToolRequest<'_, C>,
    record: Record,
) -> Result<Verdict, Verdict> {
    let cannot_start = |cause: &dyn Display| gates::no_answer(tool.contract.name(), Gate::Execution, cause);

    let spawner = Spawner::current().map_err(|error| cannot_start(&error))?;
    let task = WriteTask {
        tool: Arc::clone(tool),
        context: boundary::catch(|| request.context.clone()).map_err(|panicked| cannot_start(&panicked))?,
        call_id: request.way.call_id(),
        controls: request.controls.clone(),
        has_passed_guards: matches!(request.way, Way::Dispatch(..)),
    };
    let (recipient, verdict) = Recipient::new(request, &record);
    let claim = Claim::new(approvals.clone(), record).map_err(|error| cannot_start(&error))?;
    let Some(running) = approvals.start_task() else {
        return Err(cannot_start(&"the approvals are shut down"));
    };

    let work = async move {
        task.carry_out(claim, recipient).await;
        drop(running);
    };
    spawner.spawn(Box::pin(work.in_current_span().with_current_subscriber()));
    // The task ends without a verdict only if its runtime shuts down, and then the body may have begun.
    verdict.await.map_err(|_| texts::uncertain(None, &tool.limits))
}

impl<C: Caller> WriteTask<C> {
    async fn carry_out(&self, mut claim: Claim, mut recipient: Recipient) {
        let (tool, limits) = (&*self.tool, &self.tool.limits);
        // The body borrows these two, so they are declared before `bound` and dropped after it.
        let (invocation, approved);

        let mut bound = match self.admit(claim.record()).await {
            Ok(bound) => bound,
            // A faster attempt may have run the write meanwhile, and deleted what `authorize` looks for.
            Err(refusal) => match claim.record_if_no_longer_approved().await {
                Some(record) => return recipient.send(report(&record, false, limits)),
                None => return recipient.send(refusal),
            },
        };

        if let Err(refusal) = take(&mut claim, tool.contract.name(), tool.contract.timeout(), limits).await {
            recipient.send(refusal);
            return settle::give_up(claim).await;
        }

        invocation = self.invocation(claim.record().time_left(), self.controls.clone());
        approved = match self.recheck(&mut *bound, &mut claim).await {
            Ok(approved) => approved,
            Err(conclusion) => return settle::record(claim, conclusion, recipient, limits).await,
        };

        let body = bound.run(tool.scope(&self.context, &invocation), Some(&approved));
        let deadline = Instant::from_std(invocation.deadline());
        let ended = run_body(body, deadline, &claim, &mut recipient, limits).await;

        let conclusion = Conclusion::of_body(tool, approved.proposal_id(), ended);
        settle::record(claim, conclusion, recipient, limits).await;
    }

    fn invocation(&self, timeout: Duration, controls: Controls) -> Invocation {
        Invocation::new(Arc::clone(&self.call_id), timeout, controls)
    }

    /// Step 1. Gives the tool with the stored arguments bound to it.
    async fn admit<'a>(&'a self, record: &Record) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
        let invocation = self.invocation(self.tool.contract.timeout(), self.controls.clone());
        let scope = self.tool.scope(&self.context, &invocation);
        let mut bound = gates::bind(&self.tool, Arguments::Stored(record.arguments()))?;
        if !self.has_passed_guards {
            gates::guard(&self.tool, scope, record.arguments(), Some(record.id())).await?;
        }
        gates::authorize(&mut *bound, scope).await?;
        if invocation.cancelled_by_caller() {
            return Err(explain::cancelled_write());
        }
        Ok(bound)
    }

    /// Step 3. Gives the proof that the body takes, or else the conclusion of an attempt whose body never began.
    async fn recheck(&self, bound: &mut dyn Bound<'_, C>, claim: &mut Claim) -> Result<Approved, Conclusion> {
        let (name, limits) = (self.tool.contract.name(), &self.tool.limits);
        // Once a write is claimed, cancelling it is only a signal to its body. It must not cut these hooks short.
        let invocation = self.invocation(claim.record().time_left(), self.controls.detached());
        let mut hooks =
            WriteHooks { tool: &self.tool, bound, scope: self.tool.scope(&self.context, &invocation) };

        match hooks.drift_from(claim.record()).await.map_err(Conclusion::released)? {
            None => {}
            Some(Drift::Invalid(reason)) => {
                let ending = Ending::Outdated(texts::no_longer_valid(&reason, limits));
                return Err(Conclusion { ending, verdict: explain::rejected(&reason, limits) });
            }
            Some(Drift::Target | Drift::Preview(_)) => {
                return Err(Conclusion::outdated("its preview has changed since it was approved", limits));
            }
            Some(Drift::Rules) => {
                return Err(Conclusion::outdated("its rules have changed since it was approved", limits));
            }
        }

        match (claim.final_check().await, claim.record().approver()) {
            (Ok(FinalCheck::Passed), Some(approver)) => {
                Ok(Approved::new(claim.record().id(), approver.clone()))
            }
            (Ok(FinalCheck::Outdated(reason)), _) => Err(Conclusion::outdated(reason, limits)),
            (Ok(_), _) => {
                let cause = "the deadline passed before the body began";
                Err(Conclusion::released(gates::no_answer(name, Gate::Execution, &cause)))
            }
            (Err(error), _) => Err(Conclusion::released(ledger_failed(name, &error))),
        }
    }
}

/// Step 2. `Err` is the caller's verdict if this attempt did not get the claim.
async fn take(claim: &mut Claim, tool: &str, timeout: Duration, limits: &Limits) -> Result<(), Verdict> {
    match settle::take(claim, timeout).await {
        Ok(Claimed::Ours) => Ok(()),
        Ok(Claimed::NoLongerApproved) => Err(report(claim.record(), true, limits)),
        Ok(Claimed::Fenced(state)) => Err(texts::fenced(state)),
        Ok(Claimed::NoLongerAllowed) => Err(texts::stale(None, limits)),
        Ok(Claimed::OverCeiling(shortfall)) => match refuse_over_ceiling(claim, &shortfall, limits).await {
            Ok(refusal) => Err(refusal),
            Err(error) => Err(row_unreadable(tool, &error)),
        },
        Err(error) => Err(row_unreadable(tool, &error)),
    }
}

/// Makes an approval stale that a ceiling has no room for, and gives the caller's verdict.
async fn refuse_over_ceiling(
    claim: &Claim,
    shortfall: &Shortfall,
    limits: &Limits,
) -> Result<Verdict, LedgerError> {
    let reason = texts::over_ceiling(shortfall);
    // A write that a rule signed has no row until it is claimed, so there is nothing to make stale.
    if !claim.record().is_signed_by_rule() {
        let current =
            claim.approvals().outdate(claim.record(), &texts::no_longer_valid(&reason, limits)).await?;
        // Another attempt may have claimed this very proposal meanwhile, and so used up the room.
        if current.state() != ProposalState::Stale {
            return Ok(report(&current, true, limits));
        }
    }
    Ok(explain::rejected(&reason, limits))
}

/// Step 4. If the body is late, this answers the caller, so that only the ledger hears how the body ended.
async fn run_body(
    mut body: BoxFuture<'_, Finish>,
    deadline: Instant,
    claim: &Claim,
    recipient: &mut Recipient,
    limits: &Limits,
) -> Result<Finish, Interrupted> {
    if let Some(ended) = poll_until(deadline, &mut body).await {
        return ended;
    }
    // The body goes on while another task tells the ledger and the caller.
    let overdue = settle::overdue(claim.clone(), recipient.hand_over(), *limits);
    let telling: BoxFuture<'static, ()> = Box::pin(overdue.in_current_span().with_current_subscriber());
    let telling = tokio::spawn(telling);

    let grace_left = claim.grace().saturating_sub(deadline.elapsed());
    let ended = time::timeout(grace_left, poll_fn(|cx| boundary::poll_caught(&mut body, cx))).await;
    // Dropping an unfinished body runs the application's destructors, which may panic.
    let _ = boundary::catch(|| drop(body));
    let _ = telling.await;
    ended.unwrap_or(Err(Interrupted::TimedOut))
}

/// Polls the body until the deadline. `None` means that it has not ended by then.
async fn poll_until(
    deadline: Instant,
    body: &mut BoxFuture<'_, Finish>,
) -> Option<Result<Finish, Interrupted>> {
    let mut timer = pin!(time::sleep_until(deadline));
    poll_fn(|cx| {
        // A body that waits for this same deadline counts as late, whichever of the two timers fires first.
        if Instant::now() >= deadline {
            return Poll::Ready(None);
        }
        match boundary::poll_caught(body, cx) {
            Poll::Ready(ended) => Poll::Ready(Some(ended)),
            Poll::Pending => timer.as_mut().poll(cx).map(|()| None),
        }
    })
    .await
}
