//! An approved write, in a task of its own: `authorize`, the claim, the checks, the body and the record.

use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll, time::Duration};

use tokio::{
    runtime::Handle,
    sync::oneshot,
    time::{self, Instant},
};
use tracing::{Instrument, instrument::WithSubscriber};

use super::{
    WriteCall, describe,
    execute::report,
    ledger_failed,
    settle::{self, Conclusion, Reply},
    texts,
};
use crate::{
    approval::{Approvals, Claim, Claimed, Ending, Record, Standing},
    tool::{
        Approved, Caller, Controls, Gate, Invocation, OutcomeKind, Verdict,
        handler::{Bound, BoxFuture, Finish},
    },
    toolbox::{
        Entry, gates,
        guard::{self, Interrupted},
    },
};

struct Run<C> {
    tool: Arc<Entry<C>>,
    context: C,
    call_id: Arc<str>,
    controls: Controls,
}

/// The task outlives a caller that is dropped, so a claim always gets its record.
pub(super) async fn in_own_task<C: Caller>(
    approvals: &Approvals,
    call: WriteCall<'_, C>,
    record: Record,
) -> Result<Verdict, Verdict> {
    let WriteCall { tool, context, call_id, controls, .. } = call;
    let cannot_start =
        |cause: &dyn std::fmt::Display| gates::no_answer(tool.contract.name(), Gate::Execution, cause);

    let runtime = Handle::try_current().map_err(|error| cannot_start(&error))?;
    // A runtime without a timer must show now, while nothing is claimed.
    guard::catch(|| drop(time::sleep(Duration::ZERO))).map_err(|panicked| cannot_start(&panicked))?;
    let context = guard::catch(|| context.clone()).map_err(|panicked| cannot_start(&panicked))?;
    let claim = Claim::new(approvals.clone(), record).map_err(|error| cannot_start(&error))?;
    let running = approvals.start_task().ok_or_else(|| cannot_start(&"the approvals are shut down"))?;

    let (reply, verdict) = oneshot::channel();
    let run = Run { tool: Arc::clone(tool), context, call_id, controls };
    let task = async move {
        run.carry_out(claim, Reply::new(reply)).await;
        drop(running);
    };
    runtime.spawn(task.in_current_span().with_current_subscriber());
    // Only a runtime that shuts down ends the task without a verdict.
    verdict.await.map_err(|_| texts::uncertain(None, &tool.limits))
}

impl<C: Caller> Run<C> {
    async fn carry_out(&self, mut claim: Claim, mut reply: Reply) {
        let (tool, limits) = (&*self.tool, &self.tool.limits);
        // The body borrows these, so they must outlive `bound`.
        let (invocation, approved);
        let mut bound = match self.admit(claim.record()).await {
            Ok(bound) => bound,
            // A faster attempt may have run meanwhile, and deleted what `authorize` was looking for.
            Err(stopped) => {
                let moved_on = claim.moved_on().await;
                return reply.send(moved_on.map_or(stopped, |record| report(&record, false, limits)));
            }
        };
        match settle::take(&mut claim, tool.contract.timeout()).await {
            Ok(Claimed::Ours) => {}
            Ok(Claimed::Gone) => return reply.send(report(claim.record(), true, limits)),
            Ok(Claimed::Fenced(state)) => return reply.send(texts::fenced(state)),
            Err(error) => {
                reply.send(ledger_failed(tool.contract.name(), &error));
                // The claim may have been stored all the same.
                return settle::release(claim).await;
            }
        }

        invocation = self.invocation(claim.record().time_left(), self.controls.clone());
        approved = match self.recheck(&mut *bound, &mut claim).await {
            Ok(approved) => approved,
            Err(stopped) => return settle::record(claim, stopped, reply, limits).await,
        };
        let mut body = bound.run(tool.scope(&self.context, &invocation), Some(&approved));
        let deadline = Instant::from_std(invocation.deadline());

        let mut ended = until(deadline, &mut body).await;
        if ended.is_none() {
            // The body goes on while the ledger and the caller are told.
            let overdue = settle::overdue(claim.clone(), std::mem::take(&mut reply), *limits);
            let told = tokio::spawn(overdue.in_current_span().with_current_subscriber());
            let last_word = poll_fn(|cx| guard::poll_caught(&mut body, cx));
            ended = time::timeout(claim.grace().saturating_sub(deadline.elapsed()), last_word).await.ok();
            // An unfinished body runs the application's destructors.
            let _ = guard::catch(|| drop(body));
            let _ = told.await;
        }
        let conclusion =
            Conclusion::of(tool, approved.proposal_id(), ended.unwrap_or(Err(Interrupted::TimedOut)));
        settle::record(claim, conclusion, reply, limits).await;
    }

