//! A proposal's arguments as the fields of a form, and back. Values keep their text, so that no number is rounded.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};

use super::request::Decision;
use crate::{
    inbox::{problem::Problem, words},
    tool::{Proposal, visible, visible_json},
};

pub(in crate::inbox) struct Editable {
    name: String,
    /// The name of its field. A model may have chosen the argument's own.
    pub(in crate::inbox) field: String,
    pub(in crate::inbox) label: String,
    pub(in crate::inbox) value: String,
    /// Whether `value` is a string as it is, and not JSON.
    pub(in crate::inbox) is_text: bool,
}

/// Every argument but the secret ones, which stay as they are.
pub(in crate::inbox) fn editable(proposal: &Proposal) -> Vec<Editable> {
    let secrets: Vec<_> = proposal.preview().fields().iter().filter(|field| field.is_secret()).collect();
    let mut editable = Vec::new();
    for (place, (name, json)) in members(proposal).into_iter().enumerate() {
        let label = visible(&name);
        if secrets.iter().any(|secret| secret.name() == label) {
            continue;
        }
        // A browser would hide or change some characters, so a string that has any is edited as JSON.
        let text = serde_json::from_str::<String>(json.get()).ok().filter(|text| words::lines(text) == *text);
        let is_text = text.is_some();
        let value = text.unwrap_or_else(|| visible_json(json.get()));
        editable.push(Editable { name, field: format!("argument.{place}"), label, value, is_text });
    }
    editable
}

/// All the arguments of an amendment, as JSON.
pub(super) fn amended(proposal: &Proposal, decision: &Decision) -> Result<String, Problem> {
    if let Some(whole) = &decision.arguments {
        return Ok(whole.get().to_owned());
    }
    let mut arguments = members(proposal);
    for Editable { name, field, label, is_text, .. } in editable(proposal) {
        let Some(typed) = decision.form.find(&field) else { continue };
        let value = if is_text { to_raw_value(typed) } else { serde_json::from_str(typed) };
        let not_json = format!(
            "The value of {label} cannot be read. Write a number without separators, text in double quotes, true, \
             false or null, or other JSON. Nothing was changed."
        );
        arguments.insert(name, value.map_err(|_| Problem::bad_request(not_json))?);
    }
    Ok(serde_json::to_string(&arguments).unwrap_or_default())
}

fn members(proposal: &Proposal) -> BTreeMap<String, Box<RawValue>> {
    serde_json::from_str(proposal.arguments()).unwrap_or_default()
}
