//! A model that does what the user's message spells out.

use contract_runtime::{
    BoxFuture, Call, Provider,
    provider::{
        Delta, DeltaListener, Message, Model, ModelError, ModelErrorKind, Reply, Request, TextListener,
    },
};
use serde_json::value::RawValue;

/// A message such as `[["refund", {"cents": 5}]]` makes those calls, `fail` fails, and `ramble` never ends.
///
/// To anything else it answers with the number of messages that it was sent, and the last of them.
#[derive(Debug)]
pub struct Puppet;

impl Model for Puppet {
    fn provider(&self) -> Provider {
        Provider::OpenAiChat
    }

    fn name(&self) -> &'static str {
        "puppet"
    }

    fn send<'a>(
        &'a self,
        request: Request<'a>,
        on_text: TextListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let reply = self.send_with_deltas(request, &mut |_| {}).await?;
            on_text(reply.text());
            Ok(reply)
        })
    }

    fn send_with_deltas<'a>(
        &'a self,
        request: Request<'a>,
        on_delta: DeltaListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let mut messages = request.conversation().messages();
            let count = messages.len();
            on_delta(Delta::Reasoning("Let me think."));
            let last = match messages.next_back() {
                Some(Message::User { text: "fail", .. }) => {
                    return Err(ModelError::new(ModelErrorKind::Other, "the key sk-hunter2 was refused"));
                }
                Some(Message::User { text: "ramble", .. }) => loop {
                    on_delta(Delta::Text("and "));
                    tokio::time::sleep(std::time::Duration::from_millis(5)).await;
                },
                Some(Message::User { text, attachments, .. }) => {
                    match serde_json::from_str::<Vec<(String, &RawValue)>>(text) {
                        Ok(calls) => {
                            let numbered = calls.into_iter().enumerate();
                            let calls = numbered.map(|(at, (tool, json))| {
                                Call::new(format!("c{count}-{at}"), tool, json.get())
                            });
                            return Ok(Reply::from_calls(calls));
                        }
                        Err(_) => format!("{text}{}", " and a file".repeat(attachments.len())),
                    }
                }
                Some(Message::Assistant { results, .. }) => {
                    results.iter().map(contract_runtime::provider::ToolResult::to_text).collect()
                }
                Some(Message::Note { text, .. }) => text.to_owned(),
                _ => String::new(),
            };
            let text = format!("{count}: {last}");
            for word in text.split_inclusive(' ') {
                on_delta(Delta::Text(word));
            }
            Ok(Reply::from_text(text))
        })
    }
}
