//! The gates that reads and writes share. Each passes a call on, or gives the verdict that stops it.

use super::{
    boundary::{self, Interrupted},
    entry::Entry,
    hooks::GuardedCall,
    masking::{Masking, guard_error},
};
use crate::{
    schema::Arguments,
    tool::{
        Effect, Gate, ProposalId, ToolError, Verdict, explain,
        handler::{Bound, Hook, Scope},
    },
};

/// Decodes the arguments. That runs the application's `Deserialize` code, so it can panic as well as refuse.
pub(super) fn bind<'a, C>(
    tool: &'a Entry<C>,
    arguments: Arguments<'_>,
) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
    match boundary::catch(|| tool.handler.bind(arguments, &tool.contract, &tool.limits)) {
        Ok(Ok(bound)) if tool.contract.input_schema().has_secrets() => {
            Ok(Box::new(Masking::new(tool, bound, arguments)))
        }
        Ok(decoded) => decoded.map_err(|problems| explain::invalid_arguments(problems, &tool.limits)),
        Err(panicked) => Err(no_answer(tool.contract.name(), Gate::Schema, &panicked)),
    }
}

pub(super) async fn guard<C: Sync>(
    tool: &Entry<C>,
    scope: Scope<'_, C>,
    arguments: &str,
    proposal: Option<ProposalId>,
) -> Result<(), Verdict> {
    for guard in &tool.hooks.guards {
        // The closure is called inside the future, and so inside the panic boundary.
        let asked = Box::pin(async move {
            let answer = guard(GuardedCall { scope, arguments, proposal }).await;
            answer.map_err(|error| guard_error(tool, arguments, error))
        });
        if let Some(reason) = objection(tool, Gate::Policy, Some(asked), scope).await? {
            return Err(explain::guarded(&reason, scope.limits));
        }
    }
    Ok(())
}

pub(super) async fn authorize<C>(bound: &mut dyn Bound<'_, C>, scope: Scope<'_, C>) -> Result<(), Verdict> {
    match answer(Gate::Policy, bound.authorize(scope), scope).await? {
        Some(false) => Err(explain::not_authorized()),
        Some(true) | None => Ok(()),
    }
}

/// Gives the reason if `validate` says no.
pub(super) async fn validate<C>(
    tool: &Entry<C>,
    bound: &mut dyn Bound<'_, C>,
    scope: Scope<'_, C>,
) -> Result<Option<String>, Verdict> {
    objection(tool, Gate::Semantic, bound.validate(scope), scope).await
}

/// A hook's value, or `None` if the tool has no such hook. Every error makes `gate` unavailable.
pub(super) async fn answer<C, T: Send>(
    gate: Gate,
    hook: Hook<'_, T>,
    scope: Scope<'_, C>,
) -> Result<Option<T>, Verdict> {
    ask(gate, hook, scope).await?.transpose().map_err(|error| no_answer(scope.contract.name(), gate, &error))
}

/// The text of a hook's shown error. A hidden one makes `gate` unavailable.
async fn objection<C>(
    tool: &Entry<C>,
    gate: Gate,
    hook: Hook<'_, ()>,
    scope: Scope<'_, C>,
) -> Result<Option<String>, Verdict> {
    let Some(Err(error)) = ask(gate, hook, scope).await? else { return Ok(None) };
    let error = tool.hooks.map(error);
    match error.shown() {
        Some(reason) => Ok(Some(reason.to_owned())),
        None => Err(no_answer(scope.contract.name(), gate, &error)),
    }
}

async fn ask<C, T: Send>(
    gate: Gate,
    hook: Hook<'_, T>,
    scope: Scope<'_, C>,
) -> Result<Option<Result<T, ToolError>>, Verdict> {
    let Some(hook) = hook else { return Ok(None) };
    match boundary::within(scope.invocation, hook, |answer| answer).await {
        Ok(answer) => Ok(Some(answer)),
        Err(Interrupted::Cancelled) if scope.contract.effect() == Effect::Read => {
            Err(explain::cancelled_before_start())
        }
        Err(Interrupted::Cancelled) => Err(explain::cancelled_write()),
        Err(interrupted) => Err(no_answer(scope.contract.name(), gate, &interrupted)),
    }
}

/// Logs why `gate` could not answer, which the model is never told.
pub(super) fn no_answer(tool: &str, gate: Gate, cause: &dyn std::fmt::Display) -> Verdict {
    tracing::error!(tool, gate = gate.as_str(), cause = cause.to_string(), "a gate could not answer");
    explain::unavailable(gate)
}
