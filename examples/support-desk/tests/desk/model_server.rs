//! A local server that plays a model in the Chat Completions format.

use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::StatusCode, response::IntoResponse, routing::post};
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime};

pub struct ModelServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _runtime: Runtime,
}

impl ModelServer {
    /// Gives one of `messages` for each request, and then errors.
    pub fn start(messages: impl IntoIterator<Item = Value>) -> Self {
        let (messages, requests) = (Vec::from_iter(messages), Arc::new(Mutex::new(Vec::new())));
        let seen = Arc::clone(&requests);
        let answer = move |Json(request): Json<Value>| async move {
            let (mut seen, streams) = (seen.lock().unwrap(), request["stream"] == true);
            seen.push(request);
            match messages.get(seen.len() - 1) {
                Some(message) if streams => {
                    ([("content-type", "text/event-stream")], stream(message)).into_response()
                }
                Some(message) => {
                    Json(json!({"choices": [{"message": message, "finish_reason": "stop"}]})).into_response()
                }
                None => (StatusCode::BAD_REQUEST, "no more\u{1b}[2J").into_response(),
            }
        };
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        runtime.spawn(
            axum::serve(listener, Router::new().route("/v1/chat/completions", post(answer))).into_future(),
        );
        Self { url, requests, _runtime: runtime }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// The text of the last message in the last request.
    pub fn last_heard(&self) -> String {
        let request = self.requests().pop().unwrap();
        request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().to_owned()
    }
}

/// Text comes one character at a time, so that every escape sequence is split.
fn stream(message: &Value) -> String {
    let text = message["content"].as_str().unwrap_or_default();
    let pieces = text.chars().map(|character| json!({"delta": {"content": character}}));
    let last = json!({"delta": {"tool_calls": message["tool_calls"]}, "finish_reason": "stop"});
    let events: Vec<_> =
        pieces.chain([last]).map(|choice| format!("data: {}\n\n", json!({"choices": [choice]}))).collect();
    events.concat() + "data: [DONE]\n\n"
}

pub fn says(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

pub fn calls(tool: &str, arguments: &Value) -> Value {
    let function = json!({"name": tool, "arguments": arguments.to_string()});
    json!({"role": "assistant", "tool_calls": [{"index": 0, "id": "1", "type": "function", "function": function}]})
}
