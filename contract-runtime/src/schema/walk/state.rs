//! What a walk carries along, and the moves that involve no schema.

use std::borrow::Cow;

use super::{
    findings::{Fault, Finding, Malformed, Note, Syntax},
    memory::Memory,
};
use crate::schema::{node::Graph, text::scan::skip_space};

/// The position after a value that passed, or that a recording walk has got through.
pub(super) type End = Option<usize>;

pub(super) struct Walk<'a> {
    pub(super) graph: &'a Graph,
    pub(super) text: &'a str,
    /// Whether a fault is kept and the walk goes on. If not, the walk is quiet.
    pub(super) is_recording: bool,
    /// Whether the text is the other spelling of an amount. It only has to keep the constraints of its node.
    pub(super) is_respelt_amount: bool,
    /// How many of the enclosing schemas may visit the value at hand again. Above zero, verdicts are remembered.
    pub(super) rivals: usize,
    /// How many values have been checked, which is the measure of what a verdict cost.
    pub(super) visits: usize,
    pub(super) notes: Vec<Note>,
    /// The undeclared keys of the open objects, with their positions.
    pub(super) other_keys: Vec<(Cow<'a, str>, usize)>,
    /// Why the walk ended, if the text is not JSON.
    pub(super) malformed: Malformed,
    pub(super) memory: Option<Box<Memory<'a>>>,
}

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn new(graph: &'a Graph, text: &'a str) -> Self {
        Self {
            graph,
            text,
            is_recording: false,
            is_respelt_amount: false,
            rivals: 0,
            visits: 0,
            notes: Vec::new(),
            other_keys: Vec::new(),
            malformed: Malformed { at: 0, syntax: Syntax::Value },
            memory: None,
        }
    }

    #[inline]
    pub(super) fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    #[inline]
    pub(super) fn byte(&self, at: usize) -> Option<u8> {
        self.bytes().get(at).copied()
    }

    /// The next byte that is not white space, and its position.
    #[inline]
    pub(super) fn next_byte(&self, at: usize) -> (Option<u8>, usize) {
        match self.byte(at) {
            Some(..=b' ') => {
                let at = skip_space(self.bytes(), at);
                (self.byte(at), at)
            }
            byte => (byte, at),
        }
    }

    pub(super) fn memory(&mut self) -> &mut Memory<'a> {
        self.memory.get_or_insert_default()
    }

    /// Runs `check`, which may visit a value more than once.
    #[inline]
    pub(super) fn among_rivals<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.rivals += 1;
        let result = check(self);
        self.rivals -= 1;
        result
    }

    /// Ends a quiet walk, by way of the caller's `?`. A recording one records the fault and goes on.
    #[inline]
    pub(super) fn fault(&mut self, at: usize, fault: Fault<'a>) -> Option<()> {
        if !self.is_recording {
            return None;
        }
        self.record(Finding { at, fault });
        Some(())
    }

    #[cold]
    fn record(&mut self, finding: Finding<'a>) {
        self.memory().findings.record(finding);
    }

    /// Ends any walk: the text is not JSON.
    #[cold]
    pub(super) fn malformed_at<T>(&mut self, at: usize, syntax: Syntax) -> Option<T> {
        self.malformed = Malformed { at, syntax };
        None
    }

    /// How many levels are left inside the container that opens at `at`.
    #[inline]
    pub(super) fn enter(&mut self, at: usize, levels: usize) -> Option<usize> {
        match levels.checked_sub(1) {
            None => self.malformed_at(at, Syntax::Depth),
            inside => inside,
        }
    }
}
