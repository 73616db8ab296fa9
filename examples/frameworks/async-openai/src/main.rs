//! A toolbox in a loop written with async-openai. Its types and the library's meet as JSON.

use anyhow::{bail, ensure};
use async_openai::{
    Client,
    config::OpenAIConfig,
    types::chat::{ChatCompletionRequestUserMessage, CreateChatCompletionRequest},
};
use contract_runtime::{Provider, approval::visible};
use shop::{Desk, Settings};

const MOST_TURNS: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let settings = Settings::read()?;
    let client =
        Client::with_config(OpenAIConfig::new().with_api_base(settings.url).with_api_key(settings.key));
    let desk = Desk::open()?;
    let mut request = CreateChatCompletionRequest {
        model: settings.model,
        messages: ChatCompletionRequestUserMessage::from(settings.request).into(),
        tools: Some(serde_json::from_value(desk.export(Provider::OpenAiChat)?)?),
        ..Default::default()
    };

    for _ in 0..MOST_TURNS {
        let response = client.chat().create(request.clone()).await?;
        // A `Reply` has no calls if the model was cut off, and mends empty or repeated call ids.
        let reply = Provider::OpenAiChat.parse_reply(&serde_json::to_string(&response)?)?;
        ensure!(reply.stop_reason().is_normal(), "the model stopped early: {}", reply.stop_reason().code());
        if reply.calls().is_empty() {
            reply.text().lines().for_each(|line| println!("> {}", visible(line)));
            return Ok(());
        }

        let mut outcomes = Vec::new();
        for call in reply.calls() {
            outcomes.push(desk.answer(call).await);
        }
        for message in reply.turn() {
            request.messages.push(serde_json::from_str(message.get())?);
        }
        for message in reply.result_messages(&outcomes)? {
            request.messages.push(serde_json::from_value(message)?);
        }
    }
    bail!("the model gave no answer in {MOST_TURNS} turns")
}
