//! A toolbox inside rig's agent. rig runs the loop, and each call still passes the toolbox's gates.

use anyhow::Context;
use contract_runtime::{Call, Provider, approval::visible};
use rig::{
    AgentBuilder,
    completion::ToolDefinition,
    providers::openai::OpenAIConfig,
    tool::{DynamicTool, ToolExecutionError, ToolOutput},
};
use shop::{Desk, Settings};

const MOST_TURNS: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let settings = Settings::read()?;
    let mut model = OpenAIConfig::new(settings.key).with_base_url(settings.url).client().chat(settings.model);
    model.wire = model.wire.with_strict_tools();

    let agent = AgentBuilder::new(model).dynamic_tools(rig_tools(&Desk::open()?)?).build();
    let response = agent.prompt(settings.request).max_turns(MOST_TURNS).await?;
    response.output().lines().for_each(|line| println!("> {}", visible(line)));
    Ok(())
}

/// The adapter: one of rig's run-time tools for each tool in the toolbox.
fn rig_tools(desk: &Desk) -> anyhow::Result<Vec<DynamicTool>> {
    let exported = desk.export(Provider::OpenAiChat)?;
    let adapt = |tool: &serde_json::Value| {
        let ToolDefinition { name, description, parameters } =
            serde_json::from_value(tool["function"].clone())?;
        let desk = desk.clone();
        Ok(DynamicTool::new(name.clone(), description, parameters, move |arguments| {
            // rig keeps the call's id, and matches the result to it.
            let (desk, call) = (desk.clone(), Call::new("", name.as_str(), arguments.to_string()));
            Box::pin(async move {
                match desk.answer(&call).await {
                    outcome if outcome.is_ok() => Ok(ToolOutput::text(outcome.model_text())),
                    outcome => Err(ToolExecutionError::other(outcome.model_text()).with_code(outcome.code())),
                }
            })
        }))
    };
    exported.as_array().context("the tools are not a list")?.iter().map(adapt).collect()
}
