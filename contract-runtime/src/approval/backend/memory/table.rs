//! Rows with their events, and one ordered index that serves every operation.

use std::{
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};

use crate::{
    approval::backend::{
        row::Row,
        search::{Order, Search},
        time::Timestamp,
    },
    tool::{Digest, ProposalId, ProposalState},
};

/// Rows that some operation looks for together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Unfinished(Digest),
    Fencing(Digest),
    Refused(Digest),
    Succeeded(Digest),
    Open(Digest),
    OpenOnTarget(Digest),
    RefusedOnTarget(Digest),
    Lapsing(Option<Digest>),
    Listed(Digest, ProposalState),
    ListedByLapse(Digest, ProposalState),
    ListedByCall(Digest, ProposalState),
    Finished,
}

/// A row's place in a group.
type Place = (Timestamp, ProposalId);

const FIRST: Place = (Timestamp::from_micros(i64::MIN), ProposalId::from_bytes([0; 16]));
const LAST: Place = (Timestamp::from_micros(i64::MAX), ProposalId::from_bytes([u8::MAX; 16]));
pub(super) const ALWAYS: RangeInclusive<Place> = FIRST..=LAST;

pub(super) fn until(time: Timestamp) -> RangeInclusive<Place> {
    FIRST..=(time, LAST.1)
}

pub(super) fn later_than(time: Timestamp) -> RangeInclusive<Place> {
    (time, LAST.1)..=LAST
}

/// The groups that a row is in, each with the time that orders it there.
fn index_entries(row: &Row) -> impl Iterator<Item = (Group, Place)> {
    let changed_if = |member: bool| member.then_some(row.changed_at);
    let lapse_if_open = row.lapses_at.filter(|_| row.state.is_open());
    [
        (Group::Unfinished(row.call), changed_if(!row.state.is_finished())),
        (Group::Fencing(row.target), changed_if(row.state.is_fencing())),
        (Group::Refused(row.call), changed_if(row.state.is_refused())),
        (Group::Succeeded(row.effect), changed_if(row.state == ProposalState::Succeeded)),
        (Group::Open(row.principal), lapse_if_open),
        (Group::OpenOnTarget(row.target), lapse_if_open),
        (Group::RefusedOnTarget(row.target), changed_if(row.state.is_refused())),
        (Group::Lapsing(None), row.lapses_at),
        (Group::Lapsing(Some(row.tenant)), row.lapses_at),
        (Group::Listed(row.tenant, row.state), Some(row.created_at)),
        (Group::ListedByLapse(row.tenant, row.state), row.lapses_at),
        (Group::ListedByCall(row.call, row.state), Some(row.created_at)),
        (Group::Finished, changed_if(row.state.is_finished())),
    ]
    .into_iter()
    .filter_map(|(group, time)| Some((group, (time?, row.id))))
}

#[derive(Default)]
pub(super) struct Table {
    rows: HashMap<ProposalId, (Row, Vec<String>)>,
    index: BTreeSet<(Group, Place)>,
}

impl Table {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn row(&self, id: ProposalId) -> Option<&Row> {
        self.rows.get(&id).map(|(row, _)| row)
    }

    pub(super) fn events(&self, id: ProposalId) -> &[String] {
        self.rows.get(&id).map_or(&[], |(_, events)| events)
    }

    pub(super) fn rows(
        &self,
        group: Group,
        span: RangeInclusive<Place>,
    ) -> impl DoubleEndedIterator<Item = &Row> {
        self.index
            .range((group, *span.start())..=(group, *span.end()))
            .filter_map(|&(_, (_, id))| self.row(id))
    }

    pub(super) fn search<'a>(&'a self, search: &Search) -> Vec<&'a Row> {
        let (limit, matches) = (search.limit as usize, |row: &&Row| search.matches(row));
        let listed = match search.call {
            Some(call) => Group::ListedByCall(call, search.state),
            None => Group::Listed(search.tenant, search.state),
        };
        let onwards = search.after.unwrap_or(FIRST)..=LAST;
        match search.order {
            Order::Newest => {
                let span = FIRST..=search.after.unwrap_or(LAST);
                self.rows(listed, span).rev().filter(matches).take(limit).collect()
            }
            Order::Oldest => self.rows(listed, onwards).filter(matches).take(limit).collect(),
            Order::Soonest => {
                let live = search.lapses_after.map_or(FIRST, |time| (time, LAST.1));
                let group = Group::ListedByLapse(search.tenant, search.state);
                self.rows(group, live.max(*onwards.start())..=LAST).filter(matches).take(limit).collect()
            }
        }
    }

    /// Whether the row is new or the next revision, and breaks no unique rule.
    pub(super) fn admits(&self, row: &Row, is_new: bool) -> bool {
        let follows = match self.row(row.id) {
            Some(stored) => !is_new && stored.revision.checked_add(1) == Some(row.revision),
            None => is_new,
        };
        let collides = index_entries(row)
            .filter(|(group, _)| matches!(group, Group::Unfinished(_) | Group::Fencing(_)))
            .any(|(group, _)| self.rows(group, ALWAYS).any(|holder| holder.id != row.id));
        follows && !collides
    }

    pub(super) fn put(&mut self, row: &Row, event: &str) {
        let mut events = self.remove(row.id);
        events.push(event.to_owned());
        self.index.extend(index_entries(row));
        self.rows.insert(row.id, (row.clone(), events));
    }

    /// Takes a row out, and gives its events.
    pub(super) fn remove(&mut self, id: ProposalId) -> Vec<String> {
        let Some((row, events)) = self.rows.remove(&id) else { return Vec::new() };
        for entry in index_entries(&row) {
            self.index.remove(&entry);
        }
        events
    }
}
