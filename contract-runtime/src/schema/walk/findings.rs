//! What a walk has to say about a text.

use crate::schema::node::{Count, Float, NodeId, Translation};

/// Something about an accepted argument that matters to whoever reads it next.
#[derive(Clone)]
pub(crate) enum Note {
    /// The member at `key` is `null`, which stands for [`Graph::defaults`](crate::schema::node::Graph)`[default]`.
    Default { key: usize, null: usize, default: usize },
    /// The number from `at` to `end` reaches the function as `spelling`.
    Respell { at: usize, end: usize, spelling: Box<str> },
    /// The number at this position is an amount, which its type is handed as a string.
    AsText(usize),
    /// The value at `at` is adapted.
    Translate { at: usize, translation: Translation },
    /// Stands for the notes of a remembered verdict. None is left when a walk ends.
    Remembered(usize),
}

impl Note {
    pub(crate) fn position(&self) -> usize {
        match *self {
            Self::Default { key: at, .. }
            | Self::Respell { at, .. }
            | Self::AsText(at)
            | Self::Translate { at, .. }
            | Self::Remembered(at) => at,
        }
    }
}

/// One way in which a well-formed text breaks its schema.
#[derive(Clone, Copy)]
pub(crate) enum Fault<'a> {
    /// The value's type, size or content is not what this node describes.
    Mismatch(NodeId),
    Overflow(Float),
    /// As a 32-bit float, the number equals this bound, which is excluded.
    RoundsTo(&'a str),
    Amount(AmountFault),
    /// Found at the closing brace.
    Missing {
        name: &'a str,
        node: Option<NodeId>,
        has_default: bool,
    },
    /// A key that the object of this node does not have.
    UnknownKey(NodeId),
    /// A key that breaks this node, which is its object's `propertyNames`.
    BadKey(NodeId),
    RepeatedKey,
    /// The item equals the one at this index.
    RepeatedItem(usize),
    Contains {
        node: NodeId,
        wanted: Count,
        found: usize,
    },
    /// The value under `key` names no branch of this node's union.
    UnknownTag {
        union: NodeId,
        key: &'a str,
    },
    /// The value matches two branches of a `oneOf`.
    Ambiguous,
    /// The value matches this node, which stands under `not`.
    Forbidden(NodeId),
}

/// Why an amount that its own spelling's schema allows is refused.
#[derive(Clone, Copy)]
pub(crate) enum AmountFault {
    /// The number in the string breaks this node.
    AsNumber(NodeId),
    /// The number, written out as a string, breaks this node.
    AsString(NodeId),
    Unreadable,
    Over96Bits,
    OverADouble,
    Exponent,
}

pub(crate) struct Finding<'a> {
    pub(crate) at: usize,
    pub(crate) fault: Fault<'a>,
}

/// The first faults of a text, and how many there are in all.
#[derive(Default)]
pub(crate) struct Findings<'a> {
    pub(crate) kept: Vec<Finding<'a>>,
    pub(crate) total: usize,
    capacity: usize,
    /// Whether to look into the first of several branches that fit a value equally well.
    pub(super) may_guess: bool,
    /// Whether a branch fits no worse for a missing property that `null` would only leave out.
    pub(super) excuses_omissions: bool,
}

impl<'a> Findings<'a> {
    /// For an explanation, where a likely reading is better than none.
    pub(crate) fn to_explain(capacity: usize) -> Self {
        Self { capacity, may_guess: true, ..Self::default() }
    }

    /// For a repair, which must never rest on a guess.
    pub(crate) fn to_repair(capacity: usize, excuses_omissions: bool) -> Self {
        Self { capacity, excuses_omissions, ..Self::default() }
    }

    /// Whether further faults are only counted.
    pub(super) fn is_full(&self) -> bool {
        self.kept.len() >= self.capacity
    }

    #[cold]
    pub(super) fn record(&mut self, finding: Finding<'a>) {
        self.total += 1;
        if !self.is_full() {
            self.kept.push(finding);
        }
    }
}

/// Where a text stops being JSON that can be read.
#[derive(Clone, Copy)]
pub(crate) struct Malformed {
    pub(crate) at: usize,
    pub(crate) syntax: Syntax,
}

/// What had to come next.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Value,
    Key,
    Colon,
    CommaOrBrace,
    CommaOrBracket,
    Digit,
    RestOfString,
    End,
    /// Anything but another level of nesting.
    Depth,
}
