//! `#[tool]` and `#[tools]`, as an application uses them.

mod conditions;
mod descriptions;
mod hooks;
mod methods;
mod options;
mod other_macros;
mod parameters;
mod refund_example;
mod results;

use contract_runtime::{Approver, Call, Outcome, Principal, Tool, Toolbox, marker::Reads};

fn toolbox_of<T: Tool<(), Effect = Reads>>() -> Toolbox {
    Toolbox::builder().tool::<T>().build().unwrap()
}

async fn ask<C: Sync>(toolbox: &Toolbox<C>, context: &C, name: &str, arguments: &str) -> Outcome {
    toolbox.dispatch(context, &Call::new("call_1", name, arguments)).await
}

/// Calls a read that needs no context.
async fn run<T: Tool<(), Effect = Reads>>(arguments: &str) -> Outcome {
    let toolbox = toolbox_of::<T>();
    let name = toolbox.contracts().next().unwrap().name();
    ask(&toolbox, &(), name, arguments).await
}

/// Approves the proposal in `held` and runs it.
async fn approve_and_run(toolbox: &Toolbox, approver: &Approver, held: &Outcome) -> Outcome {
    let proposal = held.proposal().unwrap();
    approver.approve(proposal.id(), proposal.digest(), &Principal::new("manager")).await.unwrap();
    toolbox.resume(&(), proposal.id()).await
}

/// The names of a tool's arguments, in the order of its schema.
fn argument_names<'a, C>(toolbox: &'a Toolbox<C>, tool: &str) -> Vec<&'a str> {
    let schema = toolbox.contract(tool).unwrap().input_schema().as_json();
    schema["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}
