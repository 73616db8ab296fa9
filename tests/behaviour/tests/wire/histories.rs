//! Reading, trimming, moving and storing a conversation, and its trust.

use std::collections::HashSet;

use contract_runtime::{
    Call, Image, Provider,
    provider::{Conversation, Message, Reply, Request, ToolResult, UserMessage},
};
use serde_json::{Value, json};

use crate::{
    hostile,
    samples::{SIGNATURE, Sample, TEXT, providers},
};

const VERSION_2: &str = include_str!("golden/conversation-2.json");

/// The calls and results of a request, found by their shapes alone.
#[derive(Default)]
struct Found {
    open: Vec<String>,
    ids: Vec<String>,
}

impl Found {
    fn walk(&mut self, provider: Provider, value: &Value) {
        let text = |keys: &[&str]| keys.iter().find_map(|key| value[key].as_str());
        let function = value.get("function").unwrap_or(value);
        if let Some(arguments) = ["arguments", "input", "args"].iter().find_map(|key| function.get(key)) {
            let name = function["name"].as_str().unwrap();
            let is_google = matches!(provider, Provider::Gemini | Provider::GeminiInteractions);
            let (marks, longest) = if is_google { ("_-.", 128) } else { ("_-", 64) };
            assert!((1..=longest).contains(&name.len()), "{name}");
            assert!(name.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it)), "{name}");
            let is_openai = matches!(provider, Provider::OpenAiChat | Provider::OpenAiResponses);
            let parsed = if is_openai {
                serde_json::from_str(arguments.as_str().unwrap()).unwrap()
            } else {
                arguments.clone()
            };
            assert!(parsed.is_object());
            let id = text(&["call_id", "toolUseId", "id"]).unwrap();
            self.open.push(id.into());
            self.ids.push(id.into());
        } else if let Some(id) = text(&["tool_call_id", "call_id", "tool_use_id", "toolUseId"])
            .or(value.get("response").and_then(|_| value["id"].as_str()))
        {
            assert_eq!(self.open.remove(0), id);
        } else if let Some(text) = value["text"].as_str() {
            assert!(self.open.is_empty(), "text comes between a call and its result");
            assert!(!text.trim().is_empty() || !matches!(provider, Provider::Anthropic | Provider::Bedrock));
        } else if let Some(fields) = value.as_object() {
            fields.values().for_each(|field| self.walk(provider, field));
        } else if let Some(items) = value.as_array() {
            for item in items {
                self.walk(provider, item);
            }
        }
    }
}

#[test]
fn every_request_of_a_hostile_history_is_well_formed_and_each_call_has_one_result() {
    let mut calls = 0;
    for seed in 0..hostile::SEEDS {
        let mut was_trusted = true;
        for (provider, conversation, body) in hostile::requests(seed) {
            let history = ["messages", "input", "contents"].iter().find_map(|key| body.get(key)).unwrap();
            let mut found = Found::default();
            found.walk(provider, history);
            assert_eq!(
                (found.open.len(), found.ids.len()),
                (0, conversation.answered_calls().count()),
                "{body}"
            );
            if matches!(provider, Provider::Anthropic | Provider::Bedrock) {
                assert_eq!(found.ids.iter().collect::<HashSet<_>>().len(), found.ids.len(), "{body}");
            }
            assert!(matches!(conversation.messages().next(), Some(Message::User { .. })));
            assert!(!conversation.is_trusted() || (was_trusted && found.ids.is_empty()));
            assert_eq!(serde_json::from_value::<Conversation>(json!(conversation)).unwrap(), conversation);
            (was_trusted, calls) = (conversation.is_trusted(), calls + found.ids.len());
        }
    }
    assert!(calls > 2000, "only {calls} calls");
}

fn outline(conversation: &Conversation) -> Vec<String> {
    let line = |message| match message {
        Message::User { text, attachments, .. } => format!("{text}{}", "+".repeat(attachments.len())),
        Message::Assistant { text, calls, results, .. } => {
            format!("{text} {}/{}", results.len(), calls.len())
        }
        _ => "note".into(),
    };
    conversation.messages().map(line).collect()
}

fn with_turns(provider: Provider, turns: usize) -> Conversation {
    let mut conversation = Conversation::new().with_user("Old").with_user("Task");
    for turn in 0..turns {
        let id = format!("c{turn}");
        conversation.push_reply(&Sample::new(provider).call(&*id, "search", "{}").reply());
        conversation.push_result(ToolResult::text(id, "x".repeat(300))).unwrap();
    }
    conversation
}

