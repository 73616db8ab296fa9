//! Sends each value to the code for its type, or answers from memory.

use std::mem;

use super::{
    findings::{Fault, Note, Syntax},
    memory::{CHEAP, LONG},
    state::{End, Walk},
};
use crate::schema::node::{Kinds, Node, NodeId};

impl<'a> Walk<'a> {
    /// Checks the whole text, which must be one value.
    #[inline]
    pub(super) fn document(&mut self, root: NodeId, depth: usize) -> End {
        let end = self.value(root, self.next_byte(0).1, depth)?;
        match self.next_byte(end) {
            (None, end) => Some(end),
            (Some(_), at) => self.malformed_at(at, Syntax::End),
        }
    }

    /// Checks the value that starts at `at`, in which containers may nest `levels` deep.
    #[inline]
    pub(super) fn value(&mut self, id: NodeId, at: usize, levels: usize) -> End {
        self.visits += 1;
        let node = &self.graph[id];
        if node.steps.is_empty() && !node.is_shared {
            self.own_rules(id, node, at, levels)
        } else if self.rivals == 0 {
            self.all_rules(id, node, at, levels)
        } else {
            self.remembered(id, node, at, levels)
        }
    }

    /// Checks all that the node asks apart from its steps.
    #[inline]
    pub(super) fn own_rules(&mut self, id: NodeId, node: &'a Node, at: usize, levels: usize) -> End {
        match self.byte(at) {
            Some(b'"') => self.string(id, node, at),
            Some(b'-' | b'0'..=b'9') => self.number(id, node, at),
            Some(b'{') if node.kinds.meets(Kinds::OBJECT) => self.object(id, node, at, levels),
            Some(b'[') if node.kinds.meets(Kinds::ARRAY) => self.array(id, node, at, levels),
            Some(b'{' | b'[') => self.fault_and_skip(at, Fault::Mismatch(id), levels),
            _ => self.word(id, node, at),
        }
    }

    /// Checks quietly, and leaves no trace if the value fails.
    pub(super) fn attempt(&mut self, id: NodeId, at: usize, levels: usize) -> End {
        let (notes, other_keys) = (self.notes.len(), self.other_keys.len());
        let was_recording = mem::replace(&mut self.is_recording, false);
        let end = self.value(id, at, levels);
        self.is_recording = was_recording;
        if end.is_none() {
            self.notes.truncate(notes);
            self.other_keys.truncate(other_keys);
        }
        end
    }

    pub(super) fn passes(&mut self, id: NodeId, at: usize, levels: usize) -> bool {
        self.attempt(id, at, levels).is_some()
    }

    /// Passes over a value, checking only that it is JSON.
    pub(super) fn skip(&mut self, at: usize, levels: usize) -> End {
        self.attempt(NodeId::ANYTHING, at, levels)
    }

    /// Finds fault with the whole value at `at`, and passes over what is inside it.
    #[cold]
    pub(super) fn fault_and_skip(&mut self, at: usize, fault: Fault<'a>, levels: usize) -> End {
        self.fault(at, fault)?;
        self.skip(at, levels)
    }

    /// Checks a value that a rival may have brought to this node before, or may bring again.
    fn remembered(&mut self, id: NodeId, node: &'a Node, at: usize, levels: usize) -> End {
        if self.is_recording {
            return self.explained_once(id, node, at, levels);
        }
        if let Some(memory) = &self.memory
            && let Some(verdict) = memory.recall(id, at)
        {
            self.notes.extend(verdict.notes.map(Note::Remembered));
            return verdict.end;
        }
        let (visits_before, notes_before) = (self.visits, self.notes.len());
        let end = self.all_rules(id, node, at, levels);
        let was_costly = self.visits - visits_before >= CHEAP || end.is_some_and(|end| end - at >= LONG);
        if was_costly {
            let notes = self.notes.split_off(notes_before);
            let verdict = self.memory().remember(id, at, end, notes);
            self.notes.extend(verdict.notes.map(Note::Remembered));
        }
        end
    }

    /// Records the faults of a value at a node once, however many rivals bring it there.
    fn explained_once(&mut self, id: NodeId, node: &'a Node, at: usize, levels: usize) -> End {
        if let Some(end) = self.attempt(id, at, levels) {
            return Some(end);
        }
        let is_new = self.memory().explained.insert((id, at));
        if is_new { self.all_rules(id, node, at, levels) } else { self.skip(at, levels) }
    }
}
