//! An approved write, in a task of its own.
//!
//! 1. The guards and `authorize` are asked. That comes before the claim, so a no spends nothing.
//! 2. The row is claimed. From here on no other attempt can start it, and no other write can touch its target.
//! 3. `validate`, the preview and the rules are worked out again. Before the claim, their answers could have changed
//!    between the asking and the body.
//! 4. The body runs.
//! 5. Its ending is recorded, and only then is the caller told.
//!
//! The task outlives a caller that is dropped, so a claim always gets its record.

use std::{future::poll_fn, mem, pin::pin, sync::Arc, task::Poll, time::Duration};

use tokio::{
    runtime::Handle,
    sync::oneshot,
    time::{self, Instant},
};
use tracing::{Instrument, instrument::WithSubscriber};

use super::{
    describe::Subject,
    failures::{ledger_failed, row_unreadable},
    report::report,
    settle::{self, Conclusion, Reply},
    texts,
};
use crate::{
    approval::{Approvals, Claim, Claimed, Ending, LedgerError, Record, Standing},
    schema::Arguments,
    tool::{
        Approved, Caller, Controls, Gate, Invocation, ProposalState, Verdict, explain,
        handler::{Bound, BoxFuture, Finish},
    },
    toolbox::{
        boundary::{self, Interrupted},
        entry::Entry,
        gates,
        request::{Request, Way},
    },
};

struct Run<C> {
    tool: Arc<Entry<C>>,
    context: C,
    call_id: Arc<str>,
    controls: Controls,
    /// A dispatch has passed the guards already, and they are asked once for each call.
    is_guarded: bool,
    audience: Audience,
}

/// Whether someone will make the same call again to learn the result.
#[derive(Clone, Copy)]
enum Audience {
    Nobody,
    /// The caller of this attempt will, if the verdict does not reach it.
    ThisCaller,
    /// The caller who proposed it will, and this attempt is someone else's.
    Another,
}

