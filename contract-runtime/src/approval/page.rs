//! Listing proposals a page at a time.

use std::{fmt, str::FromStr, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::{ledger::Timestamp, terms::call_key};
use crate::tool::{Digest, ParseError, Principal, Proposal, ProposalId, ProposalState};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 500;

/// Which proposals [`Approver::list`](super::Approver::list) gives. Each condition that is added must hold.
///
/// ```
/// use contract_runtime::{ProposalState, approval::Query};
///
/// let urgent_refunds = Query::in_state(ProposalState::Pending).for_tool("refund").most_urgent_first();
/// let one_order = Query::all().on_target("order-17");
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Query {
    pub(super) state: Option<ProposalState>,
    pub(super) tool: Option<String>,
    pub(super) asker: Option<Principal>,
    pub(super) target: Option<String>,
    pub(super) call: Option<Digest>,
    pub(super) since: Option<Timestamp>,
    pub(super) until: Option<Timestamp>,
    pub(super) most_urgent_first: bool,
    pub(super) after: Option<Cursor>,
    pub(super) limit: u32,
}

impl Query {
    /// The number at which [`Approver::count`](super::Approver::count) stops, so that a count stays cheap.
    pub const MOST_COUNTED: u32 = 1000;

    /// Proposals in any state.
    pub fn all() -> Self {
        Self {
            state: None,
            tool: None,
            asker: None,
            target: None,
            call: None,
            since: None,
            until: None,
            most_urgent_first: false,
            after: None,
            limit: DEFAULT_LIMIT,
        }
    }

    /// Proposals in one state.
    pub fn in_state(state: ProposalState) -> Self {
        Self { state: Some(state), ..Self::all() }
    }

    /// Only those of this tool.
    pub fn for_tool(self, tool: impl Into<String>) -> Self {
        Self { tool: Some(tool.into()), ..self }
    }

    /// Only those that were asked for on this principal's behalf.
    pub fn asked_by(self, asker: Principal) -> Self {
        Self { asker: Some(asker), ..self }
    }

    /// Only those whose target is exactly this text, with whatever tool.
    pub fn on_target(self, target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Only those of the same call as `proposal`: the same asker, tool and arguments, before any amendment.
    pub fn same_call_as(self, proposal: &Proposal) -> Self {
        let arguments = proposal.amendment().map_or(proposal.arguments(), |it| it.original_arguments());
        Self {
            call: Some(call_key(proposal.principal(), proposal.tool(), Digest::of(arguments.as_bytes()))),
            ..self
        }
    }

    /// Only those proposed at this time or later.
    pub fn since(self, time: SystemTime) -> Self {
        Self { since: Some(time.into()), ..self }
    }

    /// Only those proposed before this time.
    pub fn until(self, time: SystemTime) -> Self {
        Self { until: Some(time.into()), ..self }
    }

    /// Orders pending, approved or running proposals by [when they expire](Proposal::expires_at), the soonest first.
    ///
    /// If the query is for any other state, or for all states, the oldest come first.
    pub fn most_urgent_first(self) -> Self {
        Self { most_urgent_first: true, ..self }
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

/// Proposals in the order of their [`Query`]: by default, the newest first.
#[derive(Debug, Clone, Serialize)]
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

    /// Where the next page starts, if there is one. If a view policy hides many proposals, a page can be short
    /// although more follow.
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
