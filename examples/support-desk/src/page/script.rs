//! A stand-in for a model, so that the chat page needs no key. It picks a tool by a word of the last message.

use contract_runtime::{
    BoxFuture, Call, Provider,
    provider::{Message, Model, ModelError, Reply, Request, StopReason, TextListener, ToolResult},
};
use serde_json::{Value, json};

const HELP: &str = "I am only a script. Ask me to list your orders, where order-4 is, to cancel it, or to refund \
                    500 cents on order-1.";

pub(super) struct Script;

impl Model for Script {
    fn provider(&self) -> Provider {
        Provider::OpenAiChat
    }

    fn name(&self) -> &'static str {
        "script"
    }

    fn send<'a>(
        &'a self,
        request: Request<'a>,
        on_text: TextListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        let messages = request.conversation().messages();
        let call_id = format!("call-{}", messages.len());
        let reply = match messages.last() {
            Some(Message::User { text, .. }) => match choose(&text.to_lowercase()) {
                Some((words, tool, arguments)) => Reply::from_parts(
                    words,
                    [Call::new(call_id, tool, arguments.to_string())],
                    StopReason::Calls,
                ),
                None => Reply::from_text(HELP),
            },
            Some(Message::Assistant { calls: [call], results: [result], .. }) => {
                Reply::from_text(report(call, result))
            }
            _ => Reply::from_text("Your earlier request has been decided, as shown above."),
        };
        on_text(reply.text());
        Box::pin(std::future::ready(Ok(reply)))
    }
}

fn choose(text: &str) -> Option<(&'static str, &'static str, Value)> {
    let words =
        || text.split_whitespace().map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let order_id = words().find(|word| word.starts_with("order-"));
    let cents = words().find_map(|word| word.parse::<u32>().ok());
    Some(match (order_id, cents) {
        (Some(order_id), Some(cents)) if text.contains("refund") => (
            "I will ask for that refund.",
            "refund_order",
            json!({"order_id": order_id, "amount_cents": cents}),
        ),
        (Some(order_id), _) if text.contains("cancel") => {
            ("I will ask to cancel it.", "cancel_order", json!({"order_id": order_id}))
        }
        (Some(order_id), _) if !text.contains("refund") => {
            ("Let me look.", "get_order_status", json!({"order_id": order_id}))
        }
        (None, _) if text.contains("orders") => ("Let me look.", "list_orders", json!({"status": null})),
        _ => return None,
    })
}

fn report(call: &Call, result: &ToolResult) -> String {
    match call.name() {
        _ if result.is_error() => {
            let text = result.to_text();
            format!("I am sorry, that did not go through. {}", text.lines().next().unwrap_or_default())
        }
        "refund_order" => "Your refund has been paid.".into(),
        "cancel_order" => "Your order is cancelled.".into(),
        _ => "That is what the shop has on record.".into(),
    }
}
