//! The allowlist, the gates of a read, and every way that it can end.

mod composing;
mod controls;
mod dynamic;
mod failures;
mod gates;
mod results;
mod traces;

use contract_runtime::{Call, Outcome, Toolbox};

async fn call<C: Sync>(toolbox: &Toolbox<C>, context: &C, name: &str, arguments: &str) -> Outcome {
    toolbox.dispatch(context, &Call::new("call_1", name, arguments)).await
}
