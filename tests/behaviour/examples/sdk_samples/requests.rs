//! Whole second-turn requests: the model's turn sent back, with the results of real calls.

use anyhow::{Result, ensure};
use contract_runtime::{
    Content, Image, Provider, Toolbox,
    provider::{Conversation, ExportOptions, Reply, Request, ToolChoice},
    schema::InputSchema,
    tool,
};
use serde_json::Value;

use crate::{replies, zoo};

/// Only Gemini's types mind the name.
const MODEL: &str = "gemini-flash-latest";

/// Look up an order.
#[tool(read)]
async fn status(id: String) -> String {
    format!("{id} has shipped")
}

/// Draw the sales.
#[tool(read)]
async fn chart() -> Content {
    Content::new().text("Sales by month").image(Image::new("image/png", b"\x89PNG\r\n\x1a\n"))
}

/// Each request's body, with a name.
pub async fn second_turns(provider: Provider) -> Result<Vec<(&'static str, Value)>> {
    let toolbox = Toolbox::builder().tool::<status>().tool::<chart>().build()?;
    let verdict = InputSchema::of::<zoo::Verdict>()?;
    let export = toolbox.export_with_output(provider, &ExportOptions::new(), "verdict", &verdict)?;

    let (body, events) = replies::first_turn(provider);
    let whole = answered(&toolbox, &provider.parse_reply(&body.to_string())?).await?;
    let streamed = answered(&toolbox, &provider.parse_stream(&events)?).await?;
    let mut continued = whole.clone();
    continued.push_assistant("It has shipped.");
    continued.push_user("Thanks.");

    let request = |conversation| Request::new(conversation).with_tools(export.tools());
    let requests = [
        ("a second turn", request(&whole)),
        (
            "a second turn with a format",
            request(&whole).with_output_format(export.output_format()).with_max_tokens(99),
        ),
        ("a second turn after a stream", request(&streamed).with_stream(true)),
        ("a third turn", request(&continued)),
        ("a turn that forbids calls", request(&whole).with_tool_choice(ToolChoice::None)),
        ("a turn that needs a call", request(&whole).with_tool_choice(ToolChoice::Required)),
        ("a turn that names a tool", request(&whole).with_tool_choice(ToolChoice::Tool("chart".into()))),
    ];
    let bodies =
        requests.map(|(name, request)| Ok((name, serde_json::from_str(&request.body(provider, MODEL)?)?)));
    bodies.into_iter().collect()
}

async fn answered(toolbox: &Toolbox, reply: &Reply) -> Result<Conversation> {
    let mut conversation = Conversation::new().with_system("Be brief.").with_user("Where is order-1?");
    conversation.push_reply(reply);
    let mut codes = Vec::new();
    for call in reply.calls() {
        let outcome = toolbox.dispatch(&(), call).await;
        codes.push(outcome.code());
        conversation.push_result(&outcome)?;
    }
    ensure!(codes == ["ok", "ok", "unsupported_tool"], "the calls of {reply:?} ended in {codes:?}");
    Ok(conversation)
}