    fn invocation(&self, timeout: Duration, controls: Controls) -> Invocation {
        Invocation::new(Arc::clone(&self.call_id), timeout, controls)
    }

    /// What comes before the claim, and so spends nothing.
    async fn admit<'a>(&'a self, record: &Record) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
        let invocation = self.invocation(self.tool.contract.timeout(), self.controls.clone());
        let mut bound = gates::bind_stored(&self.tool, record.arguments())?;
        gates::authorize(&mut *bound, self.tool.scope(&self.context, &invocation)).await?;
        if invocation.cancelled_by_caller() {
            return Err(texts::cancelled());
        }
        Ok(bound)
    }

    /// With the claim held, checks that the write is still what was approved.
    async fn recheck(&self, bound: &mut dyn Bound<'_, C>, claim: &mut Claim) -> Result<Approved, Conclusion> {
        let (name, limits) = (self.tool.contract.name(), &self.tool.limits);
        let released = |verdict| Conclusion::new(Ending::Released, verdict);
        let outdated = |reason: &str| {
            Conclusion::new(Ending::Outdated(reason.into()), texts::stale(Some(reason), limits))
        };
        // Cancelling only signals a claimed write, so it must not cut these hooks short.
        let invocation = self.invocation(claim.record().time_left(), Controls::new());
        let scope = self.tool.scope(&self.context, &invocation);

        gates::validate(bound, scope).await.map_err(|verdict| match verdict.kind() {
            OutcomeKind::Rejected => {
                Conclusion::new(Ending::Outdated("it was no longer valid".into()), verdict)
            }
            _ => released(verdict),
        })?;
        let terms = claim.record().terms();
        if describe::target(bound, scope, &terms.principal).await.map_err(released)? != terms.target
            || describe::summary(bound, scope).await.map_err(released)? != terms.summary
        {
            return Err(outdated("its preview has changed since it was approved"));
        }
        let standing = claim.standing().await.map_err(|error| released(ledger_failed(name, &error)))?;
        match (standing, claim.record().approver()) {
            (Standing::Overtaken, _) => {
                Err(outdated("an identical change succeeded after this was proposed"))
            }
            (Standing::Good, Some(approver)) => Ok(Approved::new(claim.record().id(), approver.clone())),
            _ => Err(released(gates::no_answer(
                name,
                Gate::Execution,
                &"the deadline passed before the body began",
            ))),
        }
    }
}

/// Polls the body until the deadline. A body that the deadline wakes is late, whichever timer fires first.
async fn until(deadline: Instant, body: &mut BoxFuture<'_, Finish>) -> Option<Result<Finish, Interrupted>> {
    let mut timer = pin!(time::sleep_until(deadline));
    poll_fn(|cx| {
        if Instant::now() >= deadline {
            return Poll::Ready(None);
        }
        match guard::poll_caught(body, cx) {
            Poll::Ready(ended) => Poll::Ready(Some(ended)),
            Poll::Pending => timer.as_mut().poll(cx).map(|()| None),
        }
    })
    .await
}
