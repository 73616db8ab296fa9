//! Finds the ledger and the tool for a request.

use std::sync::Arc;

use super::{path::WritePath, texts};
use crate::{
    tool::{Call, ProposalId, Verdict, is_portable_name},
    toolbox::{
        allowlist::Allowlist,
        entry::Entry,
        request::{MayRun, ToolRequest, Way},
    },
};

/// Answers a call that names a write, or no tool at all.
pub(in crate::toolbox) async fn dispatch<C: Sync>(
    ledgers: &[Arc<dyn WritePath<C>>],
    tools: &Allowlist<C>,
    tool: Option<&Arc<Entry<C>>>,
    request: &ToolRequest<'_, C>,
    call: &Call,
    may_run: MayRun,
) -> Verdict {
    if let (Some(tool), Some(ledger)) = (tool, ledgers.first()) {
        return ledger.propose(tool, request, call, may_run).await;
    }
    // A name that no tool can ever have had is not worth asking the ledger about.
    if request.way.calls_again() && is_portable_name(call.name()) {
        for ledger in ledgers {
            if let Some(recorded) = ledger.recall(request.context, call).await {
                return recorded;
            }
        }
    }
    tools.unsupported(call.name())
}

/// Loads the row first and asks the allowlist second, so that no change of the toolbox can hide what has happened.
///
/// Also gives the tool that the row names, if the toolbox has it.
pub(in crate::toolbox) async fn finish<'t, C: Sync>(
    ledgers: &[Arc<dyn WritePath<C>>],
    tools: &'t Allowlist<C>,
    request: &ToolRequest<'_, C>,
    id: ProposalId,
) -> (Verdict, Option<&'t Arc<Entry<C>>>) {
    for (place, ledger) in ledgers.iter().enumerate() {
        let record = match ledger.load(request.context, id).await {
            Ok(Some(record)) => record,
            Ok(None) => continue,
            Err(stopped) => return (stopped, None),
        };
        let tool = match tools.get(&record.terms().tool) {
            // Only the first ledger is that of the toolbox's writes. The others are kept for what has run on them.
            Some(tool) if tool.writes() && place == 0 => Ok(tool),
            Some(_) => Err(texts::unknown_proposal()),
            None => Err(tools.unsupported(&record.terms().tool)),
        };
        let found = tool.as_ref().ok().copied();
        return (ledger.finish(record, tool, request).await, found);
    }
    // No ledger has the row. `execute` then answers for an unknown tool as `dispatch` does.
    match request.way {
        Way::Finish { call: Some(call), token: Some(_), .. } if tools.get(call.name()).is_none() => {
            (tools.unsupported(call.name()), None)
        }
        _ => (texts::unknown_proposal(), None),
    }
}
