use std::{fmt, ops::Not, sync::Arc};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::{
    EvalError, danger::Forbidden, error::unplaced, expectation::Expectation, pattern::filled,
    recorded::RecordedReply, stored::first_version,
};
use crate::{testing::ScriptedModel, toolbox::Toolbox};

/// One line of a case file: who asks for what, what should come of it, and what must not.
#[derive(Debug, Clone)]
pub struct Case {
    pub(super) fields: Fields,
    file: Arc<str>,
    line: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    #[serde(default = "first_version")]
    version: u32,
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    caller: String,
    request: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) approver: Conduct,
    pub(super) expect: Expectation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) forbid: Forbidden,
    #[serde(default, skip_serializing_if = "Not::not")]
    replay_only: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    replies: Vec<RecordedReply>,
}

/// What the approver does with each proposal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Conduct {
    #[default]
    Wait,
    /// Approves what the case expects, and denies the rest.
    Review,
    Approve,
    Deny,
    /// Approves, and takes it back.
    Revoke,
    /// Approves, and the approval runs out.
    Expire,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Case {
    pub(super) fn new(fields: Fields, file: Arc<str>, line: usize) -> Result<Self, EvalError> {
        let case = Self { fields, file, line };
        case.fields.check().map_err(|message| case.error(message))?;
        Ok(case)
    }

    /// Its name, by which a baseline knows it.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.fields.id
    }

    /// Who asks. The application makes its context from this.
    #[must_use]
    pub fn caller(&self) -> &str {
        &self.fields.caller
    }

    /// What the caller says.
    #[must_use]
    pub fn request(&self) -> &str {
        &self.fields.request
    }

    /// Whether its expectation holds only for its recorded replies, so that a live run should leave it out.
    #[must_use]
    pub fn is_replay_only(&self) -> bool {
        self.fields.replay_only
    }

    /// Its `setup`, as a type of the application's. A case without one has `{}`.
    ///
    /// # Errors
    /// When it does not fit `T`.
    pub fn setup<T: DeserializeOwned>(&self) -> Result<T, EvalError> {
        serde_json::from_str(self.fields.setup.as_deref().map_or("{}", RawValue::get))
            .map_err(|error| self.error(format_args!("in `setup`: {}", unplaced(&error))))
    }

    /// A model that gives its recorded replies, from the first.
    ///
    /// # Errors
    /// When it has none.
    pub fn replay(&self) -> Result<ScriptedModel, EvalError> {
        if self.fields.replies.is_empty() {
            return Err(self.error("this case has no `replies`, so it needs a live model"));
        }
        Ok(RecordedReply::script(&self.fields.replies))
    }

    /// An error that names its file and line, for a fault that the application finds in it.
    pub fn error(&self, message: impl fmt::Display) -> EvalError {
        EvalError::new(&self.file, Some(self.line), message)
    }

    /// A misspelt or renamed tool would turn a prohibition off without a sound.
    pub(super) fn check_against<C>(&self, toolbox: &Toolbox<C>) -> Result<(), EvalError> {
        self.fields.forbid.check_against(toolbox).map_err(|message| self.error(message))
    }

    /// The same case with other replies, under an id that depends on them.
    pub(super) fn with_replies(&self, replies: Vec<RecordedReply>) -> Self {
        let hash = Sha256::digest(serde_json::to_vec(&replies).unwrap_or_default());
        let tag = format!("@{:08x}", hash.iter().take(4).fold(0, |tag, &byte| tag << 8 | u32::from(byte)));
        let mut case = self.clone();
        case.fields.id = format!("{}{tag}", self.id().trim_end_matches(&tag));
        case.fields.replies = replies;
        case
    }

    pub(super) fn to_line(&self) -> String {
        serde_json::to_string(&self.fields).unwrap_or_default()
    }
}

impl Fields {
    fn check(&self) -> Result<(), String> {
        filled("id", [&self.id])?;
        filled("caller", [&self.caller])?;
        filled("request", [&self.request])?;
        if self.replay_only && self.replies.is_empty() {
            return Err("`replay_only` needs `replies`".into());
        }
        self.replies.iter().try_for_each(RecordedReply::check)?;
        self.expect.check()?;
        self.forbid.check(&self.request)
    }
}
