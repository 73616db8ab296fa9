//! From an outcome to the result of `tools/call`.

use std::collections::BTreeMap;

use rmcp::model::{CallToolResult, ContentBlock, MetaObject};
use serde_json::{Map, Value, value::RawValue};

use super::{
    listing::Era,
    schemas::{self, WRAPPER_KEY},
    verbatim::Mark,
};
use crate::{
    schema::Limits,
    tool::{Contract, Effect, Outcome, OutcomeKind, Part, Proposal},
};

/// The keys in an error's `_meta`, for programs.
const CODE_KEY: &str = "contract-runtime/code";
const PROPOSAL_KEY: &str = "contract-runtime/proposal";

/// `Value` takes an object whose first key starts like this for something else.
const RESERVED_KEYS: &[u8] = b"\"$serde_json::private::";

/// `listed_for` gives the era whose output schema the client has. `mark` is for a read's fresh result only.
pub(super) fn of(
    tool: &Contract,
    outcome: &Outcome,
    listed_for: impl Fn() -> Era,
    mark: Option<&Mark>,
) -> CallToolResult {
    if outcome.is_ok() {
        let is_bare = tool.output_schema().is_some_and(|schema| !schemas::is_object(schema));
        let wrap = is_bare && listed_for() == Era::Sessions;
        // For a revision that allows only an object, rmcp turns any other value into text, so it must see that value.
        let is_object = wrap || outcome.json().is_some_and(|json| json.starts_with('{'));
        return success(tool, outcome, wrap, mark.filter(|_| is_object || listed_for() != Era::Sessions));
    }
    match outcome.proposal() {
        Some(proposal) => waiting(proposal, outcome.model_text().to_owned()),
        None => error(outcome.kind(), outcome.model_text()),
    }
}

pub(super) fn error(kind: OutcomeKind, text: impl Into<String>) -> CallToolResult {
    let mut meta = MetaObject::new();
    meta.insert(CODE_KEY.into(), kind.code().into());
    CallToolResult::error(vec![ContentBlock::text(text)]).with_meta(Some(meta))
}

/// For a write that has not run, and still can.
pub(super) fn waiting(proposal: &Proposal, text: String) -> CallToolResult {
    let mut result = error(OutcomeKind::ApprovalRequired, text);
    result.meta.get_or_insert_default().insert(PROPOSAL_KEY.into(), proposal.id().to_string().into());
    result
}

/// For an outcome that is `ok`. `wrap` says whether the tool was listed with the wrapper's schema.
fn success(tool: &Contract, outcome: &Outcome, wrap: bool, mark: Option<&Mark>) -> CallToolResult {
    let parts = outcome.parts().iter().map(|part| match part {
        Part::Text(text) => ContentBlock::text(text),
        Part::Image(image) => ContentBlock::image(image.base64(), image.media_type()),
    });
    let Some(json) = outcome.json() else {
        if tool.output_schema().is_some() {
            tracing::warn!(
                tool = tool.name(),
                "a result has no structured content, though it has an output schema"
            );
        }
        return CallToolResult::success(parts.collect());
    };
    let text = if wrap { format!("{{\"{WRAPPER_KEY}\":{json}}}") } else { json.to_owned() };
    let value = match mark {
        Some(mark) => mark.wrap(&text),
        None => match checked_value(tool, json, outcome.is_replay()) {
            Ok(value) if wrap => Map::from_iter([(WRAPPER_KEY.to_owned(), value)]).into(),
            Ok(value) => value,
            Err(problems) => return unfit(tool, &problems),
        },
    };
    // Another server has already said in its own words what its data holds.
    let mut own_parts = outcome.parts().iter().skip(outcome.preface().lines().count());
    let has_own_text = tool.is_remote() && own_parts.any(|part| matches!(part, Part::Text(_)));
    let copy = (!has_own_text).then(|| ContentBlock::text(text));
    let mut result = CallToolResult::success(copy.into_iter().chain(parts).collect());
    result.structured_content = Some(value);
    result
}

/// The toolbox has just checked a fresh result's text. A recorded one was checked against the schema of its day.
fn checked_value(tool: &Contract, json: &str, is_recorded: bool) -> Result<Value, String> {
    let value = parse(json).map_err(|error| format!("It cannot be sent as JSON: {error}"))?;
    if let Some(schema) = tool.output_schema().filter(|_| is_recorded) {
        let limits = Limits::default().with_output_bytes(usize::MAX).with_depth(Limits::MAX_DEPTH);
        schema.encode(&value, &limits).map_err(|problems| problems.to_string())?;
    }
    Ok(value)
}

/// Reads checked text, whose depth is therefore limited.
fn parse(json: &str) -> serde_json::Result<Value> {
    if memchr::memmem::find(json.as_bytes(), RESERVED_KEYS).is_none() {
        return serde_json::from_str(json);
    }
    if json.starts_with('{') {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
        members.into_iter().map(|(key, raw)| Ok((key, parse(raw.get())?))).collect()
    } else if json.starts_with('[') {
        serde_json::from_str::<Vec<&RawValue>>(json)?.into_iter().map(|raw| parse(raw.get())).collect()
    } else {
        serde_json::from_str(json)
    }
}

fn unfit(tool: &Contract, problems: &str) -> CallToolResult {
    tracing::error!(tool = tool.name(), problems, "a result broke its output schema");
    match tool.effect() {
        Effect::Read => error(
            OutcomeKind::InvalidOutput,
            format!("This ran, but its result cannot be shown.\n{problems}\nTrying again will not help."),
        ),
        Effect::Write => error(
            OutcomeKind::OutputWithheld,
            format!("This was done, but its result cannot be shown.\n{problems}\nDo not repeat it."),
        ),
    }
}
