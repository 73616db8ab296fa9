//! A client for every revision, on pipes or HTTP.

use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::mpsc,
    task::JoinSet,
};

pub const OLDEST: &str = "2025-06-18";
pub const SESSIONS: &str = "2025-11-25";
pub const STATELESS: &str = "2026-07-28";

/// Only a test that has failed waits this long.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_mins(2), future).await.expect("it never happened")
}

/// An HTTP endpoint and who calls it.
#[derive(Clone)]
pub struct Endpoint {
    pub url: String,
    pub user: Option<String>,
    pub session: Option<String>,
}

impl Endpoint {
    pub fn request(&self, method: Method) -> RequestBuilder {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let mut request = http
            .request(method, &self.url)
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json");
        if let Some(user) = &self.user {
            request = request.bearer_auth(user);
        }
        if let Some(session) = &self.session {
            request = request.header("mcp-session-id", session);
        }
        request
    }

    pub fn post(&self, revision: &str, message: &Value) -> RequestBuilder {
        let routing = [("mcp-method", &message["method"]), ("mcp-name", &message["params"]["name"])];
        let mut request = self.request(Method::POST).header("mcp-protocol-version", revision);
        for (header, value) in routing {
            if let Some(value) = value.as_str() {
                request = request.header(header, value);
            }
        }
        request.body(message.to_string())
    }
}

enum Link {
    Pipe(Box<dyn AsyncWrite + Unpin + Send>),
    Http(Endpoint, mpsc::UnboundedSender<Value>),
}

/// Dropping it closes its pipe or its connections.
pub struct Client {
    pub revision: &'static str,
    /// Everything that the server has sent.
    pub transcript: String,
    capabilities: Value,
    link: Link,
    incoming: mpsc::UnboundedReceiver<Value>,
    readers: JoinSet<()>,
    last_id: u32,
}

impl Client {
    pub fn on_pipe(
        revision: &'static str,
        input: impl AsyncRead + Unpin + Send + 'static,
        output: impl AsyncWrite + Unpin + Send + 'static,
    ) -> Self {
        let (sender, incoming) = mpsc::unbounded_channel();
        let mut client = Self::new(revision, Link::Pipe(Box::new(output)), incoming);
        client.readers.spawn(async move {
            let mut lines = BufReader::new(input).lines();
            while let Some(line) = lines.next_line().await.unwrap() {
                sender.send(serde_json::from_str(&line).unwrap()).unwrap();
            }
        });
        client
    }

    pub fn on_http(revision: &'static str, endpoint: Endpoint) -> Self {
        let (sender, incoming) = mpsc::unbounded_channel();
        Self::new(revision, Link::Http(endpoint, sender), incoming)
    }

    fn new(revision: &'static str, link: Link, incoming: mpsc::UnboundedReceiver<Value>) -> Self {
        let (transcript, readers) = (String::new(), JoinSet::new());
        Self { revision, transcript, capabilities: json!({}), link, incoming, readers, last_id: 0 }
    }

    /// Opens as the revision demands, and gives what the server says of itself.
    pub async fn open(&mut self, capabilities: Value) -> Value {
        self.capabilities = capabilities;
        if self.revision == STATELESS {
            return self.request("server/discover", json!({})).await["result"].take();
        }
        let result =
            self.request("initialize", opening(self.revision, &self.capabilities)).await["result"].take();
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        result
    }

    pub fn endpoint(&self) -> Endpoint {
        match &self.link {
            Link::Http(endpoint, _) => endpoint.clone(),
            Link::Pipe(_) => panic!("a pipe has no endpoint"),
        }
    }

    pub async fn write(&mut self, text: &str) {
        let Link::Pipe(output) = &mut self.link else { panic!("only a pipe takes plain text") };
        output.write_all(text.as_bytes()).await.unwrap();
    }

    pub fn end_input(&mut self) {
        self.link = Link::Pipe(Box::new(tokio::io::sink()));
    }

    pub async fn send(&mut self, message: Value) {
        let Link::Http(endpoint, sender) = &mut self.link else {
            return self.write(&format!("{message}\n")).await;
        };
        let (sent, sender) = (endpoint.post(self.revision, &message).send(), sender.clone());
        if message["method"] == "initialize" {
            let response = sent.await.unwrap();
            endpoint.session = Some(response.headers()["mcp-session-id"].to_str().unwrap().into());
            self.readers.spawn(read_messages(response, sender));
        } else {
            self.readers.spawn(async move { read_messages(sent.await.unwrap(), sender).await });
        }
    }

    pub async fn receive(&mut self) -> Value {
        let message = soon(self.incoming.recv()).await.expect("the server has gone");
        self.transcript += &message.to_string();
        message
    }

    pub fn message(&mut self, method: &str, mut params: Value) -> Value {
        if self.revision == STATELESS {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = STATELESS.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
        }
        self.last_id += 1;
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
    }

    /// Gives the next message, which need not be the response.
    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let message = self.message(method, params);
        self.send(message).await;
        self.receive().await
    }

    pub async fn start(&mut self, tool: &str, arguments: Value) {
        let message = self.message("tools/call", json!({"name": tool, "arguments": arguments}));
        self.send(message).await;
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.start(tool, arguments).await;
        self.result().await
    }

    pub async fn result(&mut self) -> Value {
        let message = self.receive().await;
        message.get("result").unwrap_or_else(|| panic!("no result: {message}")).clone()
    }

    /// Cancels the last request, as the revision and the transport demand.
    pub async fn cancel(&mut self) {
        if self.revision == STATELESS && matches!(self.link, Link::Http(..)) {
            return self.readers.shutdown().await;
        }
        let params = json!({"requestId": self.last_id});
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})).await;
    }

    pub async fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({})).await["result"]["tools"].take()).unwrap()
    }

    pub async fn tool(&mut self, name: &str) -> Value {
        self.tools().await.into_iter().find(|tool| tool["name"] == name).unwrap()
    }
}

pub fn opening(revision: &str, capabilities: &Value) -> Value {
    json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}})
}

/// Reads a JSON body, or the data of server-sent events.
async fn read_messages(mut response: Response, sender: mpsc::UnboundedSender<Value>) {
    let mut unread = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await {
        unread.extend(chunk);
        while let Some(end) = unread.iter().position(|&byte| byte == b'\n') {
            let line: Vec<_> = unread.drain(..=end).collect();
            if let Some(data) = line.strip_prefix(b"data:").filter(|data| !data.trim_ascii().is_empty()) {
                let _ = sender.send(serde_json::from_slice(data).unwrap());
            }
        }
    }
    if let Ok(message) = serde_json::from_slice(&unread) {
        let _ = sender.send(message);
    }
}

/// The outcome's code in a result.
pub fn code(result: &Value) -> &str {
    match result["isError"].as_bool() {
        Some(true) => result["_meta"]["contract-runtime/code"].as_str().unwrap(),
        Some(false) => "ok",
        None => panic!("no finished call: {result}"),
    }
}

pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}
