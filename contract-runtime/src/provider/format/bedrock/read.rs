use crate::provider::{
    error::ModelError,
    format::{draft::Draft, mend, reader::Reader},
    json::Object,
    name::Provider,
    stop::StopReason,
    usage::Usage,
};

pub(in crate::provider::format) struct Bedrock;

impl Reader for Bedrock {
    fn landmark(&self) -> &'static str {
        "`output.message`"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.has("stopReason") || body.child("output").has("message")
    }

    fn is_event(&self, event: &Object) -> bool {
        ["messageStart", "contentBlockStart", "contentBlockDelta", "messageStop"]
            .iter()
            .any(|key| event.has(key))
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        draft.usage = body.has("usage").then(|| usage(&body.child("usage")));
        draft.set_stop(body.label("stopReason"), |code| match code {
            "end_turn" | "stop_sequence" => StopReason::Done,
            "tool_use" => StopReason::Calls,
            "max_tokens" | "model_context_window_exceeded" => StopReason::Truncated,
            "guardrail_intervened" | "content_filtered" => StopReason::Filtered,
            "malformed_tool_use" | "malformed_model_output" => StopReason::BadOutput,
            _ => StopReason::Unknown,
        });
        let message: Object = body.read::<Object>("output")?.read("message")?;
        let mut blocks = message.list("content")?;
        draft.text = self.text_in(&message)?;
        for block in &mut blocks {
            if is_call(block) {
                let mut call = block.read("toolUse")?;
                draft.add_flat_call(&mut call, "toolUseId", "input")?;
                block.set("toolUse", &call);
            }
        }
        draft.turn.push(message.with("role", "assistant").with("content", &blocks));
        Ok(())
    }

    fn mend(&self, message: Object) -> Option<Object> {
        let mut blocks = message.children("content");
        let count = blocks.len();
        blocks
            .retain(|block| block.keys().any(|key| key != "text") || !block.label("text").trim().is_empty());
        for block in &mut blocks {
            if is_call(block) {
                mend::call_in(Provider::Bedrock, block, "toolUse", "input");
            }
        }
        let is_void = blocks.is_empty() || (blocks.len() < count && blocks.iter().all(is_reasoning));
        (!is_void).then(|| message.with("content", &blocks))
    }

    fn text_in(&self, message: &Object) -> Result<String, ModelError> {
        let mut text = String::new();
        for block in message.list("content")? {
            text += &block.read::<String>("text")?;
            for cited in block.child("citationsContent").list("content")? {
                text += &cited.read::<String>("text")?;
            }
        }
        Ok(text)
    }

    fn reasoning_in(&self, message: &Object) -> String {
        let reasoning = |block: &Object| block.child("reasoningContent").child("reasoningText").label("text");
        message.children("content").iter().map(reasoning).collect()
    }

    fn shows_vendor_tool(&self, message: &Object) -> bool {
        message
            .children("content")
            .iter()
            .any(|block| block.has("toolResult") || block.has("citationsContent"))
    }

    fn is_bound_to_history(&self, message: &Object) -> bool {
        message.children("content").iter().any(is_reasoning)
    }
}

/// Claude refuses a message of nothing but such blocks.
pub(super) fn is_reasoning(block: &Object) -> bool {
    block.has("reasoningContent")
}

/// Bedrock runs its own tools itself.
pub(super) fn is_call(block: &Object) -> bool {
    block.has("toolUse") && block.child("toolUse").label("type") != "server_tool_use"
}

fn usage(usage: &Object) -> Usage {
    Usage::new(usage.count("inputTokens"), usage.count("outputTokens"))
        .plus_cache(usage.count("cacheReadInputTokens"), usage.count("cacheWriteInputTokens"))
        .at_least(usage.count("totalTokens"))
}
