//! The client that the conformance suite's client scenarios judge.

use std::env;

use anyhow::{Result, ensure};
use contract_runtime::{
    Call, Toolbox,
    mcp_client::{Endpoint, Pins, Remote},
};
use serde_json::{Value, json};

/// Imports every tool that can be built, and calls each through a toolbox.
pub async fn run(url: &str) -> Result<()> {
    let remote = Remote::start("suite", Endpoint::url(url)?);
    let (listing, mut pins) = (remote.list().await?, Pins::new());
    let context: Value = serde_json::from_str(&env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or("{}".into()))?;

    for definition in listing.definitions() {
        pins.accept("suite", definition.clone());
        let (name, read) = (definition.name(), remote.tool(&pins, definition.name())?.named("tool").read());
        let Ok(toolbox) = Toolbox::builder().lenient(true).tools(read).build() else { continue };

        let mut prescribed = context["toolCalls"].as_array().into_iter().flatten();
        let arguments = match (prescribed.find(|call| call["name"] == name), name) {
            (Some(call), _) => call["arguments"].clone(),
            (None, "add_numbers") => json!({"a": 2, "b": 3}),
            (None, "json_schema_echo") => {
                let other = listing.definitions().find(|other| other.name() != name);
                json!({"schema": other.map(|other| other.as_json()["inputSchema"].to_string())})
            }
            (None, _) => samples(&definition.as_json()["inputSchema"]),
        };
        let outcome = toolbox.dispatch(&(), &Call::new("1", "tool", arguments.to_string())).await;
        eprintln!("{name}: {}: {}", outcome.code(), outcome.model_text());
        ensure!(name != "add_numbers" || outcome.model_text().ends_with('5'), "the sum is wrong");
    }
    remote.shut_down().await;
    Ok(())
}

/// A word for each property that is a string.
fn samples(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.filter(|(_, property)| property["type"] == "string").map(|(name, _)| (name, "word")).collect()
}
