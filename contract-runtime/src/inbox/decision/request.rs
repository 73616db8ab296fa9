//! A decision, from a form or from JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{inbox::problem::Problem, tool::Digest};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::inbox) enum Act {
    Approve,
    Deny,
    Revoke,
    Grant,
    Amend,
    Succeeded,
    NotApplied,
    CorrectToSucceeded,
    CorrectToNotApplied,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::inbox) struct Decision {
    pub(in crate::inbox) action: Act,
    /// Of the proposal as it was shown.
    pub(super) digest: Option<Digest>,
    #[serde(default)]
    pub(in crate::inbox) note: String,
    pub(super) arguments: Option<Box<RawValue>>,
    pub(super) uses: Option<u32>,
    pub(super) minutes: Option<u32>,
    #[serde(default)]
    pub(super) any_target: bool,
    #[serde(default)]
    pub(super) despite_untrusted: bool,
    /// Where there are no `arguments`, its fields say how they change.
    #[serde(skip)]
    pub(super) form: Form,
}

impl Decision {
    pub(in crate::inbox) fn from_json(body: &[u8]) -> Result<Self, Problem> {
        serde_json::from_slice(body)
            .map_err(|error| Problem::bad_request(format!("This is no decision: {error}.")))
    }

    pub(in crate::inbox) fn from_form(form: &Form) -> Result<Self, Problem> {
        let action = serde_json::from_value(Value::from(form.get("action")));
        Ok(Self {
            action: action
                .map_err(|_| Problem::bad_request("The form did not say what to do. Nothing was changed."))?,
            digest: form.get("digest").parse().ok(),
            note: form.get("note").trim().to_owned(),
            arguments: None,
            uses: form.get("uses").trim().parse().ok(),
            minutes: form.get("minutes").parse().ok(),
            any_target: !form.get("any_target").is_empty(),
            despite_untrusted: !form.get("despite_untrusted").is_empty(),
            form: form.clone(),
        })
    }
}

/// The fields that a browser posted.
#[derive(Clone, Default)]
pub(in crate::inbox) struct Form(Vec<(String, String)>);

impl Form {
    pub(in crate::inbox) fn parse(body: &[u8]) -> Self {
        // Browsers send each line break as CRLF.
        Self(
            form_urlencoded::parse(body)
                .map(|(name, value)| (name.into(), value.replace("\r\n", "\n")))
                .collect(),
        )
    }

    pub(in crate::inbox) fn find(&self, name: &str) -> Option<&str> {
        self.fields().find_map(|(known, value)| (known == name).then_some(value))
    }

    pub(in crate::inbox) fn get(&self, name: &str) -> &str {
        self.find(name).unwrap_or_default()
    }

    pub(in crate::inbox) fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}
