use std::collections::HashSet;

use crate::provider::{
    error::ModelError,
    format::{
        draft::Draft,
        mend,
        reader::{Reader, content_text, labels, text_of},
    },
    json::Object,
    name::Provider,
    stop::StopReason,
    usage::Usage,
};

pub(in crate::provider::format) struct Anthropic;

impl Reader for Anthropic {
    fn landmark(&self) -> &'static str {
        "a `content` list"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.get("content").is_some_and(|content| content.get().starts_with('['))
    }

    fn is_event(&self, event: &Object) -> bool {
        let kind = event.label("type");
        kind.starts_with("message_") || kind.starts_with("content_block_")
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = body.has("usage").then(|| usage(&body.child("usage")));
        draft.explanation = body.child("stop_details").label("explanation");
        draft.set_stop(body.label("stop_reason"), |code| match code {
            "end_turn" | "stop_sequence" => StopReason::Done,
            "tool_use" => StopReason::Calls,
            "max_tokens" | "model_context_window_exceeded" => StopReason::Truncated,
            "refusal" => StopReason::Refused,
            "pause_turn" => StopReason::Paused,
            "schema_enforcement_failed" => StopReason::BadOutput,
            _ => StopReason::Unknown,
        });
        let mut blocks = without_abandoned(body.list("content")?);
        draft.text = text_of(&blocks, "text")?;
        for block in blocks.iter_mut().filter(|block| block.label("type") == "tool_use") {
            draft.add_flat_call(block, "id", "input")?;
        }
        draft.turn.push(Object::new().with("role", "assistant").with("content", &blocks));
        Ok(())
    }

    fn mend(&self, message: Object) -> Option<Object> {
        let Ok(mut blocks) = message.list("content") else { return Some(message) };
        blocks.retain(|block| block.label("type") != "text" || !block.label("text").trim().is_empty());
        for block in &mut blocks {
            if block.label("type") == "tool_use" {
                mend::call(Provider::Anthropic, block, "input");
            }
        }
        // A message of nothing but thinking is refused too.
        (!blocks.iter().all(is_thinking)).then(|| message.with("content", &blocks))
    }

    fn text_in(&self, message: &Object) -> Result<String, ModelError> {
        content_text(message.get("content"), "text")
    }

    fn reasoning_in(&self, message: &Object) -> String {
        labels(&message.children("content"), "thinking")
    }

    fn shows_vendor_tool(&self, message: &Object) -> bool {
        message.children("content").iter().any(|block| block.label("type").ends_with("_tool_result"))
    }

    fn is_bound_to_history(&self, message: &Object) -> bool {
        message.children("content").iter().any(is_thinking)
    }
}

fn is_thinking(block: &Object) -> bool {
    matches!(block.label("type").as_str(), "thinking" | "redacted_thinking")
}

/// A `fallback` block says that another model took over. The first one's thinking and open calls are void.
fn without_abandoned(mut blocks: Vec<Object>) -> Vec<Object> {
    let Some(fallback) = blocks.iter().rposition(|block| block.label("type") == "fallback") else {
        return blocks;
    };
    let answered: HashSet<_> = blocks.iter().map(|block| block.label("tool_use_id")).collect();
    let later = blocks.split_off(fallback);
    blocks.retain(|block| match block.label("type").as_str() {
        "tool_use" => false,
        kind if kind.ends_with("_tool_use") => answered.contains(&block.label("id")),
        _ => !is_thinking(block),
    });
    blocks.extend(later);
    blocks
}

/// A request that took several passes, to compact or to fall back, has all its tokens only in `iterations`.
fn usage(usage: &Object) -> Usage {
    let stated = usage_of_pass(usage);
    let summed =
        usage.children("iterations").iter().fold(Usage::default(), |sum, pass| sum + usage_of_pass(pass));
    if summed.total_tokens() > stated.total_tokens() {
        summed.with_reasoning_tokens(summed.reasoning_tokens().max(stated.reasoning_tokens()))
    } else {
        stated
    }
}

fn usage_of_pass(usage: &Object) -> Usage {
    Usage::new(usage.count("input_tokens"), usage.count("output_tokens"))
        .with_reasoning_tokens(usage.child("output_tokens_details").count("thinking_tokens"))
        .plus_cache(usage.count("cache_read_input_tokens"), usage.count("cache_creation_input_tokens"))
}
