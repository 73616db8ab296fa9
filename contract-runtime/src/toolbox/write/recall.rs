//! For a caller that can only make the same call again: what became of that call before.

use super::{
    failures::{principal_of, row_unreadable},
    report::{self, report},
    texts,
};
use crate::{
    approval::{Approvals, Record},
    schema::{Limits, resembles},
    tool::{Amendment, Call, Caller, Digest, ProposalState, Verdict},
    toolbox::{entry::Entry, request::Request},
};

/// How a write ended that this call started, or whose success its caller has not heard of, as an early way out.
/// Otherwise the call's last success, if it has had one.
///
/// This comes before every gate, since the write itself may have removed what `authorize` or `validate` looks for.
pub(super) async fn under_this_contract<C: Caller>(
    approvals: &Approvals,
    tool: &Entry<C>,
    request: &Request<'_, C>,
    arguments: &str,
) -> Result<Option<Record>, Verdict> {
    let name = tool.contract.name();
    let caller = principal_of(name, request.context)?;
    let last =
        approvals.last_start(&caller, name, arguments).await.map_err(|error| row_unreadable(name, &error))?;
    let Some(record) = last else { return Ok(None) };
    let is_unheard = approvals.is_unheard(&record);
    if record.state() == ProposalState::Succeeded && !is_unheard {
        return Ok(Some(record));
    }
    let verdict = texts::about(&record, report::as_authorized(tool, request, &record).await, &tool.limits);
    if !is_unheard {
        return Err(verdict);
    }
    approvals.mark_heard(&record).await;
    Err(texts::already_ran(verdict))
}

/// The same for a call whose tool is gone, or whose arguments no longer fit the contract with this fingerprint.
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
        let asked =
            record.terms().amendment.as_ref().map_or(record.arguments(), Amendment::original_arguments);
        Some(record.terms().fingerprint) != current && resembles(call.arguments(), asked, &limits)
    })?;
    Some(texts::about(record, report(record, false, &limits), &limits))
}
