//! Whole URLs, credentials for each attempt, and the quirks of a server.

use std::sync::{Arc, Mutex};

use contract_runtime::{
    Provider,
    provider::{self, ModelError, ModelErrorKind, StopReason},
};
use serde_json::Value;

use crate::server::{ANSWER, Script, Server, ask};

#[tokio::test]
async fn the_hook_sees_each_attempt_and_its_token_stays_out_of_errors() {
    let server = Server::start([Script::json(503, ""), Script::json(401, "Bad: secret-token-2")]).await;
    let url = format!("{}/model/a%3Ab/converse?v=1", server.url);
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&asked);
    let model = server.model(Provider::Bedrock).url(&url).api_key("old").credentials(move |request| {
        let mut asked = record.lock().unwrap();
        asked.push((request.url().to_owned(), serde_json::from_slice::<Value>(request.body()).unwrap()));
        std::future::ready(Ok(vec![("authorization".into(), format!("Bearer secret-token-{}", asked.len()))]))
    });
    assert_eq!(ask(model, false).await.0.unwrap_err().message(), "Bad: [redacted]");

    assert_eq!(server.seen().len(), 2);
    for (attempt, seen) in server.seen().into_iter().enumerate() {
        assert_eq!(seen.headers["authorization"], format!("Bearer secret-token-{}", attempt + 1));
        assert_eq!(asked.lock().unwrap()[attempt], (format!("{}{}", server.url, seen.uri), seen.body));
    }
}

#[tokio::test]
async fn nothing_is_sent_when_the_hook_fails() {
    let server = Server::start([Script::json(200, ANSWER)]).await;
    let model =
        server.chat().credentials(|_| async { Err(ModelError::new(ModelErrorKind::Authentication, "No")) });
    assert_eq!(
        (ask(model, false).await.0.unwrap_err().kind(), server.seen().len()),
        (ModelErrorKind::Authentication, 0)
    );
}

#[tokio::test]
async fn a_whole_url_gets_googles_method_for_a_stream_and_never_the_environments_key() {
    for (provider, given, asked) in [
        (Provider::Gemini, "/p/m:generateContent", "/p/m:streamGenerateContent?alt=sse"),
        (Provider::Anthropic, "/p/m:rawPredict", "/p/m:streamRawPredict"),
        (Provider::OpenAiChat, "/d/chat/completions?api-version=1", "/d/chat/completions?api-version=1"),
    ] {
        let server = Server::start([Script::json(400, "")]).await;
        let keys = ["GOOGLE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"].map(|name| (name, "from-env"));
        let model = contract_runtime::http::HttpModel::builder(provider, "m").environment(keys);
        assert!(ask(model.url(format!("{}{given}", server.url)), true).await.0.is_err());
        let seen = server.seen().remove(0);
        assert!(
            seen.uri == asked
                && seen.headers.values().all(|value| !value.to_str().unwrap().contains("from-env"))
        );
    }
}

#[tokio::test]
async fn a_servers_quirks_reach_its_key_and_its_replies() {
    let server = Server::start([Script::json(200, &ANSWER.replace("stop", ""))]).await;
    let quirks = provider::Quirks::AZURE.with(provider::Quirk::NoStopReason);
    let (reply, _) = ask(server.chat().quirks(quirks).api_key("key"), false).await;
    let headers = server.seen().remove(0).headers;
    assert_eq!(reply.unwrap().stop_reason(), StopReason::Done);
    assert!(headers["api-key"] == "key" && !headers.contains_key("authorization"));
}
