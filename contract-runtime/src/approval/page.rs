//! Listing proposals a page at a time.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::ledger::Timestamp;
use crate::tool::{ParseError, Proposal, ProposalId, ProposalState};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 500;

/// Which proposals [`Approver::list`](super::Approver::list) gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Query {
    pub(super) state: Option<ProposalState>,
    pub(super) after: Option<Cursor>,
    pub(super) limit: u32,
}

impl Query {
    /// Proposals in any state.
    pub fn all() -> Self {
        Self { state: None, after: None, limit: DEFAULT_LIMIT }
    }

    /// Proposals in one state.
    pub fn in_state(state: ProposalState) -> Self {
        Self { state: Some(state), ..Self::all() }
    }

    /// Continues from a page's [`next`](Page::next). `None` is the first page.
    pub fn after(self, cursor: impl Into<Option<Cursor>>) -> Self {
        Self { after: cursor.into(), ..self }
    }

    /// Sets the size of a page, within 1 to 500. The default is 50.
    pub fn with_limit(self, limit: u32) -> Self {
        Self { limit: limit.clamp(1, MAX_LIMIT), ..self }
    }
}

impl From<ProposalState> for Query {
    fn from(state: ProposalState) -> Self {
        Self::in_state(state)
    }
}

/// Proposals, newest first.
#[derive(Debug, Clone)]
pub struct Page {
    pub(super) proposals: Vec<Proposal>,
    pub(super) next: Option<Cursor>,
}

impl Page {
    /// The proposals on this page.
    #[must_use]
    pub fn proposals(&self) -> &[Proposal] {
        &self.proposals
    }

    /// Where the next page starts, if there is one.
    #[must_use]
    pub fn next(&self) -> Option<Cursor> {
        self.next
    }
}

/// A place in a listing. It stays valid as proposals come and go, and its text is safe in a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Cursor(pub(super) Timestamp, pub(super) ProposalId);

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.as_micros(), self.1)
    }
}

impl FromStr for Cursor {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.split_once('.')
            .and_then(|(time, id)| Some(Self(Timestamp::from_micros(time.parse().ok()?), id.parse().ok()?)))
            .ok_or(ParseError::expected("a cursor from an earlier page"))
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}

impl TryFrom<String> for Cursor {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}
