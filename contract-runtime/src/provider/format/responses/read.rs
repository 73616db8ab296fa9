use std::collections::HashSet;

use crate::provider::{
    error::ModelError,
    format::{
        draft::{Draft, PROGRAMMATIC_CALLS},
        mend,
        reader::{Reader, content_text, labels, openai_usage, text_of},
    },
    json::Object,
    name::Provider,
    stop::StopReason,
};

/// Items that the client must answer, unless the server has. The response is `completed` all the same.
const WAITING_ITEMS: &[&str] = &[
    "custom_tool_call",
    "mcp_approval_request",
    "computer_call",
    "shell_call",
    "local_shell_call",
    "apply_patch_call",
];

pub(in crate::provider::format) struct Responses;

impl Reader for Responses {
    fn landmark(&self) -> &'static str {
        "an `output` list"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.get("output").is_some_and(|output| output.get().starts_with('['))
            || body.label("object") == "response"
    }

    fn is_event(&self, event: &Object) -> bool {
        event.label("type").starts_with("response.")
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = openai_usage(body, "input_tokens", "output_tokens");
        read_status(body, draft)?;
        let items = body.list("output")?;
        draft.unsupported = waiting_item(&items).map(|kind| format!("an item of the type `{kind}`"));
        // Remarks on the way would spoil a typed answer.
        let has_answer = items.iter().any(|item| item.label("phase") == "final_answer");
        for mut item in items {
            match item.label("type").as_str() {
                "function_call" => read_call(&mut item, draft)?,
                "message" => {
                    let parts = item.list("content")?;
                    if !has_answer || item.label("phase") != "commentary" {
                        draft.text += &text_of(&parts, "output_text")?;
                    }
                    for refusal in parts.iter().filter(|part| part.label("type") == "refusal") {
                        draft.explanation += &refusal.label("refusal");
                        draft.doubt(StopReason::Refused);
                    }
                }
                _ => {}
            }
            draft.turn.push(item);
        }
        // Reasoning is refused without the item that it led to.
        while draft.turn.pop_if(|item| item.label("type") == "reasoning").is_some() {}
        Ok(())
    }

    fn mend(&self, mut item: Object) -> Option<Object> {
        if item.label("type") == "function_call" {
            mend::call(Provider::OpenAiResponses, &mut item, "arguments");
        }
        Some(item)
    }

    fn text_in(&self, item: &Object) -> Result<String, ModelError> {
        match item.label("type").as_str() {
            "message" | "" => content_text(item.get("content"), "output_text"),
            _ => Ok(String::new()),
        }
    }

    fn reasoning_in(&self, item: &Object) -> String {
        if item.label("type") != "reasoning" {
            return String::new();
        }
        labels(&item.children("summary"), "text") + &labels(&item.children("content"), "text")
    }

    fn shows_vendor_tool(&self, item: &Object) -> bool {
        !matches!(item.label("type").as_str(), "" | "message" | "reasoning" | "function_call" | "compaction")
    }
}

fn read_call(item: &mut Object, draft: &mut Draft) -> Result<(), ModelError> {
    if matches!(item.label("status").as_str(), "incomplete" | "in_progress") {
        if item.child("caller").label("type") == "program" {
            draft.unsupported = Some(PROGRAMMATIC_CALLS.into());
        }
        draft.doubt(StopReason::Truncated);
    }
    // Ours are in no namespace, but tool search gives a function one of its own name.
    let namespace = item.label("namespace");
    if !namespace.is_empty() && namespace != item.label("name") {
        draft.unsupported = Some("a call to a tool in a `namespace`".into());
    }
    draft.add_flat_call(item, "call_id", "arguments")
}

/// The type of an item that waits for an answer which we cannot give.
fn waiting_item(items: &[Object]) -> Option<String> {
    let outputs = items.iter().filter(|item| item.label("type").ends_with("_output"));
    let answered: HashSet<_> =
        outputs.map(|item| item.label("call_id")).filter(|id| !id.is_empty()).collect();
    let ends_in_message = items.last().is_some_and(|item| item.label("type") == "message");
    for (position, item) in items.iter().enumerate() {
        let kind = item.label("type");
        let waits = match kind.as_str() {
            "function_call" => false,
            // xAI reports its own searches so.
            "custom_tool_call" if ends_in_message && item.label("name").starts_with("x_") => false,
            kind if WAITING_ITEMS.contains(&kind) => true,
            // A kind that is not known here shows that it waits by ending the response.
            _ => item.label("execution") == "client" || (position + 1 == items.len() && item.has("call_id")),
        };
        if waits && !answered.contains(&item.label("call_id")) {
            return Some(kind);
        }
    }
    None
}

fn read_status(body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
    let status = body.label("status");
    if status == "failed" || body.has("error") {
        let error = body.child("error");
        let code = error.label("code");
        if !code.ends_with("_policy") && !code.ends_with("_policy_violation") {
            return Err(ModelError::described_by(Provider::OpenAiResponses, &error));
        }
        draft.explanation = error.label("message");
        draft.set_stop(code, |_| StopReason::Filtered);
        return Ok(());
    }
    let reason = body.child("incomplete_details").label("reason");
    if reason.is_empty() {
        draft.set_stop(status, |status| match status {
            "completed" => StopReason::Done,
            "incomplete" => StopReason::Truncated,
            "queued" | "in_progress" => StopReason::Paused,
            _ => StopReason::Unknown,
        });
    } else {
        draft.set_stop(reason, |reason| match reason {
            "max_output_tokens" | "max_messages" | "reasoning_deadline_exceeded" => StopReason::Truncated,
            "content_filter" => StopReason::Filtered,
            "steered" => StopReason::Paused,
            _ => StopReason::Unknown,
        });
    }
    Ok(())
}
