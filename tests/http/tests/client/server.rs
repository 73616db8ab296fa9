//! A server that gives scripted responses and records what it was asked.

use std::{
    io,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Body,
    http::{HeaderMap, Uri},
    response::Response,
};
use contract_runtime::{
    Provider,
    http::{HttpModel, HttpModelBuilder, Retries},
    provider::{Conversation, Model, ModelError, Reply, Request},
};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::{net::TcpListener, task::JoinHandle};

pub const ANSWER: &str = r#"{"choices":[{"finish_reason":"stop","message":{"content":"Hi"}}]}"#;
pub const TEXT_EVENT: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n";
pub const CALL_EVENT: &str =
    "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"id\":\"a\",\"function\":{\"name\":\"f\"}}]}}]}\n\n";
pub const STOP_EVENT: &str = "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n";

/// What happens after the body.
#[derive(Clone, Copy)]
pub enum Then {
    End,
    Stall,
    Cut,
    Repeat,
    /// Not even the headers are sent.
    NeverBegin,
}

#[derive(Clone)]
pub struct Script {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
    then: Then,
}

impl Script {
    pub fn json(status: u16, body: &str) -> Self {
        Self {
            status,
            headers: vec![("content-type", "application/json".into())],
            body: body.into(),
            then: Then::End,
        }
    }

    pub fn events(events: &[&str]) -> Self {
        Self {
            headers: vec![("content-type", "text/event-stream".into())],
            ..Self::json(200, &events.concat())
        }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn then(self, then: Then) -> Self {
        Self { then, ..self }
    }

    async fn play(self) -> Response {
        let body = stream::iter([Ok(self.body.clone())]);
        let body = match self.then {
            Then::End => Body::from(self.body),
            Then::Stall => Body::from_stream(body.chain(stream::pending())),
            Then::Repeat => Body::from_stream(stream::repeat(self.body).map(io::Result::Ok)),
            Then::Cut => Body::from_stream(body.chain(stream::once(async {
                // Waiting lets the server flush the body first.
                tokio::time::sleep(Duration::from_millis(20)).await;
                Err(io::Error::other("cut"))
            }))),
            Then::NeverBegin => std::future::pending().await,
        };
        let response = Response::builder().status(self.status);
        self.headers
            .iter()
            .fold(response, |response, (name, value)| response.header(*name, value))
            .body(body)
            .unwrap()
    }
}

#[derive(Clone)]
pub struct Seen {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
    pub text: String,
    pub at: Instant,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
    task: JoinHandle<()>,
}

impl Server {
    /// Plays the scripts in turn, and the last one for ever.
    pub async fn start(scripts: impl Into<Vec<Script>>) -> Self {
        let (scripts, seen) = (scripts.into(), Arc::new(Mutex::new(Vec::new())));
        let record = Arc::clone(&seen);
        let app = Router::new().fallback(move |uri: Uri, headers: HeaderMap, text: String| {
            let mut seen = record.lock().unwrap();
            let script = scripts[seen.len().min(scripts.len() - 1)].clone();
            let body = serde_json::from_str(&text).unwrap_or_default();
            seen.push(Seen { uri: uri.to_string(), headers, body, text, at: Instant::now() });
            script.play()
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        Self { url, seen, task: tokio::spawn(async { axum::serve(listener, app).await.unwrap() }) }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn model(&self, provider: Provider) -> HttpModelBuilder {
        let retries = Retries::new(2).with_first_delay(Duration::from_millis(1));
        HttpModel::builder(provider, "m").base_url(&self.url).retries(retries)
    }

    pub fn chat(&self) -> HttpModelBuilder {
        self.model(Provider::OpenAiChat)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// The result, and the text that the listener heard.
pub async fn ask(model: HttpModelBuilder, stream: bool) -> (Result<Reply, ModelError>, String) {
    let model: Box<dyn Model> = Box::new(model.build().unwrap());
    let (conversation, mut heard) = (Conversation::new().with_user("Hello"), String::new());
    let result =
        model.send(Request::new(&conversation).with_stream(stream), &mut |text| heard.push_str(text)).await;
    (result, heard)
}
