//! These clients are only built. None sends anything.

use contract_runtime::{
    Provider::{self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses},
    http::{HttpModel, HttpModelBuilder},
};

fn builder(provider: Provider) -> HttpModelBuilder {
    HttpModel::builder(provider, "m")
        .environment([("OPENAI_API_KEY", " "), ("AWS_DEFAULT_REGION", "eu-west-1")])
}

#[test]
fn the_default_is_the_vendors_address() {
    for (provider, url) in [
        (OpenAiChat, "https://api.openai.com/v1/chat/completions"),
        (OpenAiResponses, "https://api.openai.com/v1/responses"),
        (Anthropic, "https://api.anthropic.com/v1/messages"),
        (Gemini, "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"),
        (GeminiInteractions, "https://generativelanguage.googleapis.com/v1beta/interactions"),
        (Bedrock, "https://bedrock-runtime.eu-west-1.amazonaws.com/model/m/converse"),
    ] {
        assert_eq!(builder(provider).api_key("k").build().unwrap().url(), url);
    }
}

#[test]
fn a_base_url_works_with_or_without_its_version() {
    for (provider, base, path) in [
        (OpenAiChat, "/", "/v1/chat/completions"),
        (OpenAiChat, "/v1/", "/v1/chat/completions"),
        (OpenAiChat, "/v1beta/openai?key=secret", "/v1beta/openai/chat/completions"),
        (Anthropic, "/v1", "/v1/messages"),
        (Anthropic, "/gateway", "/gateway/v1/messages"),
        (Gemini, "/v1alpha", "/v1alpha/models/m:generateContent"),
    ] {
        let model = builder(provider).base_url(format!("http://127.0.0.1:1{base}")).build().unwrap();
        assert_eq!(model.url(), format!("http://127.0.0.1:1{path}"));
    }
}

#[test]
fn a_mistake_is_named_without_quoting_a_secret() {
    let local = || builder(OpenAiChat).base_url("http://127.0.0.1:1");
    for (builder, cause) in [
        (builder(OpenAiChat), "set OPENAI_API_KEY"),
        (builder(Gemini).api_key(""), "GOOGLE_API_KEY or GEMINI_API_KEY"),
        (builder(Bedrock).api_key("k").environment([("A", "B")]), "AWS_REGION"),
        (builder(Bedrock).api_key("k").region("x.invalid/"), "region must look like"),
        (local().base_url("localhost:8080?secret"), "http://"),
        (local().base_url("127.0.0.1:8080?secret"), "http://"),
        (local().base_url("http://me:secret@127.0.0.1"), "password"),
        (local().api_key("secret\nsecret"), "`authorization` header"),
        (local().header("api-key: secret", ""), "header's name"),
        (local().options(serde_json::json!([])), "JSON object"),
        (HttpModel::builder(Bedrock, "..").base_url("http://127.0.0.1:1"), "not a model's name"),
    ] {
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
}
