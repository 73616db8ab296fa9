//! The one way to finish a write. `execute`, `resume`, a repeated call, the loop and MCP all come here.
//!
//! 1. Load the row, and check that it is the caller's own (in `route`). Nobody learns anything about another's row.
//! 2. Check that the token and the call, where the request has them, belong to this row. So an approval cannot be
//!    used for other arguments.
//! 3. If a person has amended the row, go on with the row that replaced it. That one needs its own approval.
//! 4. Only now look at the toolbox. A write that has run is reported as such even if its tool is gone.
//! 5. If the row is open and its contract has changed, make it stale. If it is approved, run it. Otherwise report it.
//!
//! A person can amend the row between steps 3 and 5. The claim then finds it stale, and we go back to step 3.

use std::sync::Arc;

use super::{
    failures::{ledger_failed, row_unreadable},
    report::{report, report_to_caller},
    run, texts,
};
use crate::{
    approval::{Approvals, LedgerError, Record},
    schema::{Limits, resembles},
    tool::{Call, Caller, Contract, OutcomeKind, ProposalState, Verdict},
    toolbox::{
        entry::Entry,
        request::{ToolRequest, Way},
    },
};

/// How many amendments in a row are followed. Each is made by a person, so a longer chain is a fault.
const MOST_AMENDMENTS: usize = 1000;

/// Steps 2 to 5. `tool` is the row's tool, or the verdict for an open row whose tool the toolbox does not have.
pub(super) async fn finish<C: Caller>(
    approvals: &Approvals,
    mut record: Record,
    tool: Result<&Arc<Entry<C>>, Verdict>,
    request: &ToolRequest<'_, C>,
) -> Verdict {
    let (contract, limits) = match &tool {
        Ok(tool) => (Some(&tool.contract), tool.limits),
        Err(_) => (None, Limits::default()),
    };
    if let Way::Finish { call, token, .. } = request.way {
        let is_wrong_token = token.is_some_and(|token| !approvals.accepts(&record, token));
        if is_wrong_token || call.is_some_and(|call| !came_from(&record, call, contract, &limits)) {
            return texts::unknown_proposal();
        }
    }

    let verdict = loop {
        if let Err(error) = follow_amendments(approvals, &mut record).await {
            break row_unreadable(&record.terms().tool, &error);
        }
        let verdict = match &tool {
            Ok(tool) => run_or_report(approvals, tool, request, record.clone()).await,
            Err(missing_tool) if record.state().is_open() => break missing_tool.clone(),
            Err(_) => break report(&record, false, &limits),
        };
        if verdict.kind() != OutcomeKind::ApprovalStale || !record.state().is_open() {
            break verdict;
        }
        // It was open when we loaded it, and is stale now. Perhaps a person has just amended it.
        match approvals.load(record.id()).await {
            Ok(Some(current)) if current.successor().is_some() => record = current,
            _ => break verdict,
        }
    };
    texts::annotate(&record, verdict, &limits)
}

/// Step 3. Replaces `record` by its latest successor that can be loaded.
async fn follow_amendments(approvals: &Approvals, record: &mut Record) -> Result<(), LedgerError> {
    for _ in 0..MOST_AMENDMENTS {
        let Some(id) = record.successor() else { break };
        let Some(successor) = approvals.load_successor(record, id).await? else { break };
        *record = successor;
    }
    Ok(())
}

/// Step 5.
async fn run_or_report<C: Caller>(
    approvals: &Approvals,
    tool: &Arc<Entry<C>>,
    request: &ToolRequest<'_, C>,
    mut record: Record,
) -> Verdict {
    if record.is_verified() && record.state().is_open() && !record.terms().were_made_under(&tool.contract) {
        record = match approvals.outdate(&record, "the tool's contract has changed").await {
            Ok(current) => current,
            Err(error) => return ledger_failed(tool.contract.name(), &error),
        };
    }
    if record.is_verified() && record.state() == ProposalState::Approved {
        let (Ok(verdict) | Err(verdict)) = run::in_own_task(approvals, tool, request, record).await;
        verdict
    } else {
        report_to_caller(tool, request, &record).await
    }
}

/// Whether the row came from this call. An amended row also came from the call that the model first made.
fn came_from(record: &Record, call: &Call, contract: Option<&Contract>, limits: &Limits) -> bool {
    if record.terms().tool != call.name() {
        return false;
    }
    if record.terms().background.was_sent_as(call.arguments()) {
        return true;
    }
    let stored = [record.original_arguments(), record.arguments()];
    if let Some(contract) = contract {
        if let Ok(canonical) = contract.proposed_arguments(call.arguments(), limits)
            && stored.contains(&canonical.as_str())
        {
            return true;
        }
        if record.terms().were_made_under(contract) {
            return false;
        }
    }
    // The schema that made the stored arguments canonical is gone, so they cannot be compared exactly. A likeness is
    // enough here, because such a proposal never runs. If it was amended, its successor runs only on its own approval.
    stored.iter().any(|stored| resembles(call.arguments(), stored, limits))
}
