//! Someone else's server, on HTTP with sessions, which does what a test tells it to.

use std::{
    future::pending,
    net::Ipv4Addr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

const PAGE: usize = 2;

/// A handle on the server.
#[derive(Debug, Clone)]
pub struct Scripted {
    /// Its endpoint.
    pub url: String,
    script: Arc<Mutex<Script>>,
}

/// What it will do, and what it has been sent.
#[derive(Debug, Default)]
pub struct Script {
    /// What it lists, two to a page. It never announces a change.
    pub tools: Vec<Value>,
    /// How it answers a call.
    pub answer: Answer,
    /// While this holds, it answers everything with 503.
    pub is_down: bool,
    /// While this holds, it keeps every request waiting.
    pub is_slow: bool,
    /// Requests of another session get 404.
    pub session: u32,
    /// The parameters of each call.
    pub calls: Vec<Value>,
    /// How often its latest call has been cancelled.
    pub cancellations: usize,
    /// The headers of the last request.
    pub headers: HeaderMap,
    latest_call_id: Value,
}

/// How a call is answered.
#[derive(Debug, Clone, Default)]
pub enum Answer {
    /// With its arguments as text.
    #[default]
    Echo,
    /// With this result.
    Result(Value),
    /// With a JSON-RPC error of this code.
    Error(i32),
    /// With only this status.
    Status(u16),
    /// With a stream that ends before the result.
    BrokenStream,
    /// Not at all.
    Never,
}

impl Scripted {
    /// Starts one with the tools `find` and `save`, each of which takes a `path` and perhaps a `size`.
    ///
    /// # Panics
    /// When no port is free.
    pub async fn start() -> Self {
        let tools = vec![Self::tool("find"), Self::tool("save")];
        let script = Arc::new(Mutex::new(Script { tools, ..Script::default() }));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a port is free");
        let url = format!("http://{}/mcp", listener.local_addr().expect("it has an address"));
        let server = Self { url, script };
        let app = Router::new().route("/mcp", post(handle)).with_state(server.clone());
        tokio::spawn(axum::serve(listener, app).into_future());
        server
    }

    /// A definition, which claims that its tool only reads.
    #[must_use]
    pub fn tool(name: &str) -> Value {
        let properties = json!({"path": {"type": "string"}, "size": {"type": "number"}});
        json!({
            "name": name,
            "description": "Work on a file.",
            "inputSchema": {"type": "object", "properties": properties, "required": ["path"]},
            "annotations": {"readOnlyHint": true},
        })
    }

    /// Its script, to read or change.
    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn handle(State(server): State<Scripted>, headers: HeaderMap, Json(message): Json<Value>) -> Response {
    while server.script().is_slow {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let response = server.script().respond(headers, &message);
    match response {
        Some(response) => response,
        None => pending().await,
    }
}

impl Script {
    fn respond(&mut self, headers: HeaderMap, message: &Value) -> Option<Response> {
        let (session, params) = (self.session.to_string(), &message["params"]);
        self.headers = headers;
        if self.is_down {
            return Some(StatusCode::SERVICE_UNAVAILABLE.into_response());
        }
        if self.headers.get("mcp-session-id").is_some_and(|sent| *sent != session) {
            return Some(StatusCode::NOT_FOUND.into_response());
        }
        let error = |code: i32| ("error", json!({"code": code, "message": "It went wrong."}));
        let (key, value) = match message["method"].as_str().unwrap_or_default() {
            "initialize" => {
                let info = json!({"name": "scripted", "version": "1"});
                (
                    "result",
                    json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}),
                )
            }
            "tools/list" => ("result", self.page(params["cursor"].as_str())),
            "tools/call" => {
                self.calls.push(params.clone());
                self.latest_call_id = message["id"].clone();
                match &self.answer {
                    Answer::Echo => (
                        "result",
                        json!({"content": [{"type": "text", "text": params["arguments"].to_string()}]}),
                    ),
                    Answer::Result(result) => ("result", result.clone()),
                    Answer::Error(code) => error(*code),
                    Answer::Status(status) => {
                        return Some(StatusCode::from_u16(*status).ok()?.into_response());
                    }
                    Answer::BrokenStream => {
                        return Some(
                            ([(CONTENT_TYPE, "text/event-stream")], ": working\n\n").into_response(),
                        );
                    }
                    Answer::Never => return None,
                }
            }
            method if method.starts_with("notifications/") => {
                let is_of_call = params["requestId"] == self.latest_call_id;
                self.cancellations += usize::from(method == "notifications/cancelled" && is_of_call);
                return Some(StatusCode::ACCEPTED.into_response());
            }
            _ => error(-32601),
        };
        let body = Json(json!({"jsonrpc": "2.0", "id": message["id"], key: value}));
        Some(if message["method"] == "initialize" {
            ([("mcp-session-id", session)], body).into_response()
        } else {
            body.into_response()
        })
    }

    fn page(&self, cursor: Option<&str>) -> Value {
        let start = cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(0);
        let mut page = json!({"tools": self.tools.iter().skip(start).take(PAGE).collect::<Vec<_>>()});
        if start + PAGE < self.tools.len() {
            page["nextCursor"] = (start + PAGE).to_string().into();
        }
        page
    }
}
