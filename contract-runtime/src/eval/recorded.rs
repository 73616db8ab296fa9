//! A model's replies as a case file keeps them, in no provider's format.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::{
    provider::{ModelError, ModelErrorKind, Reply, StopReason},
    testing::ScriptedModel,
    tool::Call,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordedReply {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Verbatim>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<RecordedCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<StopReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordedCall {
    tool: String,
    arguments: Verbatim,
}

/// What a model wrote: a string is its content, and other JSON is itself, duplicate keys and all.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct Verbatim(Box<RawValue>);

impl Verbatim {
    fn new(text: &str) -> Self {
        let fits_a_line = text.starts_with('{') && text.ends_with('}') && !text.contains(char::is_control);
        let object = fits_a_line.then(|| RawValue::from_string(text.to_owned()).ok()).flatten();
        Self(object.unwrap_or_else(|| to_raw_value(text).unwrap_or_default()))
    }

    fn text(&self) -> String {
        serde_json::from_str(self.0.get()).unwrap_or_else(|_| self.0.get().to_owned())
    }
}

impl RecordedReply {
    pub(super) fn of(reply: &Reply) -> Self {
        let (text, stop) = (words(reply), reply.stop_reason());
        let calls = reply.calls().iter().map(|call| RecordedCall {
            tool: call.name().into(),
            arguments: Verbatim::new(call.arguments()),
        });
        Self {
            text: (!text.is_empty()).then(|| Verbatim::new(text)),
            calls: calls.collect(),
            stop: (!stop.is_normal()).then_some(stop),
            error: None,
        }
    }

    pub(super) fn failure(cause: &str) -> Self {
        Self { error: Some(cause.into()), ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.error.is_some() && (self.text.is_some() || self.stop.is_some() || !self.calls.is_empty()) {
            return Err("a reply with `error` can have nothing else".into());
        }
        Ok(())
    }

    pub(super) fn script(replies: &[Self]) -> ScriptedModel {
        (1..).zip(replies).fold(ScriptedModel::new(), |script, (round, reply)| match &reply.error {
            Some(cause) => script.error(ModelError::new(ModelErrorKind::Other, cause)),
            None => script.reply(reply.to_reply(round)),
        })
    }

    fn to_reply(&self, round: usize) -> Reply {
        let calls = self.calls.iter().enumerate().map(|(place, call)| {
            Call::new(format!("call_{round}_{place}"), call.tool.as_str(), call.arguments.text())
        });
        let normal = if self.calls.is_empty() { StopReason::Done } else { StopReason::Calls };
        let text = self.text.as_ref().map(Verbatim::text).unwrap_or_default();
        Reply::from_parts(text, calls, self.stop.unwrap_or(normal))
    }
}

/// The reply's text, or the reason for its refusal.
pub(super) fn words(reply: &Reply) -> &str {
    reply.stop_explanation().filter(|_| reply.stop_reason() == StopReason::Refused).unwrap_or(reply.text())
}
