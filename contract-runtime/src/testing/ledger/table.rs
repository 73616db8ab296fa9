//! Rows made up for a check, and the ledger that they go into.

use std::sync::Arc;

use super::support::fresh;
use crate::approval::{
    Digest, ProposalId, ProposalState,
    ProposalState::{Pending, Running},
    ledger::{Insertion, Ledger, Lookup, Row, Timestamp},
};

pub(super) const RACERS: usize = 16;
pub(super) const NO_CAP: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Table(pub(super) Arc<dyn Ledger>);

/// Times in 1970, so that pruning them touches no real row.
pub(super) fn at(micros: i64) -> Timestamp {
    Timestamp::from_micros(micros)
}

pub(super) fn key() -> Digest {
    Digest::from_bytes(fresh())
}

/// A pending row that has nothing in common with any other.
pub(super) fn row() -> Row {
    Row {
        revision: 1,
        tenant: key(),
        principal: key(),
        call: key(),
        target: key(),
        effect: key(),
        created_at: at(100),
        changed_at: at(100),
        lapses_at: Some(at(i64::MAX)),
        arguments: "{}".into(),
        terms: "{}".into(),
        progress: r#"{"format":1}"#.into(),
        ..Row::new(ProposalId::from_bytes(fresh()), Pending)
    }
}

pub(super) fn next(row: &Row, state: ProposalState) -> Row {
    let lapses_at = row.lapses_at.filter(|_| state.is_open() || state == Running);
    Row { revision: row.revision + 1, state, lapses_at, ..row.clone() }
}

pub(super) fn ids(rows: &[Row]) -> Vec<ProposalId> {
    let mut ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

impl Table {
    pub(super) async fn insert(&self, row: &Row, cap: u32) -> Insertion {
        self.0.insert(row, r#""1""#, cap).await.expect("insert answers")
    }

    pub(super) async fn update(&self, row: &Row, before: Option<Timestamp>) -> bool {
        self.0.update(row, &format!(r#""{}""#, row.revision), before).await.expect("update answers")
    }

    /// Stores a pending row, and then moves it to `state`.
    pub(super) async fn put(&self, row: Row, state: ProposalState) -> Row {
        assert_eq!(self.insert(&row, NO_CAP).await, Insertion::Stored, "a row that breaks no rule is stored");
        let row = next(&row, state);
        assert!(self.update(&row, None).await, "an update to {state} that breaks no rule is made");
        row
    }

    pub(super) async fn find(&self, lookup: Lookup) -> Vec<Row> {
        self.0.find(lookup).await.expect("find answers").rows
    }

    pub(super) async fn get(&self, id: ProposalId) -> Option<Row> {
        self.find(Lookup { id: Some(id), ..Lookup::default() }).await.pop()
    }

    pub(super) async fn events(&self, id: ProposalId) -> Vec<String> {
        self.0.events(id).await.expect("events answers")
    }
}
