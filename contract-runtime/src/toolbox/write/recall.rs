//! For a caller that can only make the same call again: what became of that call before.

use super::{
    failures::{principal_of, row_unreadable},
    report::{self, report},
    texts,
};
use crate::{
    approval::{Approvals, Record},
    schema::{Limits, resembles},
    tool::{Amendment, Call, Caller, Digest, Verdict},
    toolbox::{entry::Entry, request::Request},
};

/// The call's open proposal and its last success. The early way out says how a write stands that this call has started,
/// or whose success its caller has not heard of.
///
/// This comes before every gate, since the write itself may have removed what `authorize` or `validate` looks for.
pub(super) async fn past<C: Caller>(
    approvals: &Approvals,
    tool: &Entry<C>,
    request: &Request<'_, C>,
    arguments: &str,
) -> Result<(Option<Record>, Option<Record>), Verdict> {
    let name = tool.contract.name();
    let caller = principal_of(name, request.context)?;
    let past =
        approvals.past(&caller, name, arguments).await.map_err(|error| row_unreadable(name, &error))?;

    if let Some(started) = past.unfinished.as_ref().filter(|record| record.state().is_fencing()) {
        return Err(texts::about(started, report::as_authorized(tool, request, started).await, &tool.limits));
    }
    if let Some(unheard) = past.last_success.as_ref().filter(|record| approvals.is_unheard(record)) {
        let verdict =
            texts::about(unheard, report::as_authorized(tool, request, unheard).await, &tool.limits);
        approvals.mark_heard(unheard).await;
        return Err(texts::already_ran(verdict));
    }
    Ok((past.unfinished, past.last_success))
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
        let asked =
            record.terms().amendment.as_ref().map_or(record.arguments(), Amendment::original_arguments);
        Some(record.terms().fingerprint) != current && resembles(call.arguments(), asked, &limits)
    })?;
    // Without the schema, the match is only a likeness.
    let preface = "This tool has changed or gone, so nothing was started now. What follows is about an earlier call that \
                   looks like this one.";
    Some(texts::about(record, report(record, false, &limits), &limits).with_preface(preface.into()))
}
