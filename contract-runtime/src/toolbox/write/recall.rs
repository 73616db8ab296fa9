//! Finds what became of a call before, for a caller that can only make the same call again.

use super::{
    failures::{principal_of, row_unreadable},
    report::{report, report_to_caller},
    texts,
};
use crate::{
    approval::{Approvals, Past},
    schema::{Limits, resembles},
    tool::{Call, Caller, Digest, Verdict},
    toolbox::{entry::Entry, request::ToolRequest},
};

/// Looks up the call's open proposal and its last success.
///
/// `Err` is the whole answer to the call: its write is running or uncertain, or has succeeded without the caller
/// hearing of it. This comes before every gate, because the write itself may have removed what `authorize` or
/// `validate` looks for.
pub(super) async fn past<C: Caller>(
    approvals: &Approvals,
    tool: &Entry<C>,
    request: &ToolRequest<'_, C>,
    arguments: &str,
) -> Result<Past, Verdict> {
    let name = tool.contract.name();
    let caller = principal_of(name, request.context)?;
    let past =
        approvals.past(&caller, name, arguments).await.map_err(|error| row_unreadable(name, &error))?;

    if let Some(started) = &past.unfinished
        && started.state().is_fencing()
    {
        return Err(texts::annotate(started, report_to_caller(tool, request, started).await, &tool.limits));
    }
    if let Some(success) = &past.last_success
        && approvals.is_unheard(success)
    {
        let verdict = texts::annotate(success, report_to_caller(tool, request, success).await, &tool.limits);
        approvals.mark_heard(success).await;
        return Err(texts::already_ran(verdict));
    }
    Ok(past)
}

/// What became of a call whose tool is gone, or whose arguments no longer fit the contract with this fingerprint.
pub(super) async fn under_another_contract<C: Caller>(
    approvals: &Approvals,
    context: &C,
    call: &Call,
    current: Option<Digest>,
) -> Option<Verdict> {
    let (caller, limits) = (principal_of("", context).ok()?, Limits::default());
    let started = match approvals.started(&caller, call.name()).await {
        Ok(started) => started,
        Err(error) => return Some(row_unreadable("", &error)),
    };
    let record = started.iter().find(|record| {
        Some(record.terms().fingerprint) != current
            && resembles(call.arguments(), record.original_arguments(), &limits)
    })?;
    // Without the old schema the arguments cannot be compared exactly, so the preface says "looks like".
    let preface = "This tool has changed or gone, so nothing was started now. What follows is about an earlier call that \
                   looks like this one.";
    Some(texts::annotate(record, report(record, false, &limits), &limits).with_preface(preface.into()))
}
