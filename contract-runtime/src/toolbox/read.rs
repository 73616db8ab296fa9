//! A read: schema, `authorize`, `validate`, the body, and its output.

use super::{
    Entry, gates,
    guard::{self, Interrupted},
};
use crate::tool::{
    Gate, Invocation, Verdict, explain,
    handler::{BoxFuture, Finish, Scope},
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
    let body = match guard::catch(|| tool.handler.start_unhooked(arguments, scope)) {
        Ok(Some(Ok(body))) => body,
        Ok(Some(Err(problems))) => return explain::invalid_arguments(problems, &tool.limits),
        Ok(None) => match pass_hooks(tool, arguments, scope).await {
            Ok(body) => body,
            Err(stopped) => return stopped,
        },
        Err(panicked) => return gates::no_answer(tool.contract.name(), Gate::Schema, &panicked),
    };
    guard::within(invocation, body, |ending| match ending {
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
    let mut bound = gates::bind(tool, arguments)?;
    gates::authorize(&mut *bound, scope).await?;
    gates::validate(&mut *bound, scope).await?;
    Ok(bound.run(scope, None))
}

#[cold]
fn judge<C>(entry: &Entry<C>, ending: Result<Finish, Interrupted>) -> Verdict {
    let (tool, limits) = (entry.contract.name(), &entry.limits);
    match ending {
        Ok(Finish::Done(output)) => Verdict::ok(output),
        Ok(Finish::Failed(error)) => {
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
