use std::{
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::proposal::Digest;
use crate::schema::{InputSchema, Limits, OutputSchema, Problems, SchemaError, renewal::Renewal};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(1);
const DEFAULT_VERSION: &str = "1";

/// Longer than any call, and short enough that no deadline overflows a clock.
const MAX_TIMEOUT: Duration = Duration::from_hours(24 * 365);

/// Whether a tool changes anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It runs as soon as its call passes the gates.
    Read,
    /// It runs at most once for each approval.
    Write,
}

impl Effect {
    /// `read` or `write`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What a tool's author says about it, before any check.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) effect: Effect,
    pub(crate) title: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) trusted: bool,
    pub(crate) has_approval_hook: bool,
    pub(crate) has_quota_hook: bool,
    /// For a write whose Rust type has defaults.
    pub(crate) renewal: Option<Renewal>,
    /// Whether it is another MCP server's, whose results come with their own text.
    #[cfg_attr(not(feature = "mcp"), allow(dead_code))]
    pub(crate) is_remote: bool,
}

impl Declaration {
    pub(crate) fn new(name: String, description: String, effect: Effect) -> Self {
        Self {
            name,
            description,
            effect,
            title: None,
            version: None,
            timeout: None,
            trusted: false,
            has_approval_hook: false,
            has_quota_hook: false,
            renewal: None,
            is_remote: false,
        }
    }
}

/// Why a tool has no contract, or no place in a toolbox. Each names its fix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Defect {
    Declaration(String),
    Arguments(SchemaError),
    Result(SchemaError),
}

impl From<&str> for Defect {
    fn from(reason: &str) -> Self {
        Self::Declaration(reason.to_owned())
    }
}

/// Everything that a model and an approver are told about a tool.
#[derive(Debug)]
pub struct Contract {
    pub(crate) declared: Declaration,
    /// For outcomes, which may outlive the toolbox.
    shared_name: Arc<str>,
    input: InputSchema,
    output: Option<OutputSchema>,
    /// Worked out by the approval layer when it is first needed.
    pub(crate) fingerprint: OnceLock<Digest>,
}

impl Contract {
    /// Checks what the compiler cannot. The error names the fault and its fix.
    pub(super) fn new(
        declared: Declaration,
        input: Result<InputSchema, SchemaError>,
        output: Result<Option<OutputSchema>, SchemaError>,
    ) -> Result<Self, Defect> {
        if !is_portable_name(&declared.name) {
            return Err(
                "a name has 1 to 64 characters: an ASCII letter or `_`, then letters, digits, `_` or `-`"
                    .into(),
            );
        }
        if declared.description.trim().is_empty() {
            return Err("its description is blank; tell the model what the tool does".into());
        }
        if declared.timeout.is_some_and(|timeout| timeout.is_zero()) {
            return Err("its timeout is zero, so no call could finish".into());
        }
        let input = input.map_err(Defect::Arguments)?;
        if declared.effect == Effect::Write {
            input.require_known_defaults().map_err(Defect::Arguments)?;
        }
        let output = output.map_err(Defect::Result)?;
        Ok(Self {
            shared_name: declared.name.as_str().into(),
            declared,
            input,
            output,
            fingerprint: OnceLock::new(),
        })
    }

    pub(crate) fn joining_toolbox(mut self, is_lenient: bool) -> Self {
        self.input.join_toolbox(&self.declared.name, is_lenient);
        self
    }

    /// The name that the model calls.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.declared.name
    }

    /// A name for people, if it has one.
    #[must_use]
    pub fn title(&self) -> Option<&str> {
        self.declared.title.as_deref()
    }

    /// What the model is told that it does.
    #[must_use]
    pub fn description(&self) -> &str {
        &self.declared.description
    }

    /// Whether it reads or writes.
    #[must_use]
    pub fn effect(&self) -> Effect {
        self.declared.effect
    }

    /// Its version, `1` by default. A new one makes open approvals stale.
    #[must_use]
    pub fn version(&self) -> &str {
        self.declared.version.as_deref().unwrap_or(DEFAULT_VERSION)
    }

    /// How long a call may take: 60 seconds by default, and a year at most.
    #[must_use]
    pub fn timeout(&self) -> Duration {
        self.declared.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.min(MAX_TIMEOUT))
    }

    /// Whether it is marked `trusted`: its results and errors hold no text that an outsider wrote.
    #[must_use]
    pub fn is_trusted(&self) -> bool {
        self.declared.trusted
    }

    /// Whether it has an `approval` or a `quota` hook.
    #[must_use]
    pub fn has_rules(&self) -> bool {
        self.declared.has_approval_hook || self.declared.has_quota_hook
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn is_remote(&self) -> bool {
        self.declared.is_remote
    }

    #[inline]
    pub(super) fn shared_name(&self) -> Arc<str> {
        Arc::clone(&self.shared_name)
    }

    /// The strict schema of its arguments.
    #[must_use]
    pub fn input_schema(&self) -> &InputSchema {
        &self.input
    }

    /// The arguments of a write as they would be proposed now, with each default worked out.
    pub(crate) fn proposed_arguments(&self, sent: &str, limits: &Limits) -> Result<String, Problems> {
        match &self.declared.renewal {
            Some(renewal) => renewal.canonical(&self.input, sent, limits),
            None => self.input.canonical(sent, limits),
        }
    }

    /// The schema of its structured result, if it has one.
    #[must_use]
    pub fn output_schema(&self) -> Option<&OutputSchema> {
        self.output.as_ref()
    }
}

/// The names that every provider accepts.
pub(crate) fn is_portable_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
