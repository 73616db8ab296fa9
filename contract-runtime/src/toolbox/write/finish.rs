//! The one way to finish a write.
//!
//! 1. The row is loaded, and is the caller's own. Nobody learns anything about another's.
//! 2. The token and the call, where there are any, are this row's. So an approval serves no other arguments.
//! 3. If a person amended it, the row that replaced it takes its place. That one needs its own approval.
//! 4. Only now does the toolbox matter. What has happened is told whether or not the tool is still there.
//! 5. An open proposal whose contract has changed goes stale. An approved one is run, and any other is reported.

use std::sync::Arc;

use super::{
    failures::{ledger_failed, row_unreadable},
    report::{self, report},
    run, texts,
};
use crate::{
    approval::{Approvals, Record},
    schema::{Limits, resembles},
    tool::{Amendment, Call, Caller, OutcomeKind, ProposalState, Verdict},
    toolbox::{
        entry::Entry,
        request::{Request, Way},
    },
};

/// How many amendments are followed. Each is a person's act, so a longer chain is a fault.
const MOST_AMENDMENTS: usize = 1000;

/// Steps 2 to 5. `tool` is the row's tool, or else what to say if the row would need it.
///
/// Every way out is a verdict. `Err` is only the early one.
pub(super) async fn finish<C: Caller>(
    approvals: &Approvals,
    record: Record,
    tool: Result<&Arc<Entry<C>>, Verdict>,
    request: &Request<'_, C>,
) -> Result<Verdict, Verdict> {
    let entry = tool.as_ref().ok().map(|&tool| tool.as_ref());
    let limits = entry.map(|tool| tool.limits).unwrap_or_default();
    if let Way::Finish { call, token, .. } = request.way
        && (token.is_some_and(|token| !approvals.accepts(&record, token))
            || call.is_some_and(|call| !is_for(&record, call, entry, &limits)))
    {
        return Err(texts::unknown_proposal());
    }
    let mut record = latest_amendment(approvals, record).await?;
    let tool = match tool {
        Ok(tool) => tool,
        Err(missing) if record.state().is_open() => return Err(missing),
        Err(_) => return Ok(texts::about(&record, report(&record, false, &limits), &limits)),
    };
    loop {
        let verdict = run_or_report(approvals, tool, request, record.clone()).await?;
        // An amendment can also come between the load and the claim.
        if verdict.kind() == OutcomeKind::ApprovalStale
            && record.state().is_open()
            && let Ok(Some(now)) = approvals.load(record.id()).await
            && now.successor().is_some()
        {
            record = latest_amendment(approvals, now).await?;
            continue;
        }
        return Ok(texts::about(&record, verdict, &limits));
    }
}

/// Step 5.
async fn run_or_report<C: Caller>(
    approvals: &Approvals,
    tool: &Arc<Entry<C>>,
    request: &Request<'_, C>,
    mut record: Record,
) -> Result<Verdict, Verdict> {
    if record.is_verified() && record.state().is_open() && !is_current(tool, &record) {
        let stale = approvals.outdate(&record, "the tool's contract has changed").await;
        record = stale.map_err(|error| ledger_failed(tool.contract.name(), &error))?;
    }
    if record.is_verified() && record.state() == ProposalState::Approved {
        run::in_own_task(approvals, tool, request, record).await
    } else {
        Ok(report::as_authorized(tool, request, &record).await)
    }
}

async fn latest_amendment(approvals: &Approvals, mut record: Record) -> Result<Record, Verdict> {
    for _ in 0..MOST_AMENDMENTS {
        let Some(successor) = record.successor() else { break };
        match approvals.load_successor(&record, successor).await {
            Ok(Some(next)) => record = next,
            Ok(None) => break,
            Err(error) => return Err(row_unreadable(&record.terms().tool, &error)),
        }
    }
    Ok(record)
}

pub(super) fn is_current<C>(tool: &Entry<C>, record: &Record) -> bool {
    record.terms().are_under(&tool.contract)
}

/// Whether the row came from this call. That of an amendment came from the call that the model made.
fn is_for<C>(record: &Record, call: &Call, tool: Option<&Entry<C>>, limits: &Limits) -> bool {
    let original = record.terms().amendment.as_ref().map(Amendment::original_arguments);
    let mut stored = original.into_iter().chain([record.arguments()]);
    if record.terms().tool != call.name() {
        return false;
    }
    if record.terms().background.was_sent_as(call.arguments()) {
        return true;
    }
    if let Some(tool) = tool {
        if let Ok(sent) = tool.contract.proposed_arguments(call.arguments(), limits)
            && stored.clone().any(|stored| stored == sent)
        {
            return true;
        }
        if is_current(tool, record) {
            return false;
        }
    }
    // The schema that made them canonical is gone. Such a proposal never runs, but its state is told.
    stored.any(|stored| resembles(call.arguments(), stored, limits))
}
