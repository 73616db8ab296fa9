//! A read: schema, guards, `authorize`, `validate`, the body, and its output.

use super::{
    boundary::{self, Interrupted},
    entry::Entry,
    gates,
};
use crate::{
    schema::Arguments,
    tool::{
        Gate, Invocation, Verdict, explain,
        handler::{BoxFuture, Finish, Scope},
    },
};

pub(super) async fn run<C: Sync>(
    tool: &Entry<C>,
    context: &C,
    arguments: &str,
    invocation: &Invocation,
) -> Verdict {
    if invocation.cancelled_by_caller() {
        return explain::cancelled_before_start();
    }
    let scope = tool.scope(context, invocation);
    let is_plain = tool.hooks.guards.is_empty() && !tool.contract.input_schema().has_secrets();
    let start = || if is_plain { tool.handler.start_unhooked(arguments, scope) } else { None };
    let body = match boundary::catch(start) {
        Ok(Some(Ok(body))) => body,
        Ok(Some(Err(problems))) => return explain::invalid_arguments(problems, &tool.limits),
        Ok(None) => match pass_hooks(tool, arguments, scope).await {
            Ok(body) => body,
            Err(stopped) => return stopped,
        },
        Err(panicked) => return gates::no_answer(tool.contract.name(), Gate::Schema, &panicked),
    };
    boundary::within(invocation, body, |ending| match ending {
        Ok(Finish::Done(output)) => Verdict::ok(output),
        ending => judge(tool, ending),
    })
    .await
}

async fn pass_hooks<'a, C: Sync>(
    tool: &'a Entry<C>,
    arguments: &str,
    scope: Scope<'a, C>,
) -> Result<BoxFuture<'a, Finish>, Verdict> {
    let mut bound = gates::bind(tool, Arguments::Sent(arguments))?;
    if !tool.hooks.guards.is_empty() {
        // Boxed, so that a read without guards has a small future.
        Box::pin(gates::guard(tool, scope, arguments, None)).await?;
    }
    gates::authorize(&mut *bound, scope).await?;
    if let Some(reason) = gates::validate(tool, &mut *bound, scope).await? {
        return Err(explain::rejected(&reason, &tool.limits));
    }
    Ok(bound.run(scope, None))
}

#[cold]
fn judge<C>(entry: &Entry<C>, ending: Result<Finish, Interrupted>) -> Verdict {
    let (tool, limits) = (entry.contract.name(), &entry.limits);
    match ending {
        Ok(Finish::Done(output)) => Verdict::ok(output),
        Ok(Finish::Failed(error)) => {
            let error = entry.hooks.map(error);
            if error.shown().is_none() {
                tracing::error!(tool, cause = error.to_string(), "a read failed");
            }
            explain::read_failed(error.shown(), limits)
        }
        Ok(Finish::BadOutput(problems)) => {
            tracing::error!(tool, problems = problems.to_string(), "a result broke its output schema");
            explain::invalid_output(problems, limits)
        }
        Err(Interrupted::Panicked(cause)) => {
            tracing::error!(tool, cause, "a read panicked");
            explain::read_failed(None, limits)
        }
        Err(Interrupted::TimedOut) => {
            tracing::warn!(tool, "a read timed out");
            explain::read_failed(Some("it timed out."), limits)
        }
        Err(Interrupted::Cancelled) => explain::read_failed(Some("it was cancelled."), limits),
    }
}
