//! Replies that no server sent, for tests and scripted models.

use serde_json::json;

use super::{
    format::draft::Draft, json::Object, limits::ReplyLimits, name::Provider, reply::Reply, stop::StopReason,
};
use crate::tool::Call;

impl Reply {
    /// A finished answer, in the [`OpenAiChat`](Provider::OpenAiChat) format.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::from_parts(text, [], StopReason::Done)
    }

    /// A turn that waits for the results of `calls`, in the [`OpenAiChat`](Provider::OpenAiChat) format.
    pub fn from_calls(calls: impl IntoIterator<Item = Call>) -> Self {
        Self::from_parts("", calls, StopReason::Calls)
    }

    /// Any reply, in the [`OpenAiChat`](Provider::OpenAiChat) format and under the rules for a parsed one:
    /// bad ids are replaced, and only a normal stop keeps its calls. The text of a refusal is its explanation.
    pub fn from_parts(
        text: impl Into<String>,
        calls: impl IntoIterator<Item = Call>,
        stop: StopReason,
    ) -> Self {
        let mut draft = Draft::new(ReplyLimits::default().with_calls(usize::MAX), false);
        *(if stop == StopReason::Refused { &mut draft.explanation } else { &mut draft.text }) = text.into();
        let items = calls.into_iter().filter_map(|call| {
            let function = json!({"name": call.name(), "arguments": call.arguments()});
            let mut item =
                Object::new().with("id", call.id()).with("type", "function").with("function", &function);
            draft.add_call(&mut item, "id", call.name().into(), call.arguments().into()).ok().map(|()| item)
        });
        let items: Vec<_> = items.collect();
        let mut message = Object::new().with("role", "assistant").with("content", &draft.text);
        message.set_list("tool_calls", &items);
        draft.turn.push(message);
        Self::from_draft(draft, Provider::OpenAiChat, stop)
    }
}
