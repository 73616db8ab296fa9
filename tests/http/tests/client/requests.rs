use contract_runtime::{
    Provider::{Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses},
    http::HttpModel,
    provider::{Conversation, Model, Request, StopReason},
};
use serde_json::json;

use crate::server::{ANSWER, STOP_EVENT, Script, Server, TEXT_EVENT, Then, ask};

const GEMINI: &str = r#"{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"Hi"}]}}]}"#;
const BEDROCK: &str = r#"{"stopReason":"end_turn","output":{"message":{"content":[{"text":"Hi"}]}}}"#;

#[tokio::test]
async fn each_provider_is_asked_at_its_path_with_its_key_header() {
    let responses = r#"{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"Hi"}]}]}"#;
    let anthropic = r#"{"stop_reason":"end_turn","content":[{"type":"text","text":"Hi"}]}"#;
    let interactions =
        r#"{"status":"completed","steps":[{"type":"model_output","content":[{"type":"text","text":"Hi"}]}]}"#;
    let (bearer, google) = (("authorization", "Bearer k"), ("x-goog-api-key", "k"));
    for (provider, body, path, (header, key)) in [
        (OpenAiChat, ANSWER, "/v1/chat/completions", bearer),
        (OpenAiResponses, responses, "/v1/responses", bearer),
        (Anthropic, anthropic, "/v1/messages", ("x-api-key", "k")),
        (Gemini, GEMINI, "/v1beta/models/m:generateContent", google),
        (GeminiInteractions, interactions, "/v1beta/interactions", google),
        (Bedrock, BEDROCK, "/model/m/converse", bearer),
    ] {
        let server = Server::start([Script::json(200, body)]).await;
        let (reply, heard) = ask(server.model(provider).api_key("k\r\n"), false).await;
        assert_eq!((reply.unwrap().stop_reason(), &*heard), (StopReason::Done, "Hi"));
        let seen = server.seen().remove(0);
        assert_eq!((&*seen.uri, seen.headers[header].to_str().unwrap()), (path, key));
        assert_eq!(seen.headers["content-type"], "application/json");
        assert_eq!(seen.headers.contains_key("anthropic-version"), provider == Anthropic);
        assert!(seen.body.to_string().contains("Hello"));
    }
}

#[tokio::test]
async fn gemini_streams_from_another_url_and_bedrock_not_at_all() {
    let server =
        Server::start([Script::events(&["data: ", GEMINI, "\r\n\r\n"]), Script::json(200, BEDROCK)]).await;
    assert_eq!(ask(server.model(Gemini).base_url(format!("{}?a=b", server.url)), true).await.1, "Hi");
    assert_eq!(ask(server.model(Bedrock), true).await.1, "Hi");
    let uris: Vec<_> = server.seen().into_iter().map(|seen| seen.uri).collect();
    assert_eq!(uris, ["/v1beta/models/m:streamGenerateContent?a=b&alt=sse", "/model/m/converse"]);
}

#[tokio::test]
async fn text_is_heard_while_the_response_is_open() {
    let server = Server::start([Script::events(&[TEXT_EVENT]).then(Then::Stall)]).await;
    let (model, conversation) = (server.chat().build().unwrap(), Conversation::new().with_user("Hello"));
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    let mut on_text = |text: &str| sender.send(text.to_owned()).unwrap();
    tokio::select! {
        result = model.send(Request::new(&conversation).with_stream(true), &mut on_text) => panic!("{result:?}"),
        heard = receiver.recv() => assert_eq!(heard.unwrap(), "Hi"),
    }
}

#[tokio::test]
async fn the_last_event_ends_the_wait() {
    let server =
        Server::start([Script::events(&[TEXT_EVENT, STOP_EVENT, "data: [DONE]\n\n"]).then(Then::Repeat)])
            .await;
    let (reply, heard) = ask(server.chat(), true).await;
    assert_eq!((reply.unwrap().stop_reason(), &*heard), (StopReason::Done, "Hi"));
}

#[tokio::test]
async fn a_server_may_ignore_the_stream_flag() {
    let server = Server::start([Script::json(200, ANSWER), Script::events(&[TEXT_EVENT, STOP_EVENT])]).await;
    for stream in [true, false] {
        assert_eq!(ask(server.chat(), stream).await.0.unwrap().text(), "Hi");
    }
}

#[tokio::test]
async fn options_and_headers_pass_through_and_a_requests_own_options_win() {
    let server = Server::start([Script::json(200, ANSWER)]).await;
    let model = server.chat().options(json!({"seed": 1, "top_p": 1})).header("X-Trace", "t").build().unwrap();
    let (conversation, options) = (Conversation::new().with_user("Hello"), json!({"seed": 2}));
    model.send(Request::new(&conversation).with_options(&options), &mut |_| {}).await.unwrap();
    let seen = server.seen().remove(0);
    assert_eq!((&seen.body["seed"], &seen.body["top_p"]), (&json!(2), &json!(1)));
    assert_eq!(seen.headers["x-trace"], "t");
}

#[tokio::test]
async fn a_models_name_stays_one_path_segment() {
    let server = Server::start([Script::json(404, "")]).await;
    for (provider, name, uri) in [
        (Gemini, "models/g", "/v1beta/models/g:generateContent"),
        (Gemini, "../a?b#c %2f\\", "/v1beta/models/..%2Fa%3Fb%23c%20%252f%5C:generateContent"),
        (Bedrock, "arn:aws:bedrock:r:1:profile/a.b:0", "/model/arn:aws:bedrock:r:1:profile%2Fa.b:0/converse"),
    ] {
        ask(HttpModel::builder(provider, name).base_url(&server.url), false).await.0.unwrap_err();
        assert_eq!(server.seen().pop().unwrap().uri, uri);
    }
}
