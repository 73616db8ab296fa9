//! From a token or a proposal's id to a run, or to a report of where the proposal stands.

use std::{convert::identity, sync::Arc};

use super::{WriteCall, ledger_failed, principal_of, run, texts};
use crate::{
    approval::{Approvals, Record, Token, fingerprint},
    schema::{Limits, resembles},
    tool::{Call, Caller, Controls, Invocation, ProposalId, ProposalState, Verdict},
    toolbox::{Entry, Toolbox, gates},
};

/// Runs proposal `id` if it is this caller's, is for this very call, and `token` approves it if there is one.
pub(super) async fn execute<C: Caller>(
    approvals: &Approvals,
    call: WriteCall<'_, C>,
    id: ProposalId,
    token: Option<&Token>,
) -> Result<Verdict, Verdict> {
    let record = load_own(approvals, call.tool.contract.name(), call.context, id).await?;
    let current = is_current(call.tool, &record);
    if token.is_some_and(|token| !approvals.accepts(&record, token)) || !is_for(&record, &call, current) {
        return Err(texts::unknown_proposal());
    }
    proceed(approvals, call, record, current).await
}

/// Also gives the tool that the proposal names, if the toolbox has it.
pub(super) async fn resume<'a, C: Caller>(
    approvals: &Approvals,
    toolbox: &'a Toolbox<C>,
    context: &C,
    id: ProposalId,
    controls: Controls,
) -> (Verdict, Option<&'a Entry<C>>) {
    let record = match load_own(approvals, "", context, id).await {
        Ok(record) => record,
        Err(stopped) => return (stopped, None),
    };
    let name = &record.terms().tool;
    match toolbox.entry(name).filter(|tool| tool.write_path.is_some()) {
        Some(tool) => {
            let current = is_current(tool, &record);
            let call = WriteCall { tool, context, call_id: Arc::default(), arguments: "", controls };
            (proceed(approvals, call, record, current).await.unwrap_or_else(identity), Some(tool))
        }
        None if record.state().is_open() => (toolbox.unsupported(name), None),
        // What has happened is still told, or the model would take it for undone.
        None => (report(&record, false, &Limits::default()), None),
    }
}

/// What has happened is still told after its tool is gone, or the model would take it for undone.
pub(super) async fn recall<C: Caller>(
    approvals: &Approvals,
    context: &C,
    call: &Call,
    id: ProposalId,
) -> Option<Verdict> {
    let (record, limits) = match load_own(approvals, "", context, id).await {
        Ok(record) => (record, Limits::default()),
        Err(stopped) => return Some(stopped),
    };
    if record.terms().tool != call.name() || !resembles(call.arguments(), record.arguments(), &limits) {
        return Some(texts::unknown_proposal());
    }
    (!record.state().is_open()).then(|| report(&record, false, &limits))
}

async fn load_own<C: Caller>(
    approvals: &Approvals,
    tool: &str,
    context: &C,
    id: ProposalId,
) -> Result<Record, Verdict> {
    let principal = principal_of(tool, context)?;
    let record = approvals.load(id).await.map_err(|error| ledger_failed(tool, &error))?;
    record.filter(|record| record.terms().principal == principal).ok_or_else(texts::unknown_proposal)
}

fn is_current<C>(tool: &Entry<C>, record: &Record) -> bool {
    record.terms().fingerprint == fingerprint(&tool.contract)
}

fn is_for<C>(record: &Record, call: &WriteCall<'_, C>, current: bool) -> bool {
    let (contract, limits) = (&call.tool.contract, &call.tool.limits);
    if record.terms().tool != contract.name() {
        return false;
    }
    if contract.input_schema().canonical(call.arguments, limits).is_ok_and(|sent| sent == record.arguments())
    {
        return true;
    }
    !current && resembles(call.arguments, record.arguments(), limits)
}

/// From here on only the stored arguments count.
async fn proceed<C: Caller>(
    approvals: &Approvals,
    call: WriteCall<'_, C>,
    mut record: Record,
    current: bool,
) -> Result<Verdict, Verdict> {
    let (tool, name) = (call.tool, call.tool.contract.name());
    if record.is_verified() && record.state().is_open() && !current {
        let stale = approvals.outdate(&record, "the tool's contract has changed").await;
        record = stale.map_err(|error| ledger_failed(name, &error))?.ok_or_else(texts::unknown_proposal)?;
    }
    if record.is_verified() && record.state() == ProposalState::Approved && current {
        return run::in_own_task(approvals, call, record).await;
    }
    let authorized = record.has_details() && may_see(call, &record).await;
    Ok(report(&record, authorized, &tool.limits))
}

/// Whether `authorize` says yes now. If it cannot say, the caller must still learn what happened.
async fn may_see<C: Caller>(call: WriteCall<'_, C>, record: &Record) -> bool {
    let invocation = Invocation::new(call.call_id, call.tool.contract.timeout(), call.controls);
    let Ok(mut bound) = gates::bind_stored(call.tool, record.arguments()) else { return false };
    gates::authorize(&mut *bound, call.tool.scope(call.context, &invocation)).await.is_ok()
}

/// Says where a proposal stands. Its result and reasons are only for a caller who is `authorized`.
pub(super) fn report(record: &Record, authorized: bool, limits: &Limits) -> Verdict {
    let reason = record.reason().filter(|_| authorized);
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
        ProposalState::Succeeded => {
            record.result().filter(|_| authorized).map_or_else(texts::withheld, Verdict::ok).replayed()
        }
    }
}
