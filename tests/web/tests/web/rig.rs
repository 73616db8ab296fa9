//! Sending a request to a service, and reading its answer whole.

use std::convert::Infallible;

use axum::{
    body::{Body, to_bytes},
    http::{HeaderMap, Request, Response, request::Builder},
};
use contract_runtime::Principal;
use serde_json::Value;
use tower_service::Service;

pub fn person(name: &str) -> Principal {
    Principal::new(name).in_tenant("acme")
}

/// A request to a loopback host, from someone whom the application has signed in unless the name is empty.
pub fn request(method: &str, path: &str, name: &str) -> Builder {
    let request = Request::builder().method(method).uri(path).header("host", "localhost:3000");
    if name.is_empty() { request } else { request.extension(person(name)) }
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), "application/json", "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "{words:?} is not in {}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(&self, words: &str) -> &Self {
        assert!(!self.text.contains(words), "{words:?} is in {}", self.text);
        self
    }
}

pub async fn send<S>(service: &S, request: Builder, body: impl Into<Body>) -> Answer
where
    S: Service<Request<Body>, Response = Response<contract_runtime::inbox::Body>, Error = Infallible> + Clone,
{
    let Ok(response) = service.clone().call(request.body(body.into()).unwrap()).await;
    let (head, body) = response.into_parts();
    let text = String::from_utf8(to_bytes(Body::new(body), usize::MAX).await.unwrap().into()).unwrap();
    Answer { status: head.status.as_u16(), headers: head.headers, text }
}
