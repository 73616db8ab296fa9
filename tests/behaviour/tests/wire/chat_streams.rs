//! The ways in which compatible servers cut calls into chunks.

use contract_runtime::{
    Provider,
    provider::{Reply, StopReason},
};
use serde_json::{Value, json};

use crate::samples::{frame, turn_text};

fn parse(choices: impl IntoIterator<Item = Value>) -> Reply {
    let chunks = choices.into_iter().map(|choice| json!({"choices": [choice]}));
    Provider::OpenAiChat.parse_stream(&frame(Provider::OpenAiChat, chunks)).unwrap()
}

fn fragment(index: Option<u8>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    let function = json!({"name": name, "arguments": arguments.into()});
    json!({"delta": {"tool_calls": [{"index": index, "id": id, "function": function}]}})
}

fn finish(reason: &str) -> Value {
    json!({"finish_reason": reason})
}

/// Each call as `id name arguments`, with `*` for a replaced id.
fn join(fragments: &[(Option<u8>, &str, &str, &str)]) -> Vec<String> {
    let choices = fragments.iter().map(|&(index, id, name, arguments)| fragment(index, id, name, arguments));
    let reply = parse(choices.chain([finish("tool_calls")]));
    let calls = reply.calls().iter().map(|call| {
        let id = if call.id().starts_with("call_") { "*" } else { call.id() };
        format!("{id} {} {}", call.name(), call.arguments())
    });
    calls.collect()
}

#[test]
fn with_no_useful_index_a_new_id_starts_a_call_and_empty_fields_overwrite_nothing() {
    for i in [Some(0), None] {
        let calls = join(&[
            (i, "a", "f", "{"),
            (i, "", "", "}"),
            (i, "b", "g", ""),
            (i, "", "", "{"),
            (i, "b", "", "}"),
        ]);
        assert_eq!(calls, ["a f {}", "b g {}"]);
    }
}

#[test]
fn interleaved_calls_are_joined_by_index_or_by_id() {
    let (i, j) = (Some(0), Some(1));
    let expected = [r#"a f {"x":1}"#, r#"b f {"y":2}"#];
    assert_eq!(
        join(&[(i, "a", "f", r#"{"x":"#), (j, "b", "f", r#"{"y":"#), (i, "", "", "1}"), (j, "", "", "2}")]),
        expected
    );
    assert_eq!(
        join(&[(i, "a", "f", r#"{"x":"#), (i, "b", "f", r#"{"y":"#), (i, "a", "", "1}"), (i, "b", "", "2}")]),
        expected
    );
}

#[test]
fn a_header_on_every_chunk_is_one_call() {
    let i = Some(0);
    let calls = join(&[(i, "a", "f", r#"{"x":"}"#), (i, "a", "f", r#"{\""}"#), (i, "a", "f", "")]);
    assert_eq!(calls, [r#"a f {"x":"}{\""}"#]);
}

#[test]
fn calls_with_the_same_index_and_bad_ids_stay_apart() {
    let i = Some(0);
    let calls = join(&[
        (i, "", "f", "{}"),
        (i, "", "f", "{ }"),
        (i, "r", "f", "{}"),
        (i, "r", "f", ""),
        (i, "", "", "{ }"),
        (i, "", "g", "{}"),
    ]);
    assert_eq!(calls, ["* f {}", "* f { }", "r f {}", "* f { }", "* g {}"]);
}

#[test]
fn calls_without_arguments_or_ids_stay_apart() {
    assert_eq!(join(&[(None, "", "list", ""), (None, "", "_all", "")]), ["* list {}", "* _all {}"]);
}

#[test]
fn an_id_may_come_late_and_an_index_may_count_chunks() {
    assert_eq!(join(&[(Some(0), "", "f", ""), (Some(0), "a", "", "{"), (Some(1), "", "", "}")]), ["a f {}"]);
}

#[test]
fn a_name_may_come_in_pieces() {
    let i = Some(0);
    assert_eq!(join(&[(i, "a", "get_", ""), (i, "", "order", ""), (i, "", "", "{}")]), ["a get_order {}"]);
}

#[test]
fn arguments_may_come_as_an_object() {
    let reply = parse([fragment(None, "a", "f", json!({"x": 1})), finish("stop")]);
    assert_eq!(reply.calls()[0].arguments(), r#"{"x":1}"#);
}

#[test]
fn a_finish_covers_only_what_came_before_it_and_cannot_hide_truncation() {
    let call = |id| fragment(None, id, "f", "");
    assert_eq!(parse([call("a"), finish("tool_calls"), call("b")]).stop_reason(), StopReason::EndedEarly);
    assert_eq!(parse([call("a"), finish("length"), finish("stop")]).stop_reason(), StopReason::Truncated);
    let done_without_finish =
        frame(Provider::OpenAiChat, [json!({"choices": [call("a")]})]) + "data: [DONE]\n\n";
    assert_eq!(
        Provider::OpenAiChat.parse_stream(&done_without_finish).unwrap().stop_reason(),
        StopReason::EndedEarly
    );
}

#[test]
fn reasoning_goes_back_but_is_not_text_and_other_choices_are_ignored() {
    let reply = parse([
        json!({"delta": {"reasoning_content": "Hm"}}),
        json!({"delta": {"reasoning_content": "m.", "content": [{"type": "text", "text": "Hi"}]}}),
        json!({"index": 1, "delta": {"content": "Other"}, "finish_reason": "length"}),
        finish("stop"),
    ]);
    assert_eq!(turn_text(&reply), r#"[{"role":"assistant","content":"Hi","reasoning_content":"Hmm."}]"#);
}
