//! Runs one task against a scripted model, and prints its trace as a tree. It needs no key or network.

mod tree;

use anyhow::{Result, ensure};
use contract_runtime::{
    Toolbox,
    agent::{Agent, Answer, Rejection},
    provider::Usage,
    testing::ScriptedModel,
    tool,
};
use tracing_subscriber::prelude::*;

/// Look up the status of one of the customer's orders.
#[tool(read, authorize = order_id == "order-1")]
async fn get_order_status(order_id: String) -> String {
    format!("{order_id} has shipped")
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Summary {
    order_id: String,
    shipped: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    tracing_subscriber::registry().with(tree::PrintTree).init();

    // The model asks for a foreign order too, and its first answer breaks the schema.
    let model = ScriptedModel::new()
        .calls([
            ("get_order_status", r#"{"order_id": "order-1"}"#),
            ("get_order_status", r#"{"order_id": "order-2"}"#),
        ])
        .text(r#"{"order_id": "order-1", "shipped": "yes"}"#)
        .text(r#"{"order_id": "order-1", "shipped": true}"#)
        .with_usage(Usage::new(120, 15));

    let answer = Answer::<Summary>::new().validator_version("3").validate(async |(), summary| {
        if summary.order_id.is_empty() { Err(Rejection::missing_data("No order was named.")) } else { Ok(()) }
    });
    let agent = Agent::builder(model)
        .name("summarise")
        .prompt_version("7")
        .tools(Toolbox::builder().tool::<get_order_status>().build()?)
        .answer(answer)
        .build()?;

    let summary = agent.run(&(), "Has order-1 shipped?").await.into_value()?;
    ensure!(summary.shipped, "the script's last answer says that it has");
    Ok(())
}
