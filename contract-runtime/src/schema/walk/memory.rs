//! Verdicts that are kept, so that rival schemas do not repeat each other's work.

use foldhash::{HashMap, HashSet};

use super::{End, Findings, Note, Walk};
use crate::schema::{
    node::{Node, NodeId},
    text::equality::Hashes,
};

/// A verdict that took fewer visits is reached again. That way small inputs allocate nothing.
pub(super) const CHEAP: usize = 32;

/// Nor is a verdict cheap if its value has this many bytes.
const LONG: usize = 1024;

/// The state that most walks never need.
#[derive(Default)]
pub(super) struct Memory<'a> {
    pub(super) findings: Findings<'a>,
    pub(super) hashes: Hashes,
    /// For a node and a position: the verdict, and its place in `notes` if it has any.
    verdicts: HashMap<(NodeId, usize), (End, Option<usize>)>,
    notes: Vec<Vec<Note>>,
    /// The nodes and positions whose faults are already recorded.
    explained: HashSet<(NodeId, usize)>,
}

impl<'a> Walk<'a> {
    pub(super) fn memory(&mut self) -> &mut Memory<'a> {
        self.memory.get_or_insert_default()
    }

    pub(super) fn remembered(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        if self.is_loud {
            return self.explained_once(id, node, at, room);
        }
        if let Some(&(end, notes)) = self.memory.as_ref().and_then(|memory| memory.verdicts.get(&(id, at))) {
            self.notes.extend(notes.map(Note::Remembered));
            return end;
        }
        let (visits, notes) = (self.visits, self.notes.len());
        let end = self.all_rules(id, node, at, room);
        if self.visits - visits >= CHEAP || end.is_some_and(|end| end - at >= LONG) {
            self.remember((id, at), end, notes);
        }
        end
    }

    /// Keeps a verdict. Its notes become a single one, so that recalling it takes constant time.
    fn remember(&mut self, key: (NodeId, usize), end: End, first_note: usize) {
        let notes = self.notes.split_off(first_note);
        let memory = self.memory();
        let place = (end.is_some() && !notes.is_empty()).then(|| {
            memory.notes.push(notes);
            memory.notes.len() - 1
        });
        memory.verdicts.insert(key, (end, place));
        self.notes.extend(place.map(Note::Remembered));
    }

    fn explained_once(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        self.attempt(id, at, room).or_else(|| {
            if self.memory().explained.insert((id, at)) {
                self.all_rules(id, node, at, room)
            } else {
                self.skip(at, room)
            }
        })
    }

    /// The notes in the order of the text, with each position once.
    pub(super) fn into_notes(self) -> Vec<Note> {
        let mut notes = self.notes;
        if let Some(mut memory) = self.memory {
            let mut pending = std::mem::take(&mut notes);
            while let Some(note) = pending.pop() {
                match note {
                    Note::Remembered(place) => pending.append(&mut memory.notes[place]),
                    note => notes.push(note),
                }
            }
        }
        let position = |note: &Note| match *note {
            Note::Default { key: at, .. } | Note::Respell { at, .. } | Note::Remembered(at) => at,
        };
        notes.sort_unstable_by_key(position);
        notes.dedup_by_key(|note| position(note));
        notes
    }
}
