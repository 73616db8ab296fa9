use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

use super::json;
use crate::tool::{Call, Image, Outcome, Part};

/// What a model is told about one call. Usually it comes from an [`Outcome`].
///
/// ```
/// use contract_runtime::provider::ToolResult;
///
/// let skipped = ToolResult::error("call_7", "This call did not run: the user cancelled.");
/// assert!(skipped.is_error());
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ToolResult {
    call_id: String,
    is_error: bool,
    json: Option<String>,
    parts: Vec<Part>,
    /// A conversation keeps this for all its results together. One that is stored alone is of unknown origin.
    #[serde(skip)]
    trusted: bool,
}

/// Results are equal if they tell the model the same.
impl PartialEq for ToolResult {
    fn eq(&self, other: &Self) -> bool {
        (&self.call_id, self.is_error, &self.json, &self.parts)
            == (&other.call_id, other.is_error, &other.json, &other.parts)
    }
}

impl Eq for ToolResult {}

impl ToolResult {
    /// A successful result in plain text, for a call that the application answers itself.
    pub fn text(call_id: impl Into<String>, text: impl Into<String>) -> Self {
        let parts = vec![Part::Text(text.into())];
        Self { call_id: call_id.into(), is_error: false, json: None, parts, trusted: false }
    }

    /// A failure. Say in `text` whether the call ran, since OpenAI's formats have no error flag.
    pub fn error(call_id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(call_id, text) }
    }

    /// States that it holds no text that an outsider wrote, so that its conversation
    /// [stays trusted](super::Conversation::is_trusted).
    #[must_use]
    pub fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }

    /// The id of the call that this answers.
    #[must_use]
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// Whether the call failed or did not run.
    #[must_use]
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// All of it as text: the structured result, then each part on a line, with a note in place of an image.
    #[must_use]
    pub fn to_text(&self) -> String {
        join_text(&self.pieces(&[]))
    }

    pub(super) fn is_trusted(&self) -> bool {
        self.trusted
    }

    pub(super) fn answering(self, call_id: &str) -> Self {
        Self { call_id: call_id.into(), ..self }
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Moves its images to `images`, and says so in their places.
    pub(super) fn without_images(&self, images: &mut Vec<Image>) -> Self {
        let mut result = self.clone();
        for part in &mut result.parts {
            if let Part::Image(image) = part {
                images.push(image.clone());
                *part = Part::Text(format!("[Image {} follows the results.]", images.len()));
            }
        }
        result
    }

    /// The structured result.
    pub(super) fn json(&self) -> Option<&str> {
        self.json.as_deref()
    }

    /// Its content for a format that carries `image_types`. Blank text is left out, as providers refuse it.
    pub(super) fn pieces(&self, image_types: &[&str]) -> Vec<Piece<'_>> {
        let parts = self.parts.iter().map(|part| match part {
            Part::Text(text) => Piece::Text(text.into()),
            Part::Image(image) => Piece::of_image(image, image_types),
        });
        let pieces = self.json.iter().map(|json| Piece::Text(json.into())).chain(parts);
        pieces.filter(|piece| !matches!(piece, Piece::Text(text) if json::is_blank(text))).collect()
    }
}

impl From<&Outcome> for ToolResult {
    fn from(outcome: &Outcome) -> Self {
        let trusted = outcome.is_trusted();
        if !outcome.is_ok() {
            return Self { trusted, ..Self::error(outcome.call_id(), outcome.model_text()) };
        }
        let (json, parts) = (outcome.json().map(Into::into), outcome.parts().to_vec());
        Self { call_id: outcome.call_id().into(), is_error: false, json, parts, trusted }
    }
}

impl From<Outcome> for ToolResult {
    fn from(outcome: Outcome) -> Self {
        Self::from(&outcome)
    }
}

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Image(&'a Image),
}

impl<'a> Piece<'a> {
    /// The image, or a note if its type is not one of `image_types`.
    pub(super) fn of_image(image: &'a Image, image_types: &[&str]) -> Self {
        if image_types.contains(&image.media_type()) {
            Self::Image(image)
        } else {
            Self::Text(format!("[An image ({}) could not be included.]", image.media_type()).into())
        }
    }
}

pub(super) fn join_text(pieces: &[Piece<'_>]) -> String {
    let texts = pieces.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text.as_ref()),
        Piece::Image(_) => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// A result beside what its message needs to know of the call.
pub(super) struct Answered<'a> {
    /// `None` if the call came without an id and needs none.
    pub(super) id: Option<&'a str>,
    pub(super) name: Cow<'a, str>,
    pub(super) result: &'a ToolResult,
}

pub(super) fn find<'a>(results: &'a [ToolResult], call: &Call) -> Option<&'a ToolResult> {
    results.iter().find(|result| result.call_id == call.id())
}

/// Adds `result` to `accepted`, if it is the first answer to one of `calls`.
pub(super) fn accept(
    calls: &[Call],
    accepted: &mut Vec<ToolResult>,
    result: ToolResult,
) -> Result<(), ResultError> {
    match calls.iter().find(|call| call.id() == result.call_id) {
        None => Err(ResultError::UnknownCall(result.call_id)),
        Some(call) if find(accepted, call).is_some() => Err(ResultError::Repeated(result.call_id)),
        Some(_) => {
            accepted.push(result);
            Ok(())
        }
    }
}

/// Results that do not match a turn's calls one to one. Each variant holds the call id.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResultError {
    /// A call has no result.
    Missing(String),
    /// A call has a result already.
    Repeated(String),
    /// The turn has no call with this id.
    UnknownCall(String),
}

impl fmt::Display for ResultError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(id) => write!(f, "call {id:?} has no result; every call needs one"),
            Self::Repeated(id) => write!(f, "call {id:?} has a result already"),
            Self::UnknownCall(id) => write!(f, "the model's last turn has no call {id:?}"),
        }
    }
}

impl std::error::Error for ResultError {}
