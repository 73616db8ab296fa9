//! The plain data that passes between the library and a ledger.

use std::sync::Arc;

use super::time::Timestamp;
use crate::tool::{Digest, ProposalId, ProposalState};

/// One proposal as a ledger keeps it: columns to search by, and texts that it need not understand.
///
/// A ledger gives every field back exactly as it got it. No text holds U+0000, and whatever is indexed is a hash,
/// so no name or argument can be too long or too odd for a database. What later versions store goes in the texts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The primary key.
    pub id: ProposalId,
    /// 1 when inserted, and one more with each update.
    pub revision: u32,
    /// Where the proposal stands.
    pub state: ProposalState,
    /// A hash of the tenant. It never changes, nor do the four hashes below.
    pub tenant: Digest,
    /// A hash of tenant and principal.
    pub principal: Digest,
    /// A hash of tenant, principal, tool and arguments. Unique among rows that are not finished.
    pub call: Digest,
    /// A hash of tenant, tool and target. Unique among rows that are fencing.
    pub target: Digest,
    /// A hash of tenant, tool, target and arguments, which identical writes share.
    pub effect: Digest,
    /// When it was proposed. It never changes.
    pub created_at: Timestamp,
    /// When it entered its state.
    pub changed_at: Timestamp,
    /// When its state runs out. Only pending, approved and running rows have one.
    pub lapses_at: Option<Timestamp>,
    /// The arguments, as canonical JSON. They never change.
    pub arguments: Arc<str>,
    /// Who asks for what, as JSON. It never changes.
    pub terms: Arc<str>,
    /// The approval, the attempt and the result, as JSON.
    pub progress: Arc<str>,
    /// A signature over all the rest.
    pub seal: String,
}

impl Row {
    /// A row to fill in from storage. Its other fields are zero or empty.
    #[must_use]
    pub fn new(id: ProposalId, state: ProposalState) -> Self {
        let (zero, epoch) = (Digest::from_bytes([0; 32]), Timestamp::default());
        Self {
            id,
            revision: 0,
            state,
            tenant: zero,
            principal: zero,
            call: zero,
            target: zero,
            effect: zero,
            created_at: epoch,
            changed_at: epoch,
            lapses_at: None,
            arguments: Arc::default(),
            terms: Arc::default(),
            progress: Arc::default(),
            seal: String::new(),
        }
    }
}

/// What [`Ledger::find`](super::Ledger::find) looks for. Each field that is set adds its rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lookup {
    /// The row with this id.
    pub id: Option<ProposalId>,
    /// Of the rows with this `call`: the one that is not finished, and the denied or revoked one with the highest
    /// `changed_at`.
    pub call: Option<Digest>,
    /// The running or uncertain row with this `target`.
    pub target: Option<Digest>,
    /// Of the succeeded rows with this `effect`, the one with the highest `changed_at`.
    pub effect: Option<Digest>,
    /// Of the rows with this `target`: the pending or approved one with the highest `lapses_at`, and the denied or
    /// revoked one with the highest `changed_at`. Only a ledger that has [`Quotas`](super::Quotas) is asked this.
    pub contested: Option<Digest>,
}

/// Rows, with the time at which they were read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The ledger's clock.
    pub now: Timestamp,
    /// The rows, in any order. One that matches twice may be there twice.
    pub rows: Vec<Row>,
}

impl Snapshot {
    /// These rows, read at `now`.
    #[must_use]
    pub fn new(now: Timestamp, rows: Vec<Row>) -> Self {
        Self { now, rows }
    }
}

/// What [`Ledger::list`](super::Ledger::list) gives: rows in descending order of `(created_at, id)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// Only rows with this `tenant`.
    pub tenant: Digest,
    /// Only rows in this state.
    pub state: ProposalState,
    /// Only rows whose `(created_at, id)` is less than this.
    pub below: Option<(Timestamp, ProposalId)>,
    /// At most this many.
    pub limit: u32,
}

/// How [`Ledger::insert`](super::Ledger::insert) ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Insertion {
    /// The row and its event are stored.
    Stored,
    /// A row has this id, or one that is not finished has this `call`.
    Duplicate,
    /// The principal is at the cap. If the row is a duplicate too, either answer will do.
    Full,
}
