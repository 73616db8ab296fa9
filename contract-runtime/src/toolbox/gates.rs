//! The gates that reads and writes share. Each passes a call on, or gives the verdict that stops it.

use super::{Entry, guard};
use crate::schema::Arguments;
use crate::tool::{
    Gate, ToolError, Verdict, explain,
    handler::{Bound, Hook, Scope},
};

/// Decodes arguments as the model wrote them.
pub(super) fn bind<'a, C>(tool: &'a Entry<C>, sent: &str) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
    decode(tool, Arguments::Sent(sent))
}

/// Decodes canonical arguments, as a write's row holds them.
pub(super) fn bind_stored<'a, C>(
    tool: &'a Entry<C>,
    stored: &str,
) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
    decode(tool, Arguments::Stored(stored))
}

/// This runs the application's `Deserialize` code, so it can panic as well as refuse.
fn decode<'a, C>(
    tool: &'a Entry<C>,
    arguments: Arguments<'_>,
) -> Result<Box<dyn Bound<'a, C> + 'a>, Verdict> {
    match guard::catch(|| tool.handler.bind(arguments, &tool.contract, &tool.limits)) {
        Ok(decoded) => decoded.map_err(|problems| explain::invalid_arguments(problems, &tool.limits)),
        Err(panicked) => Err(no_answer(tool.contract.name(), Gate::Schema, &panicked)),
    }
}

pub(super) async fn authorize<C>(bound: &mut dyn Bound<'_, C>, scope: Scope<'_, C>) -> Result<(), Verdict> {
    match answer(Gate::Policy, bound.authorize(scope), scope).await? {
        Some(false) => Err(explain::not_authorized()),
        Some(true) | None => Ok(()),
    }
}

pub(super) async fn validate<C>(bound: &mut dyn Bound<'_, C>, scope: Scope<'_, C>) -> Result<(), Verdict> {
    let Some(Err(error)) = ask(Gate::Semantic, bound.validate(scope), scope).await? else { return Ok(()) };
    Err(match error.shown() {
        Some(reason) => explain::rejected(reason, scope.limits),
        None => no_answer(scope.contract.name(), Gate::Semantic, &error),
    })
}

/// A hook's value, or `None` if the tool has no such hook. Every error makes `gate` unavailable.
pub(super) async fn answer<C, T: Send>(
    gate: Gate,
    hook: Hook<'_, T>,
    scope: Scope<'_, C>,
) -> Result<Option<T>, Verdict> {
    ask(gate, hook, scope).await?.transpose().map_err(|error| no_answer(scope.contract.name(), gate, &error))
}

async fn ask<C, T: Send>(
    gate: Gate,
    hook: Hook<'_, T>,
    scope: Scope<'_, C>,
) -> Result<Option<Result<T, ToolError>>, Verdict> {
    let Some(hook) = hook else { return Ok(None) };
    let answer = guard::within(scope.invocation, hook, |answer| answer).await;
    answer.map(Some).map_err(|interrupted| no_answer(scope.contract.name(), gate, &interrupted))
}

/// Logs why `gate` could not answer, which the model is never told.
pub(super) fn no_answer(tool: &str, gate: Gate, cause: &dyn std::fmt::Display) -> Verdict {
    tracing::error!(tool, gate = gate.as_str(), cause = cause.to_string(), "a gate could not answer");
    explain::unavailable(gate)
}
