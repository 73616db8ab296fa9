//! Verdicts that are kept, so that rival schemas do not repeat each other's work.

use foldhash::{HashMap, HashSet};

use super::findings::{Findings, Note};
use crate::schema::{node::NodeId, text::equality::Hashes};

/// A verdict that took fewer visits than this is not kept, so that small inputs allocate nothing.
pub(super) const CHEAP: usize = 32;

/// A verdict on a value of this many bytes is always kept, since one visit can read a long string.
pub(super) const LONG: usize = 1024;

/// The state that most walks never need.
#[derive(Default)]
pub(super) struct Memory<'a> {
    pub(super) findings: Findings<'a>,
    pub(super) hashes: Hashes,
    /// The nodes and positions whose faults are already recorded.
    pub(super) explained: HashSet<(NodeId, usize)>,
    verdicts: HashMap<(NodeId, usize), Verdict>,
    notes: Vec<Vec<Note>>,
}

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// Where the value ends, if it passed.
    pub(super) end: Option<usize>,
    /// The place of its notes, if it has any. One number stands for all, so that recalling takes constant time.
    pub(super) notes: Option<usize>,
}

impl Memory<'_> {
    pub(super) fn recall(&self, id: NodeId, at: usize) -> Option<Verdict> {
        self.verdicts.get(&(id, at)).copied()
    }

    pub(super) fn remember(
        &mut self,
        id: NodeId,
        at: usize,
        end: Option<usize>,
        notes: Vec<Note>,
    ) -> Verdict {
        let mut verdict = Verdict { end, notes: None };
        if end.is_some() && !notes.is_empty() {
            verdict.notes = Some(self.notes.len());
            self.notes.push(notes);
        }
        self.verdicts.insert((id, at), verdict);
        verdict
    }

    /// Replaces each [`Note::Remembered`] by the notes that it stands for. They are moved, so each comes once.
    pub(super) fn unfold(&mut self, mut pending: Vec<Note>) -> Vec<Note> {
        let mut notes = Vec::new();
        while let Some(note) = pending.pop() {
            match note {
                Note::Remembered(place) => pending.append(&mut self.notes[place]),
                note => notes.push(note),
            }
        }
        notes
    }
}
