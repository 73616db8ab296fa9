//! Sends each value to the code for its type, or answers from memory.

use std::mem;

use super::{
    findings::{Fault, Note, Syntax},
    memory::{CHEAP, LONG},
    state::{End, Walk},
};
use crate::schema::node::{Kinds, Node, NodeId};

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn document(&mut self, root: NodeId, depth: usize) -> End {
        let end = self.value(root, self.next_byte(0).1, depth)?;
        match self.next_byte(end) {
            (None, end) => Some(end),
            (Some(_), at) => self.broken(at, Syntax::End),
        }
    }

    /// Checks the value that starts at `at`, in which containers may nest `room` deep.
    #[inline]
    pub(super) fn value(&mut self, id: NodeId, at: usize, room: usize) -> End {
        self.visits += 1;
        let node = &self.graph[id];
        if node.steps.is_empty() && !node.is_shared {
            self.own_rules(id, node, at, room)
        } else if self.rivals == 0 {
            self.all_rules(id, node, at, room)
        } else {
            self.remembered(id, node, at, room)
        }
    }

    /// Checks all that the node asks apart from its steps.
    #[inline]
    pub(super) fn own_rules(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        match self.byte(at) {
            Some(b'"') => self.string(id, node, at),
            Some(b'-' | b'0'..=b'9') => self.number(id, node, at),
            Some(b'{') if node.kinds.meets(Kinds::OBJECT) => self.object(id, node, at, room),
            Some(b'[') if node.kinds.meets(Kinds::ARRAY) => self.array(id, node, at, room),
            Some(b'{' | b'[') => self.refuse(at, Fault::Mismatch(id), room),
            _ => self.word(id, node, at),
        }
    }

    /// Checks quietly, and leaves no trace if the value fails.
    pub(super) fn attempt(&mut self, id: NodeId, at: usize, room: usize) -> End {
        let (notes, other_keys) = (self.notes.len(), self.other_keys.len());
        let was_loud = mem::replace(&mut self.is_loud, false);
        let end = self.value(id, at, room);
        self.is_loud = was_loud;
        if end.is_none() {
            self.notes.truncate(notes);
            self.other_keys.truncate(other_keys);
        }
        end
    }

    pub(super) fn passes(&mut self, id: NodeId, at: usize, room: usize) -> bool {
        self.attempt(id, at, room).is_some()
    }

    pub(super) fn skip(&mut self, at: usize, room: usize) -> End {
        self.attempt(NodeId::ANYTHING, at, room)
    }

    /// A fault in the whole value at `at`, which is not looked into.
    #[cold]
    pub(super) fn refuse(&mut self, at: usize, fault: Fault<'a>, room: usize) -> End {
        self.fault(at, fault)?;
        self.skip(at, room)
    }

    /// Checks a value that a rival may have brought to this node before, or may bring again.
    fn remembered(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        if self.is_loud {
            return self.explained_once(id, node, at, room);
        }
        if let Some(memory) = &self.memory
            && let Some(verdict) = memory.recall(id, at)
        {
            self.notes.extend(verdict.notes.map(Note::Remembered));
            return verdict.end;
        }
        let (visits_before, notes_before) = (self.visits, self.notes.len());
        let end = self.all_rules(id, node, at, room);
        let was_costly = self.visits - visits_before >= CHEAP || end.is_some_and(|end| end - at >= LONG);
        if was_costly {
            let notes = self.notes.split_off(notes_before);
            let verdict = self.memory().remember(id, at, end, notes);
            self.notes.extend(verdict.notes.map(Note::Remembered));
        }
        end
    }

    /// Two ways to one node would otherwise report each of its faults twice.
    fn explained_once(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        if let Some(end) = self.attempt(id, at, room) {
            return Some(end);
        }
        let is_new = self.memory().explained.insert((id, at));
        if is_new { self.all_rules(id, node, at, room) } else { self.skip(at, room) }
    }
}
