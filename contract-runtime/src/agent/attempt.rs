use std::{fmt, time::Duration};

use crate::{provider::Reply, tool::Gate};

/// One request to the model, and what became of it.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub(super) round: u32,
    pub(super) repair: bool,
    pub(super) kind: AttemptKind,
    pub(super) gate: Option<Gate>,
    pub(super) latency: Duration,
    pub(super) reply: Option<Reply>,
}

impl Attempt {
    /// Which request of the run it was, from 1.
    #[must_use]
    pub fn round(&self) -> u32 {
        self.round
    }

    /// Whether the model had been asked to repair an answer before it.
    #[must_use]
    pub fn is_repair(&self) -> bool {
        self.repair
    }

    /// What became of it.
    #[must_use]
    pub fn kind(&self) -> AttemptKind {
        self.kind
    }

    /// The gate that stopped it, if one did.
    #[must_use]
    pub fn gate(&self) -> Option<Gate> {
        self.gate
    }

    /// How long the model took, with its client's retries and without the checks.
    #[must_use]
    pub fn latency(&self) -> Duration {
        self.latency
    }

    /// The reply, if one came. Nothing in it is trusted.
    #[must_use]
    pub fn reply(&self) -> Option<&Reply> {
        self.reply.as_ref()
    }
}

/// What became of an [`Attempt`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum AttemptKind {
    /// Its answer passed every gate.
    Accepted,
    /// The model called tools.
    Calls,
    /// The provider interrupted a long turn, and the next request continues it.
    Continued,
    /// The model declined, or the provider's filter blocked it.
    Refused,
    /// The reply was cut short by a limit, or stopped for an unknown reason.
    Incomplete,
    /// The reply was malformed or outside the schema.
    SchemaFailure,
    /// `authorize` said no.
    PolicyDenial,
    /// `validate` said no.
    SemanticFailure,
    /// The model or a check gave no answer.
    Unavailable,
    /// The run was cancelled or out of time first.
    Interrupted,
}

impl AttemptKind {
    /// Its stable name, such as `schema_failure`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Calls => "calls",
            Self::Continued => "continued",
            Self::Refused => "refused",
            Self::Incomplete => "incomplete",
            Self::SchemaFailure => "schema_failure",
            Self::PolicyDenial => "policy_denial",
            Self::SemanticFailure => "semantic_failure",
            Self::Unavailable => "unavailable",
            Self::Interrupted => "interrupted",
        }
    }
}

impl fmt::Display for AttemptKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