/// Every way out is a verdict. `Err` is only the early one.
pub(super) async fn in_own_task<C: Caller>(
    approvals: &Approvals,
    tool: &Arc<Entry<C>>,
    request: &Request<'_, C>,
    record: Record,
) -> Result<Verdict, Verdict> {
    let cannot_start =
        |cause: &dyn std::fmt::Display| gates::no_answer(tool.contract.name(), Gate::Execution, cause);
    let audience = match request.way {
        way if !way.calls_again() && !record.terms().background.calls_again => Audience::Nobody,
        Way::Dispatch(..) | Way::Finish { call: Some(_), token: None, .. } => Audience::ThisCaller,
        Way::Finish { .. } => Audience::Another,
    };

    let runtime = Handle::try_current().map_err(|error| cannot_start(&error))?;
    // A runtime without a timer must show now, while nothing is claimed.
    boundary::catch(|| drop(time::sleep(Duration::ZERO))).map_err(|panicked| cannot_start(&panicked))?;
    let run = Run {
        tool: Arc::clone(tool),
        context: boundary::catch(|| request.context.clone()).map_err(|panicked| cannot_start(&panicked))?,
        call_id: request.way.call_id(),
        controls: request.controls.clone(),
        is_guarded: matches!(request.way, Way::Dispatch(..)),
        audience,
    };
    let claim = Claim::new(approvals.clone(), record).map_err(|error| cannot_start(&error))?;
    let running = approvals.start_task().ok_or_else(|| cannot_start(&"the approvals are shut down"))?;

    let (reply, verdict) = oneshot::channel();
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
            Err(stopped) => match claim.moved_on().await {
                Some(record) => return reply.send(report(&record, false, limits)),
                None => return reply.send(stopped),
            },
        };
        let refusal = match self.take(&mut claim).await {
            Ok(refusal) => refusal,
            Err(error) => Some(row_unreadable(tool.contract.name(), &error)),
        };
        if let Some(verdict) = refusal {
            reply.send(verdict);
            return settle::give_up(claim).await;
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
            let overdue = settle::overdue(claim.clone(), mem::take(&mut reply), *limits);
            let told = tokio::spawn(overdue.in_current_span().with_current_subscriber());
            let last_word = poll_fn(|cx| boundary::poll_caught(&mut body, cx));
            ended = time::timeout(claim.grace().saturating_sub(deadline.elapsed()), last_word).await.ok();
            // An unfinished body runs the application's destructors.
            let _ = boundary::catch(|| drop(body));
            let _ = told.await;
        }
        let unheard = match self.audience {
            Audience::Nobody => false,
            Audience::ThisCaller => !reply.is_awaited() || self.controls.is_cancelled(),
            Audience::Another => true,
        };
        let ended = ended.unwrap_or(Err(Interrupted::TimedOut));
        settle::record(claim, Conclusion::of(tool, approved.proposal_id(), ended, unheard), reply, limits)
            .await;
    }

    fn invocation(&self, timeout: Duration, controls: Controls) -> Invocation {
        Invocation::new(Arc::clone(&self.call_id), timeout, controls)
    }

    /// Step 1.
    async fn admit<'a>(&'a self, record: &Record) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
        let invocation = self.invocation(self.tool.contract.timeout(), self.controls.clone());
        let scope = self.tool.scope(&self.context, &invocation);
        let mut bound = gates::bind(&self.tool, Arguments::Stored(record.arguments()))?;
        if !self.is_guarded {
            gates::guard(&self.tool, scope, record.arguments(), Some(record.id())).await?;
        }
        gates::authorize(&mut *bound, scope).await?;
        if invocation.cancelled_by_caller() {
            return Err(explain::cancelled_write());
        }
        Ok(bound)
    }

    /// Step 2. Gives the verdict if the claim is not ours.
    async fn take(&self, claim: &mut Claim) -> Result<Option<Verdict>, LedgerError> {
        let limits = &self.tool.limits;
        Ok(Some(match settle::take(claim, self.tool.contract.timeout()).await? {
            Claimed::Ours => return Ok(None),
            Claimed::Gone => report(claim.record(), true, limits),
            Claimed::Fenced(state) => texts::fenced(state),
            Claimed::NoLongerAllowed => texts::stale(None, limits),
            Claimed::OverCeiling(shortfall) => {
                let (record, reason) = (claim.record(), texts::over_ceiling(&shortfall));
                if !record.is_signed_by_rule() {
                    let now =
                        claim.approvals().outdate(record, &texts::no_longer_valid(&reason, limits)).await?;
                    // Another attempt may have claimed it meanwhile, and so spent the room itself.
                    if now.state() != ProposalState::Stale {
                        return Ok(Some(report(&now, true, limits)));
                    }
                }
                explain::rejected(&reason, limits)
            }
        }))
    }

    /// Step 3.
    async fn recheck(&self, bound: &mut dyn Bound<'_, C>, claim: &mut Claim) -> Result<Approved, Conclusion> {
        let (name, limits) = (self.tool.contract.name(), &self.tool.limits);
        let released = |verdict| Conclusion::new(Ending::Released, verdict);
        let outdated = |reason: &str| {
            Conclusion::new(Ending::Outdated(reason.into()), texts::stale(Some(reason), limits))
        };
        // Cancelling only signals a claimed write, so it must not cut these hooks short.
        let invocation = self.invocation(claim.record().time_left(), self.controls.detached());
        let scope = self.tool.scope(&self.context, &invocation);

        if let Some(reason) = gates::validate(&self.tool, bound, scope).await.map_err(released)? {
            let ending = Ending::Outdated(texts::no_longer_valid(&reason, limits));
            return Err(Conclusion::new(ending, explain::rejected(&reason, limits)));
        }
        let (mut subject, terms) = (Subject { tool: &self.tool, bound, scope }, claim.record().terms());
        if subject.target(&terms.principal).await.map_err(released)? != terms.target
            || subject.summary().await.map_err(released)? != terms.summary
        {
            return Err(outdated("its preview has changed since it was approved"));
        }
        if subject.rules().await.map_err(released)? != terms.rules {
            return Err(outdated("its rules have changed since it was approved"));
        }
        let standing = claim.standing().await.map_err(|error| released(ledger_failed(name, &error)))?;
        match (standing, claim.record().approver()) {
            (Standing::Outdated(reason), _) => Err(outdated(reason)),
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
        match boundary::poll_caught(body, cx) {
            Poll::Ready(ended) => Poll::Ready(Some(ended)),
            Poll::Pending => timer.as_mut().poll(cx).map(|()| None),
        }
    })
    .await
}