#[test]
fn it_reads_the_same_in_every_format_and_moves_without_its_opaque_parts() {
    for from in providers() {
        let mut conversation = with_turns(from, 1);
        let expected = ["Old".into(), "Task".into(), format!("{TEXT} 1/1")];
        assert_eq!(outline(&conversation), expected);
        conversation.make_portable();
        assert_eq!((outline(&conversation), conversation.provider()), (expected.into(), None));
        for to in providers() {
            let body = Request::new(&conversation).body(to, "m").unwrap();
            assert!(body.contains(TEXT) && !body.contains(SIGNATURE) && !body.contains("Hmm."), "{body}");
        }
    }
}

#[test]
fn a_trim_keeps_the_task_and_the_newest_turns_that_fit_and_drops_only_claudes_thinking() {
    for provider in providers() {
        let mut conversation = with_turns(provider, 10);
        let whole = conversation.estimated_tokens();
        assert_eq!((conversation.trim_to(whole), conversation.trim_to(whole * 35 / 100)), (0, 8));
        assert!(conversation.estimated_tokens() <= whole * 35 / 100);
        assert_eq!(outline(&conversation)[0], "Task");
        assert!(conversation.answered_calls().map(|(call, _)| call.id()).eq(["c7", "c8", "c9"]));
        let body = Request::new(&conversation).body(provider, "m").unwrap();
        assert_eq!(body.contains(SIGNATURE), !matches!(provider, Provider::Anthropic | Provider::Bedrock));
    }
}

#[test]
fn attachments_have_their_places() {
    let message =
        UserMessage::new("See").with_image(Image::new("image/png", b"img")).with_pdf("a.pdf", b"pdf");
    let conversation = Conversation::from(message);
    assert_eq!(outline(&conversation), ["See++"]);
    for provider in providers() {
        let body = Request::new(&conversation).body(provider, "m").unwrap();
        assert!(["aW1n", "cGRm", "See"].map(|part| body.find(part).unwrap()).is_sorted(), "{body}");
    }
}

#[test]
fn trust_is_lost_for_good_and_names_the_first_tool() {
    let stored =
        |conversation: &Conversation| serde_json::from_value::<Conversation>(json!(conversation)).unwrap();
    let mut conversation = Conversation::new().with_user("U");
    conversation
        .push_reply(&Reply::from_calls(["status", "mail", "web"].map(|name| Call::new(name, name, "{}"))));
    conversation.push_result(ToolResult::text("status", "x").trusted()).unwrap();
    assert!(stored(&conversation).is_trusted());
    for id in ["web", "mail"] {
        conversation.push_result(ToolResult::error(id, "x")).unwrap();
    }
    conversation.push_user("Next");
    conversation.keep_last(1);
    conversation.make_portable();
    let conversation = stored(&conversation);
    assert_eq!((outline(&conversation), conversation.untrusted_from()), (vec!["Next".into()], Some("web")));
    assert!(!stored(&UserMessage::new("Fwd: hello").untrusted().into()).is_trusted());
}

#[test]
fn version_1_is_untrusted_if_it_holds_a_result_and_is_mended_as_it_opens() {
    let first: Conversation = serde_json::from_str(include_str!("golden/conversation-1.json")).unwrap();
    assert_eq!((first.is_trusted(), first.untrusted_from()), (false, Some("chart")));

    let call =
        json!({"id": "a", "type": "function", "function": {"name": "f", "arguments": "{\"title\": \"Em"}});
    let turn = json!({"provider": "openai-chat", "local_ids": [], "continuation": null, "results": [],
        "messages": [json!({"role": "assistant", "tool_calls": [call]}).to_string()],
        "calls": [{"id": "a", "name": "f", "arguments": call["function"]["arguments"]}]});
    let stored = json!({"version": 1, "system": null, "entries": [{"user": "U"}, {"turn": turn}]});
    let mut broken: Conversation = serde_json::from_value(stored).unwrap();
    assert!(broken.is_trusted());
    broken.push_result(ToolResult::error("a", "Not run")).unwrap();
    assert!(!Request::new(&broken).body(Provider::OpenAiChat, "m").unwrap().contains("title"));
}

#[test]
fn version_2_opens_and_is_written_back_unchanged() {
    let conversation: Conversation = serde_json::from_str(VERSION_2).unwrap();
    assert_eq!(json!(conversation), serde_json::from_str::<Value>(VERSION_2).unwrap());
    assert_eq!(outline(&conversation), ["It came broken.++", "Let me see. 1/1", "note", "It waits. 0/0"]);
    assert_eq!((conversation.is_trusted(), conversation.untrusted_from()), (false, None));
    let newer =
        serde_json::from_str::<Conversation>(&VERSION_2.replace(r#""version": 2"#, r#""version": 3"#));
    assert!(newer.unwrap_err().to_string().contains("version 3"));
}
