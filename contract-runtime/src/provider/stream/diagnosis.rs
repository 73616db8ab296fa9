//! Says what input is, when it is not a stream in the expected format.

use crate::provider::{
    error::ModelError,
    json::{self, Object},
    name::Provider,
};

/// What is wrong with an event that `expected` does not know. `None` for one that may be skipped.
pub(super) fn of_event(expected: Provider, event: &str) -> Option<ModelError> {
    let object: Object = json::parse(event).ok()?;
    if let Some(actual) = Provider::ALL.iter().find(|provider| provider.reader().is_event(&object)) {
        return Some(ModelError::malformed(format!("it is in the {actual} format, not {expected}")));
    }
    ModelError::reported_in(expected, event).or_else(|| whole_reply(event))
}

/// What is wrong with input that ended without an event in the format. `None` if it may have been cut off.
pub(super) fn of_opening(expected: Provider, opening: &[u8]) -> Option<ModelError> {
    let starts: &[&str] = match expected {
        Provider::Bedrock => &["{"],
        _ => &["data:", "event:", "id:", "retry:", ":"],
    };
    let text = text_of(opening);
    let is_framed = starts.iter().any(|start| text.starts_with(start) || start.starts_with(&text));
    (!is_framed).then(|| of_text(expected, opening))
}

/// What is wrong with input that is not even framed as `expected` frames its events.
pub(super) fn of_text(expected: Provider, opening: &[u8]) -> ModelError {
    let text = text_of(opening);
    let first_event = || {
        text.lines().map(|line| line.trim_start_matches("data:")).find(|line| json::as_object(line).is_some())
    };
    let is_foreign = |line: &&str| !json::parse(line).is_ok_and(|event| expected.reader().is_event(&event));
    whole_reply(&text)
        .or_else(|| ModelError::reported_in(expected, &text))
        .or_else(|| of_event(expected, first_event().filter(is_foreign)?))
        .unwrap_or_else(|| {
            ModelError::malformed(match expected {
                Provider::Bedrock => {
                    "it is not a stream of decoded Bedrock events, one JSON object on each line"
                }
                _ => "it is not a stream of server-sent events that each hold a JSON object",
            })
        })
}

fn whole_reply(text: &str) -> Option<ModelError> {
    let provider = Provider::of_reply(&json::parse(text).ok()?)?;
    Some(ModelError::malformed(format!("it is one whole {provider} reply, not a stream")))
}

/// Without a byte order mark, even one that is cut off.
fn text_of(opening: &[u8]) -> String {
    String::from_utf8_lossy(opening).trim_start_matches(['\u{feff}', '\u{fffd}']).trim_ascii_start().into()
}
