//! Says where a proposal stands, without running anything.

use super::texts;
use crate::{
    approval::Record,
    schema::{Arguments, Limits},
    tool::{Invocation, ProposalState, Verdict},
    toolbox::{entry::Entry, gates, request::ToolRequest},
};

/// [`report`], after asking `authorize` whether the caller may see the result or the reason.
///
/// If `authorize` refuses or fails, the caller is still told whether the write has run.
pub(super) async fn report_to_caller<C: Sync>(
    tool: &Entry<C>,
    request: &ToolRequest<'_, C>,
    record: &Record,
) -> Verdict {
    let mut authorized = false;
    if record.has_details()
        && let Ok(mut bound) = gates::bind(tool, Arguments::Stored(record.arguments()))
    {
        let invocation =
            Invocation::new(request.way.call_id(), tool.contract.timeout(), request.controls.clone());
        authorized = gates::authorize(&mut *bound, tool.scope(request.context, &invocation)).await.is_ok();
    }
    report(record, authorized, &tool.limits)
}

/// The verdict for the row's state. It holds the stored result or reason only if the caller is `authorized`.
pub(super) fn report(record: &Record, authorized: bool, limits: &Limits) -> Verdict {
    let reason = if authorized { record.reason() } else { None };
    if !record.is_verified() {
        tracing::error!(proposal = %record.id(), "a row was edited, or its key is unknown or retired");
    }
    match record.state() {
        ProposalState::Pending | ProposalState::Approved if record.is_verified() => {
            texts::approval_required(record.to_proposal())
        }
        ProposalState::Pending | ProposalState::Approved => texts::unknown_proposal(),
        state @ (ProposalState::Denied | ProposalState::Revoked) => texts::denied(state, reason, limits),
        ProposalState::Expired => texts::expired(),
        ProposalState::Stale => texts::stale(reason, limits),
        ProposalState::Running => texts::in_progress(),
        ProposalState::Uncertain => texts::uncertain(reason, limits).replayed(),
        ProposalState::NotApplied => texts::not_applied(reason, limits).replayed(),
        ProposalState::Succeeded if !record.is_verified() => texts::unverified_success().replayed(),
        ProposalState::Succeeded => match record.result() {
            Some(output) if authorized => Verdict::ok(output).replayed(),
            _ => texts::withheld().replayed(),
        },
    }
}
