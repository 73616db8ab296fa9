mod kind;

use std::{borrow::Cow, fmt, sync::Arc};

use serde::{Serialize, Serializer, ser::SerializeStruct};
use serde_json::value::RawValue;

pub use kind::{Gate, OutcomeKind};

use super::{
    content::{Output, Part},
    contract::Contract,
    proposal::Proposal,
};
use crate::schema::{Coercion, Echoes, Problems};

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
///
/// Its `Debug` and its JSON mask a [`Secret`](crate::Secret) that the result repeats. Its methods do not.
#[derive(Clone)]
#[must_use = "the model needs a result for every call"]
pub struct Outcome {
    call_id: Arc<str>,
    tool: Option<Arc<str>>,
    verdict: Verdict,
}

/// An outcome before it is tied to a call's id.
#[derive(Debug, Clone)]
pub(crate) struct Verdict {
    kind: OutcomeKind,
    gate: Option<Gate>,
    structured: bool,
    replayed: bool,
    from_trusted_tool: bool,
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
    /// How many bytes of the text are a preface, with its line break.
    preface_bytes: usize,
    /// What to mask when it is printed, if the arguments can hold a secret.
    echoes: Option<Echoes>,
}

impl Verdict {
    /// `text` must already fit the error text limit: see [`super::explain`].
    pub(crate) fn new(kind: OutcomeKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            gate: kind.gate(),
            structured: false,
            replayed: false,
            from_trusted_tool: false,
            text: text.into(),
            details: None,
        }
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

    pub(crate) fn text(&self) -> &str {
        &self.text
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

    /// Notes secrets of the call, or of the arguments that ran in its place.
    pub(crate) fn with_echoes(mut self, echoes: Echoes) -> Self {
        self.details.get_or_insert_default().echoes.get_or_insert_default().merge(echoes);
        self
    }

    pub(crate) fn echoes(&self) -> Option<&Echoes> {
        self.details.as_ref()?.echoes.as_ref()
    }

    /// Puts a line before the text. A result also gets it as a part, since providers are sent the parts.
    pub(crate) fn with_preface(mut self, preface: String) -> Self {
        let details = self.details.get_or_insert_default();
        details.preface_bytes += preface.len() + 1;
        self.text = format!("{preface}\n{}", self.text);
        if self.kind == OutcomeKind::Ok {
            details.parts.insert(0, Part::Text(preface));
        }
        self
    }

    /// For a call that names no tool of the toolbox.
    pub(crate) fn answering(self, call_id: Arc<str>) -> Outcome {
        Outcome { call_id, tool: None, verdict: self }
    }

    #[inline]
    pub(crate) fn answering_for(mut self, tool: &Contract, call_id: Arc<str>) -> Outcome {
        self.from_trusted_tool = tool.is_trusted();
        Outcome { call_id, tool: Some(tool.shared_name()), verdict: self }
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
        Self { call_id: call_id.as_ref().into(), ..self }
    }

    /// The name of the tool, if it is in the toolbox.
    #[must_use]
    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }

    /// Whether its text is free of anything that an outsider wrote, so that allowances still apply after the model
    /// has read it.
    ///
    /// That is so if the tool is marked `trusted`, or if the text is only this library's own, as it is for a write
    /// that waits for approval.
    #[must_use]
    pub fn is_trusted(&self) -> bool {
        self.verdict.from_trusted_tool || (self.kind().has_fixed_words() && self.preface().is_empty())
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
    /// If a person changed the call, or it had already run, a first line says so.
    /// It never holds a token, a key or a hidden error.
    #[must_use]
    pub fn model_text(&self) -> &str {
        &self.verdict.text
    }

    /// The structured result as JSON text, if the call is `ok` and has one.
    #[must_use]
    pub fn json(&self) -> Option<&str> {
        if self.verdict.structured { self.model_text().get(self.preface().len()..) } else { None }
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

    /// The lines that [`Verdict::with_preface`] put before the text, each with its line break.
    pub(crate) fn preface(&self) -> &str {
        self.details().and_then(|details| self.model_text().get(..details.preface_bytes)).unwrap_or_default()
    }

    /// Whether the arguments of the call that it answers can hold a secret.
    pub(crate) fn has_secret_arguments(&self) -> bool {
        self.verdict.echoes().is_some()
    }

    /// A copy that may be printed, with every secret of its call masked.
    pub(crate) fn masked(&self) -> Cow<'_, Self> {
        let Some(echoes) = self.verdict.echoes() else { return Cow::Borrowed(self) };
        let mut masked = self.clone();
        let preface = echoes.mask(self.preface());
        let rest = echoes.mask(self.model_text().get(self.preface().len()..).unwrap_or_default());
        let details = masked.verdict.details.get_or_insert_default();
        details.preface_bytes = preface.len();
        for part in &mut details.parts {
            part.mask(echoes);
        }
        masked.verdict.text = preface + &rest;
        Cow::Owned(masked)
    }

    fn details(&self) -> Option<&Details> {
        self.verdict.details.as_deref()
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("call_id", &self.call_id)
            .field("tool", &self.tool)
            .field("verdict", &self.masked().verdict)
            .finish()
    }
}

/// An object with `call_id`, `tool`, `code`, `gate`, `text`, `result`, `parts`, `replayed`, `trusted` and `proposal`.
impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A result that is no JSON once it is masked is left out.
        let masked = self.masked();
        let result = masked.json().and_then(|json| serde_json::from_str::<&RawValue>(json).ok());
        let mut view = serializer.serialize_struct("Outcome", 10)?;
        view.serialize_field("call_id", self.call_id())?;
        view.serialize_field("tool", &self.tool())?;
        view.serialize_field("code", self.code())?;
        view.serialize_field("gate", &self.gate())?;
        view.serialize_field("text", masked.model_text())?;
        view.serialize_field("result", &result)?;
        view.serialize_field("parts", masked.parts())?;
        view.serialize_field("replayed", &self.is_replay())?;
        view.serialize_field("trusted", &self.is_trusted())?;
        view.serialize_field("proposal", &self.proposal())?;
        view.end()
    }
}
