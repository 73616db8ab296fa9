//! Dispatching a write: schema, `authorize`, the fence, `validate`, the preview, and the ledger.

use super::{WriteCall, describe, ledger_failed, principal_of, texts};
use crate::{
    approval::{Approvals, Draft, Proposed},
    tool::{Caller, Invocation, Verdict, explain},
    toolbox::gates,
};

/// Every way out is a verdict. `Err` is only the early one.
pub(super) async fn propose<C: Caller>(
    approvals: &Approvals,
    call: WriteCall<'_, C>,
) -> Result<Verdict, Verdict> {
    let WriteCall { tool, context, call_id, arguments, controls } = call;
    let (name, limits) = (tool.contract.name(), &tool.limits);
    let canonical = tool.contract.input_schema().canonical(arguments, limits);
    let arguments = canonical.map_err(|problems| explain::invalid_arguments(problems, limits))?;

    let invocation = Invocation::new(call_id, tool.contract.timeout(), controls);
    let scope = tool.scope(context, &invocation);
    let mut bound = gates::bind_stored(tool, &arguments)?;
    gates::authorize(&mut *bound, scope).await?;

    let principal = principal_of(name, context)?;
    let target = describe::target(&mut *bound, scope, &principal).await?;
    let draft = Draft::new(principal, &tool.contract, target, arguments);
    let around = approvals.survey(&draft).await.map_err(|error| ledger_failed(name, &error))?;
    if let Some(state) = around.fence() {
        return Err(texts::fenced(state));
    }

    gates::validate(&mut *bound, scope).await?;
    let summary = describe::summary(&mut *bound, scope).await?;
    if invocation.cancelled_by_caller() {
        return Err(texts::cancelled());
    }
    Ok(
        match approvals.propose(draft, summary, around).await.map_err(|error| ledger_failed(name, &error))? {
            Proposed::Open(record) => texts::approval_required(record.to_proposal()),
            Proposed::Refused(record) => texts::denied(record.state(), record.reason(), limits),
            Proposed::Fenced(state) => texts::fenced(state),
            Proposed::Full => {
                tracing::warn!(tool = name, "a principal has too many open proposals");
                texts::too_many_open()
            }
        },
    )
}
