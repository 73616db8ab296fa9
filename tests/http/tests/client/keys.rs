use std::{
    io,
    sync::{Arc, Mutex},
};

use contract_runtime::{Provider, http::HttpModel};

use crate::server::{ANSWER, Script, Server, ask};

const KEY: &str = "sk-test/0123456789abcdefghij";

const KEY_VARIABLES: [&str; 6] = [
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GOOGLE_API_KEY",
    "GEMINI_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
];

fn holds_key(text: &str) -> bool {
    ["sk-test/0", "0123456789", "abcdefghij"].iter().any(|piece| text.contains(piece))
}

#[tokio::test]
async fn the_environments_key_never_goes_to_a_base_url_from_code() {
    let server = Server::start([Script::json(404, "")]).await;
    for &provider in Provider::ALL {
        let environment = KEY_VARIABLES.into_iter().chain(["OPENAI_ORG_ID"]).map(|name| (name, KEY));
        ask(server.model(provider).environment(environment), false).await.0.unwrap_err();
        let headers = format!("{:?}", server.seen().pop().unwrap().headers);
        assert!(!holds_key(&headers) && !headers.contains("authorization"), "{headers}");
    }
}

#[tokio::test]
async fn the_environments_key_goes_to_the_environments_base_url() {
    let server = Server::start([Script::json(404, "")]).await;
    for (provider, url_variable, key_variable, header) in [
        (Provider::OpenAiChat, "OPENAI_BASE_URL", "OPENAI_API_KEY", "authorization"),
        (Provider::Anthropic, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "x-api-key"),
        (Provider::Anthropic, "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "authorization"),
        (Provider::Gemini, "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "x-goog-api-key"),
        (Provider::Bedrock, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_BEARER_TOKEN_BEDROCK", "authorization"),
    ] {
        let environment = [(url_variable, server.url.clone()), (key_variable, format!("{KEY}\r"))];
        let model = HttpModel::builder(provider, "m").environment(environment);
        // Checked before anything is sent.
        assert!(model.clone().build().unwrap().url().starts_with(&server.url));
        ask(model, false).await.0.unwrap_err();
        assert!(server.seen().pop().unwrap().headers[header].to_str().unwrap().ends_with(KEY));
    }
}

#[tokio::test]
async fn a_redirect_to_another_origin_is_not_followed() {
    let other = Server::start([Script::json(200, ANSWER)]).await;
    for status in [301, 302, 303, 307, 308] {
        let server = Server::start([Script::json(status, "").header("location", &other.url)]).await;
        let error = ask(server.model(Provider::Anthropic).api_key(KEY), false).await.0.unwrap_err();
        assert_eq!((error.status(), server.seen().len(), other.seen().len()), (Some(status), 1, 0));
        assert!(error.message().contains("base URL"), "{error}");
    }
}

#[tokio::test]
async fn a_redirect_within_the_origin_is_followed_a_few_times() {
    let moved = Script::json(307, "").header("location", "/moved");
    let server = Server::start([moved.clone(), Script::json(200, ANSWER), moved]).await;
    assert_eq!(ask(server.chat().api_key(KEY), false).await.1, "Hi");
    let seen = server.seen();
    assert_eq!((&*seen[1].uri, &seen[1].body), ("/moved", &seen[0].body));
    assert_eq!(ask(server.chat(), false).await.0.unwrap_err().status(), Some(307));
    assert_eq!(server.seen().len(), 2 + 4);
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_key_that_the_server_quotes_reaches_no_error_log_or_debug_output() {
    let log = Log::default();
    let writer = log.clone();
    // Global, since a scoped subscriber can miss a call site that another test's thread meets first.
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(move || writer.clone())
        .init();
    let escaped = KEY.replace('/', "\\/");
    for script in [
        Script::json(500, &format!(r#"{{"error":{{"code":"{KEY}","message":"Bad key {escaped}, é"}}}}"#)),
        Script::json(401, &format!("Bad key {}…{}", &KEY[..12], &KEY[18..])),
        Script::json(200, &format!(r#"{{"choices":[{{"message":{{"tool_calls":"{KEY}"}}}}]}}"#)),
        Script::events(&[&format!("data: {{\"error\":{{\"message\":\"{KEY}\"}}}}\n\n")]),
    ] {
        let server = Server::start([script]).await;
        let in_query = server.chat().base_url(format!("{}?api-key={KEY}", server.url));
        for model in [server.chat().api_key(KEY), server.chat().header("api-key", KEY), in_query] {
            let error = ask(model.clone(), false).await.0.unwrap_err();
            let shown = format!("{error} {error:?} {model:?} {:?}", model.clone().build().unwrap());
            assert!(shown.contains("[redacted]") && !holds_key(&shown), "{shown}");
        }
    }
    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert!(log.contains("retrying a model request") && !holds_key(&log), "{log}");
}
