use contract_runtime::{
    Provider::{self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses},
    provider::{Conversation, ModelErrorKind, Request, ToolChoice, ToolResult},
};
use serde_json::{Value, json};

use crate::samples::{Sample, providers};

fn body(provider: Provider, request: &Request<'_>) -> Value {
    serde_json::from_str(&request.body(provider, "m").unwrap()).unwrap()
}

#[test]
fn every_setting_has_its_place() {
    let conversation = Conversation::new().with_system("S").with_user("U");
    let (tools, user) = (json!(["T"]), json!({"role": "user", "content": "U"}));
    let request = Request::new(&conversation).with_tools(&tools).with_max_tokens(9).with_stream(true);
    let expected = [
        (
            OpenAiChat,
            json!({"model": "m", "max_completion_tokens": 9, "stream": true, "stream_options": {"include_usage": true},
            "tools": tools, "messages": [{"role": "system", "content": "S"}, user]}),
        ),
        (
            OpenAiResponses,
            json!({"model": "m", "max_output_tokens": 9, "stream": true, "instructions": "S", "tools": tools, "input": [user]}),
        ),
        (
            Anthropic,
            json!({"model": "m", "max_tokens": 9, "stream": true, "system": "S", "tools": tools, "messages": [user]}),
        ),
        (
            Gemini,
            json!({"generationConfig": {"maxOutputTokens": 9}, "systemInstruction": {"parts": [{"text": "S"}]}, "tools": tools,
            "toolConfig": {"functionCallingConfig": {"mode": "VALIDATED"}}, "contents": [{"role": "user", "parts": [{"text": "U"}]}]}),
        ),
        (
            GeminiInteractions,
            json!({"model": "m", "generation_config": {"max_output_tokens": 9, "tool_choice": "validated"}, "stream": true,
            "system_instruction": "S", "tools": tools, "input": [{"type": "user_input", "content": [{"type": "text", "text": "U"}]}]}),
        ),
        (
            Bedrock,
            json!({"inferenceConfig": {"maxTokens": 9}, "system": [{"text": "S"}], "toolConfig": {"tools": tools},
            "messages": [{"role": "user", "content": [{"text": "U"}]}]}),
        ),
    ];
    for (provider, expected) in expected {
        assert_eq!(body(provider, &request), expected);
    }
}

#[test]
fn what_is_not_set_is_left_out() {
    let (conversation, no_tools) = (Conversation::new().with_system(" ").with_user("U"), json!([]));
    let request = Request::new(&conversation).with_tools(&no_tools).with_tool_choice(ToolChoice::Required);
    for provider in providers() {
        let text = request.body(provider, "m").unwrap();
        assert!(["null", "tool", "stream", "system", "{}"].iter().all(|word| !text.contains(word)), "{text}");
    }
    assert_eq!(body(Anthropic, &request)["max_tokens"], 8192);
}

#[test]
fn tool_choices_are_spelt_for_each_format() {
    let (conversation, tools) = (Conversation::new().with_user("U"), json!(["T"]));
    let expected = [
        (
            OpenAiChat,
            "/tool_choice",
            json!(["none", "required", {"type": "function", "function": {"name": "f"}}]),
        ),
        (OpenAiResponses, "/tool_choice", json!(["none", "required", {"type": "function", "name": "f"}])),
        (
            Anthropic,
            "/tool_choice",
            json!([{"type": "none"}, {"type": "any"}, {"type": "tool", "name": "f"}]),
        ),
        (
            Gemini,
            "/toolConfig/functionCallingConfig",
            json!([{"mode": "NONE"}, {"mode": "ANY"}, {"mode": "ANY", "allowedFunctionNames": ["f"]}]),
        ),
        (
            GeminiInteractions,
            "/generation_config/tool_choice",
            json!(["none", "any", {"allowed_tools": {"mode": "any", "tools": ["f"]}}]),
        ),
        (
            Bedrock,
            "/toolConfig",
            json!([null, {"tools": tools, "toolChoice": {"any": {}}}, {"tools": tools, "toolChoice": {"tool": {"name": "f"}}}]),
        ),
    ];
    for (provider, pointer, expected) in expected {
        let spelt = [ToolChoice::None, ToolChoice::Required, ToolChoice::Tool("f".into())].map(|choice| {
            body(provider, &Request::new(&conversation).with_tools(&tools).with_tool_choice(choice))
                .pointer(pointer)
                .cloned()
        });
        assert_eq!(json!(spelt), expected);
    }
}

#[test]
fn bedrock_keeps_its_tools_after_a_call_and_its_roles_alternate() {
    let (mut conversation, tools) = (Conversation::new().with_user("U"), json!(["T"]));
    conversation.push_reply(&Sample::new(Bedrock).call("a", "f", "{}").reply());
    conversation.push_user("Hurry");
    conversation.push_result(ToolResult::text("a", "x")).unwrap();
    let body =
        body(Bedrock, &Request::new(&conversation).with_tools(&tools).with_tool_choice(ToolChoice::None));
    assert_eq!(body["toolConfig"], json!({"tools": tools}));
    let result = json!({"toolResult": {"toolUseId": "a", "content": [{"text": "x"}]}});
    assert_eq!(body["messages"][2], json!({"role": "user", "content": [result, {"text": "Hurry"}]}));
}

#[test]
fn the_output_format_and_options_are_merged_in_order() {
    let (conversation, tools) = (Conversation::new().with_user("U"), json!(["T"]));
    let schema = json!({"enum": [null], "const": null});
    let format = json!({"generationConfig": {"responseJsonSchema": schema}});
    let first = json!({"generationConfig": {"seed": 1, "topK": 1}, "tools": ["search"], "toolConfig": null});
    let second = json!({"generationConfig": {"seed": 2}});
    let request =
        Request::new(&conversation).with_tools(&tools).with_max_tokens(9).with_output_format(&format);
    let body = body(Gemini, &request.with_options(&first).with_options(&second));
    assert_eq!(
        body["generationConfig"],
        json!({"maxOutputTokens": 9, "responseJsonSchema": schema, "seed": 2, "topK": 1})
    );
    assert_eq!((&body["tools"], body.get("toolConfig")), (&json!(["T", "search"]), None));
}

#[test]
fn options_cannot_replace_the_history() {
    let conversation = Conversation::new().with_user("U");
    for options in [json!({"messages": []}), json!("temperature=0")] {
        let error = Request::new(&conversation).with_options(&options).body(Anthropic, "m").unwrap_err();
        assert_eq!(error.kind(), ModelErrorKind::InvalidRequest);
    }
}
