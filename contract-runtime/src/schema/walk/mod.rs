//! The checker: one walk over the text, guided by the nodes.
//!
//! A *quiet* walk stops at the first fault and allocates next to nothing. Only after one has failed does a *loud*
//! walk go through the same code, recording each fault and carrying on.
//!
//! # Why the work is linear
//!
//! A value is visited more than once only under *rivals*: the branches of a union, or any two schemas that apply
//! to the same value. The nodes form a tree except where they are shared or have steps, and under rivals those
//! remember their verdict for each position. So each pair of node and position is worked out once, apart from
//! verdicts that took fewer than [`memory::CHEAP`] visits, which cost no more than that to reach again.

mod array;
mod closest;
mod findings;
mod memory;
mod object;
mod scalar;
mod steps;
mod unevaluated;

use std::{borrow::Cow, mem};

pub(super) use self::findings::{Fault, Finding, Findings, Malformed, Note, Syntax};
use self::memory::Memory;
use super::{
    node::{Graph, Kinds, Node, NodeId},
    text::scan::skip_space,
};

/// The position after a value that passed, or that a loud walk has got through.
type End = Option<usize>;

/// Checks a whole text. If it passes, the notes on it come in the order of the text.
pub(super) fn check(graph: &Graph, root: NodeId, text: &str, depth: usize) -> Option<Vec<Note>> {
    let mut walk = Walk::new(graph, text);
    walk.document(root, depth)?;
    Some(if walk.notes.is_empty() { Vec::new() } else { walk.into_notes() })
}

/// Finds what is wrong with a text, into `findings`. Repeated keys hide other faults, as they leave no one value.
pub(super) fn diagnose<'a>(
    graph: &'a Graph,
    text: &'a str,
    depth: usize,
    findings: Findings<'a>,
) -> Result<Findings<'a>, Malformed> {
    let mut walk = Walk { is_loud: true, ..Walk::new(graph, text) };
    walk.memory().findings = findings;
    if walk.document(NodeId::ANYTHING, depth).is_none() {
        return Err(walk.malformed);
    }
    if walk.memory().findings.total == 0 {
        // A loud walk checks quietly before it looks closer, so it is its own rival.
        walk.rivals = 1;
        walk.document(graph.root, depth);
    }
    let mut findings = mem::take(&mut walk.memory().findings);
    findings.kept.sort_by_key(|finding| finding.at);
    Ok(findings)
}

struct Walk<'a> {
    graph: &'a Graph,
    text: &'a str,
    is_loud: bool,
    /// How many of the enclosing schemas may come back to the value at hand.
    rivals: usize,
    visits: usize,
    notes: Vec<Note>,
    /// The undeclared keys of the open objects, with their positions.
    other_keys: Vec<(Cow<'a, str>, usize)>,
    malformed: Malformed,
    memory: Option<Box<Memory<'a>>>,
}

impl<'a> Walk<'a> {
    #[inline]
    fn new(graph: &'a Graph, text: &'a str) -> Self {
        Self {
            graph,
            text,
            is_loud: false,
            rivals: 0,
            visits: 0,
            notes: Vec::new(),
            other_keys: Vec::new(),
            malformed: Malformed { at: 0, syntax: Syntax::Value },
            memory: None,
        }
    }

    #[inline]
    fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    #[inline]
    fn byte(&self, at: usize) -> Option<u8> {
        self.bytes().get(at).copied()
    }

    /// The next byte that is not white space, and its position.
    #[inline]
    fn next_byte(&self, at: usize) -> (Option<u8>, usize) {
        match self.byte(at) {
            Some(..=b' ') => {
                let at = skip_space(self.bytes(), at);
                (self.byte(at), at)
            }
            byte => (byte, at),
        }
    }

    #[inline]
    fn document(&mut self, root: NodeId, depth: usize) -> End {
        let end = self.value(root, self.next_byte(0).1, depth)?;
        match self.next_byte(end) {
            (None, end) => Some(end),
            (Some(_), at) => self.broken(at, Syntax::End),
        }
    }

    /// Checks the value that starts at `at`, in which containers may nest `room` deep.
    #[inline]
    fn value(&mut self, id: NodeId, at: usize, room: usize) -> End {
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

    #[inline]
    fn own_rules(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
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
    fn attempt(&mut self, id: NodeId, at: usize, room: usize) -> End {
        self.quietly(|walk| walk.value(id, at, room))
    }

    #[inline]
    fn quietly(&mut self, check: impl FnOnce(&mut Self) -> End) -> End {
        let (notes, other_keys) = (self.notes.len(), self.other_keys.len());
        let was_loud = mem::replace(&mut self.is_loud, false);
        let end = check(self);
        self.is_loud = was_loud;
        if end.is_none() {
            self.notes.truncate(notes);
            self.other_keys.truncate(other_keys);
        }
        end
    }

    /// Runs `check`, which may visit a value more than once.
    #[inline]
    fn among_rivals<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.rivals += 1;
        let result = check(self);
        self.rivals -= 1;
        result
    }

    fn skip(&mut self, at: usize, room: usize) -> End {
        self.attempt(NodeId::ANYTHING, at, room)
    }

    /// Ends a quiet walk. A loud one records the fault and goes on.
    #[inline]
    fn fault(&mut self, at: usize, fault: Fault<'a>) -> Option<()> {
        self.is_loud.then(|| self.record(Finding { at, fault }))
    }

    #[cold]
    fn record(&mut self, finding: Finding<'a>) {
        self.memory().findings.record(finding);
    }

    /// A fault in the whole value at `at`, which is not looked into.
    #[cold]
    fn refuse(&mut self, at: usize, fault: Fault<'a>, room: usize) -> End {
        self.fault(at, fault)?;
        self.skip(at, room)
    }

    /// Ends any walk: the text is not JSON.
    #[cold]
    fn broken<T>(&mut self, at: usize, syntax: Syntax) -> Option<T> {
        self.malformed = Malformed { at, syntax };
        None
    }

    /// The room that is left inside the container that opens at `at`.
    #[inline]
    fn enter(&mut self, at: usize, room: usize) -> Option<usize> {
        room.checked_sub(1).or_else(|| self.broken(at, Syntax::Depth))
    }
}
