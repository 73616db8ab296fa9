mod kind;

use std::sync::Arc;

pub use kind::{Gate, OutcomeKind};

use super::{Output, Part, Proposal};
use crate::schema::{Coercion, Problems};

/// How one call ended: a code for the application, and a text for the model.
///
/// ```
/// use contract_runtime::{Call, Gate, OutcomeKind, Toolbox};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let toolbox = Toolbox::<()>::builder().build()?;
/// let outcome = toolbox.dispatch(&(), &Call::new("call_1", "delete_order", "{}")).await;
/// assert_eq!((outcome.kind(), outcome.gate()), (OutcomeKind::UnsupportedTool, Some(Gate::Allowlist)));
/// println!("{}: {}", outcome.code(), outcome.model_text());
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
#[must_use = "the model needs a result for every call"]
pub struct Outcome {
    call_id: Arc<str>,
    verdict: Verdict,
}

/// An outcome before it is tied to a call's id.
#[derive(Debug, Clone)]
pub(crate) struct Verdict {
    kind: OutcomeKind,
    gate: Option<Gate>,
    structured: bool,
    replayed: bool,
    text: String,
    /// Boxed, so that a plain result stays small.
    details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Default)]
struct Details {
    proposal: Option<Proposal>,
    problems: Option<Problems>,
    coercions: Vec<Coercion>,
    parts: Vec<Part>,
}

impl Verdict {
    /// `text` must already fit the error text limit: see [`super::explain`].
    pub(crate) fn new(kind: OutcomeKind, text: impl Into<String>) -> Self {
        Self { kind, gate: kind.gate(), structured: false, replayed: false, text: text.into(), details: None }
    }

    #[inline]
    pub(crate) fn ok(output: Output) -> Self {
        match output {
            Output { json: Some(json), parts } if parts.is_empty() => {
                Self { structured: true, ..Self::new(OutcomeKind::Ok, json) }
            }
            output => Self::with_parts(output),
        }
    }

    fn with_parts(Output { json, parts }: Output) -> Self {
        let structured = json.is_some();
        let text = json.unwrap_or_else(|| text_of(&parts));
        let details = (!parts.is_empty()).then(|| Box::new(Details { parts, ..Details::default() }));
        Self { structured, details, ..Self::new(OutcomeKind::Ok, text) }
    }

    pub(crate) fn kind(&self) -> OutcomeKind {
        self.kind
    }

    pub(crate) fn at(self, gate: Gate) -> Self {
        Self { gate: Some(gate), ..self }
    }

    pub(crate) fn replayed(self) -> Self {
        Self { replayed: true, ..self }
    }

    pub(crate) fn with_proposal(mut self, proposal: Proposal) -> Self {
        self.details.get_or_insert_default().proposal = Some(proposal);
        self
    }

    pub(crate) fn with_problems(mut self, problems: Problems) -> Self {
        self.details.get_or_insert_default().problems = Some(problems);
        self
    }

    pub(crate) fn with_coercions(mut self, coercions: Vec<Coercion>) -> Self {
        self.details.get_or_insert_default().coercions = coercions;
        self
    }

    pub(crate) fn answering(self, call_id: Arc<str>) -> Outcome {
        Outcome { call_id, verdict: self }
    }
}

fn text_of(parts: &[Part]) -> String {
    let texts = parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::Image(_) => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

impl Outcome {
    /// The id of the call that this answers.
    #[must_use]
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// Makes it answer another call, such as the one that a resumed proposal came from.
    pub fn with_call_id(self, call_id: impl AsRef<str>) -> Self {
        self.verdict.answering(call_id.as_ref().into())
    }

    /// How the call ended.
    #[must_use]
    pub fn kind(&self) -> OutcomeKind {
        self.verdict.kind
    }

    /// How the call ended, as a stable name such as `not_authorized`.
    #[must_use]
    pub fn code(&self) -> &'static str {
        self.kind().code()
    }

    /// Whether the call ran and its result is here.
    #[must_use]
    pub fn is_ok(&self) -> bool {
        self.kind() == OutcomeKind::Ok
    }

    /// The gate that stopped the call, or `None` if it is `ok`.
    #[must_use]
    pub fn gate(&self) -> Option<Gate> {
        self.verdict.gate
    }

    /// What to tell the model: the result as JSON text, or whether the call ran and whether to try again.
    ///
    /// For a [`Content`](super::Content) without structured data it is the text parts, one on each line.
    /// It never holds a token, a key or a hidden error.
    #[must_use]
    pub fn model_text(&self) -> &str {
        &self.verdict.text
    }

    /// The structured result as JSON text, if the call is `ok` and has one.
    #[must_use]
    pub fn json(&self) -> Option<&str> {
        self.verdict.structured.then(|| self.model_text())
    }

    /// The text and images of a [`Content`](super::Content) result.
    #[must_use]
    pub fn parts(&self) -> &[Part] {
        self.details().map_or(&[], |details| &details.parts)
    }

    /// The proposal that waits for a decision or for its run. Only `approval_required` has one.
    #[must_use]
    pub fn proposal(&self) -> Option<&Proposal> {
        self.details()?.proposal.as_ref()
    }

    /// What was wrong with the arguments or the result.
    #[must_use]
    pub fn problems(&self) -> Option<&Problems> {
        self.details()?.problems.as_ref()
    }

    /// What lenient mode repaired in the arguments.
    #[must_use]
    pub fn coercions(&self) -> &[Coercion] {
        self.details().map_or(&[], |details| &details.coercions)
    }

    /// Whether this is the record of an earlier run, so that nothing ran now.
    #[must_use]
    pub fn is_replay(&self) -> bool {
        self.verdict.replayed
    }

    fn details(&self) -> Option<&Details> {
        self.verdict.details.as_deref()
    }
}
