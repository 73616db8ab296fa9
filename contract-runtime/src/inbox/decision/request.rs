//! A decision, from a form or from JSON.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{
    approval::{Grant, GrantTerms},
    inbox::problem::Problem,
    tool::Digest,
};

const MOST_USES: u32 = 1000;
const MOST_MINUTES: u32 = 7 * 24 * 60;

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
    pub(super) action: Act,
    /// Of the proposal as it was shown.
    pub(super) digest: Option<Digest>,
    #[serde(default)]
    pub(super) note: String,
    pub(super) arguments: Option<Box<RawValue>>,
    uses: Option<u32>,
    minutes: Option<u32>,
    any_target: Option<bool>,
    despite_untrusted: Option<bool>,
    /// Where there are no `arguments`, its fields say how they change.
    #[serde(skip)]
    pub(super) form: Form,
}

impl Decision {
    pub(in crate::inbox) fn from_json(body: &[u8]) -> Result<Self, Problem> {
        let decision: Self = serde_json::from_slice(body)
            .map_err(|error| Problem::bad_request(format!("This is no decision: {error}.")))?;
        let (amends, grants) = (decision.action == Act::Amend, decision.action == Act::Grant);
        // Whoever approves with `arguments` believes that those will run.
        let strays = [
            ("arguments", !amends && decision.arguments.is_some()),
            ("note", amends && !decision.note.is_empty()),
            ("uses", !grants && decision.uses.is_some()),
            ("minutes", !grants && decision.minutes.is_some()),
            ("any_target", !grants && decision.any_target.is_some()),
            ("despite_untrusted", !grants && decision.despite_untrusted.is_some()),
        ];
        if let Some((name, _)) = strays.into_iter().find(|&(_, is_stray)| is_stray) {
            return Err(Problem::bad_request(format!("This action takes no `{name}`. Nothing was changed.")));
        }
        if amends && decision.arguments.is_none() {
            return Err(Problem::bad_request("An amendment needs `arguments`. Nothing was changed."));
        }
        Ok(decision)
    }

    /// One form has several buttons, so it posts the terms of a grant whichever is pressed.
    pub(in crate::inbox) fn from_form(form: &Form) -> Result<Self, Problem> {
        let action = serde_json::from_value(Value::from(form.get("action")))
            .map_err(|_| Problem::bad_request("The form did not say what to do. Nothing was changed."))?;
        if action != Act::Amend && form.fields().any(|(name, _)| name.starts_with("argument.")) {
            return Err(Problem::bad_request("Only an amendment takes arguments. Nothing was changed."));
        }
        Ok(Self {
            action,
            digest: form.get("digest").parse().ok(),
            note: form.get("note").trim().to_owned(),
            arguments: None,
            uses: form.get("uses").trim().parse().ok(),
            minutes: form.get("minutes").parse().ok(),
            any_target: Some(!form.get("any_target").is_empty()),
            despite_untrusted: Some(!form.get("despite_untrusted").is_empty()),
            form: form.clone(),
        })
    }

    pub(super) fn grant_terms(&self) -> Result<GrantTerms, Problem> {
        let (Some(uses @ 1..=MOST_USES), Some(minutes @ 1..=MOST_MINUTES)) = (self.uses, self.minutes) else {
            return Err(Problem::bad_request(
                "A grant needs a whole number of uses from 1 to 1,000, and lasts from 1 minute to 7 days. \
                 Nothing was changed.",
            ));
        };
        let mut terms = GrantTerms::new(uses, Duration::from_mins(minutes.into())).with_note(&self.note);
        if self.any_target == Some(true) {
            terms = terms.any_target();
        }
        if self.despite_untrusted == Some(true) {
            terms = terms.despite_untrusted();
        }
        Ok(terms)
    }

    pub(super) fn has_terms_of(&self, grant: &Grant) -> bool {
        let lifetime = self.minutes.map(|minutes| Duration::from_mins(minutes.into()));
        self.uses == Some(grant.uses())
            && lifetime == grant.expires_at().duration_since(grant.created_at()).ok()
            && self.any_target.unwrap_or_default() == grant.target().is_none()
            && self.despite_untrusted.unwrap_or_default() == grant.applies_despite_untrusted()
            && self.note == grant.note()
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
