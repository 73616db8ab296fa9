use crate::provider::{
    error::ModelError,
    format::{
        draft::Draft,
        mend,
        reader::{Reader, labels, text_of},
    },
    json::Object,
    name::Provider,
    stop::StopReason,
    usage::Usage,
};

pub(in crate::provider::format) struct Interactions;

impl Reader for Interactions {
    fn landmark(&self) -> &'static str {
        "a `steps` list"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.has("steps")
            || body.label("object") == "interaction"
            || (body.has("status") && body.has("errors"))
    }

    fn is_event(&self, event: &Object) -> bool {
        let kind = event.label("event_type");
        kind.starts_with("interaction.") || kind.starts_with("step.")
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        if body.label("status") == "failed" {
            let error = body.list("errors")?.into_iter().next().unwrap_or_else(|| body.child("error"));
            return Err(ModelError::described_by(Provider::GeminiInteractions, &error));
        }
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = body.has("usage").then(|| usage(&body.child("usage")));
        draft.continuation = body.label("continuation_token");
        draft.set_stop(body.label("status"), |code| match code {
            "completed" => StopReason::Done,
            "requires_action" => StopReason::Calls,
            "incomplete" | "budget_exceeded" => StopReason::Truncated,
            "requires_continuation" | "in_progress" | "queued" => StopReason::Paused,
            _ => StopReason::Unknown,
        });
        let steps = body.list("steps")?;
        // A stored interaction lists its input too, with calls that were answered long ago.
        let is_input =
            |step: &Object| matches!(&*step.label("type"), "user_input" | "system_input" | "function_result");
        let input_steps = steps.iter().rposition(is_input).map_or(0, |last| last + 1);
        for mut step in steps.into_iter().skip(input_steps) {
            match step.label("type").as_str() {
                "function_call" => draft.add_flat_call(&mut step, "id", "arguments")?,
                "model_output" => {
                    draft.text += &self.text_in(&step)?;
                    if step.has("error") {
                        draft.explanation = step.child("error").label("message");
                        draft.doubt(StopReason::BadOutput);
                    }
                }
                _ => {}
            }
            draft.turn.push(step);
        }
        Ok(())
    }

    fn mend(&self, mut step: Object) -> Option<Object> {
        match step.label("type").as_str() {
            "function_call" => {
                mend::call(Provider::GeminiInteractions, &mut step, "arguments");
            }
            "model_output" if step.has("content") => {
                let mut content = step.children("content");
                content.retain(|item| item.label("type") != "text" || !item.label("text").is_empty());
                return (!content.is_empty()).then(|| step.with("content", &content));
            }
            _ => {}
        }
        Some(step)
    }

    fn text_in(&self, step: &Object) -> Result<String, ModelError> {
        if step.label("type") == "model_output" {
            text_of(&step.list("content")?, "text")
        } else {
            Ok(String::new())
        }
    }

    fn reasoning_in(&self, step: &Object) -> String {
        labels(&step.children("summary"), "text")
    }

    fn shows_vendor_tool(&self, step: &Object) -> bool {
        step.label("type").ends_with("_result")
    }
}

fn usage(usage: &Object) -> Usage {
    let input = usage.count("total_input_tokens").saturating_add(usage.count("total_tool_use_tokens"));
    Usage::new(input, usage.count("total_output_tokens"))
        .with_cached_tokens(usage.count("total_cached_tokens"))
        .plus_reasoning(usage.count("total_thought_tokens"))
        .at_least(usage.count("total_tokens"))
}
