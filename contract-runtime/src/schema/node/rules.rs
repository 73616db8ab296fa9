//! What a node asks of each type of value.

use std::ops::{Index, RangeInclusive};

use foldhash::HashMap;

use super::id::NodeId;
use crate::schema::{formats::Format, pattern::Pattern, text::scan::rest};

/// `enum` or `const`.
pub(crate) struct Choices {
    pub(crate) strings: Names,
    /// The hash and JSON text of the other values, sorted by hash.
    pub(crate) others: Vec<(u64, Box<str>)>,
    /// The JSON text of every value, in the schema's order.
    pub(crate) listed: Vec<Box<str>>,
}

/// Strings in a fixed order, each found in constant time.
#[derive(Default)]
pub(crate) struct Names {
    list: Vec<Box<str>>,
    /// Empty while the list is short enough to search.
    index: HashMap<Box<str>, usize>,
}

impl Names {
    pub(crate) fn new(list: Vec<Box<str>>) -> Self {
        let index = if list.len() > 8 { list.iter().cloned().zip(0..).collect() } else { HashMap::default() };
        Self { list, index }
    }

    #[inline]
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        if self.index.is_empty() {
            self.list.iter().position(|known| **known == *name)
        } else {
            self.index.get(name).copied()
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.list.iter().map(|name| &**name)
    }
}

impl Index<usize> for Names {
    type Output = str;

    fn index(&self, position: usize) -> &str {
        &self.list[position]
    }
}

/// The least and the most of something that is counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Count {
    pub(crate) min: usize,
    pub(crate) max: usize,
}

impl Default for Count {
    fn default() -> Self {
        Self { min: 0, max: usize::MAX }
    }
}

impl Count {
    #[inline]
    pub(crate) fn allows(self, count: usize) -> bool {
        self.min <= count && count <= self.max
    }
}

pub(crate) struct StringRules {
    pub(crate) length: Count,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) format: Option<&'static Format>,
}

#[derive(Default)]
pub(crate) struct NumberRules {
    pub(crate) sure: SureNumbers,
    pub(crate) exact: Option<Box<ExactRules>>,
}

/// The numbers that are known to pass, and need no exact arithmetic. By default there are none.
pub(crate) struct SureNumbers {
    /// Plain integers in this range.
    pub(crate) integers: RangeInclusive<i64>,
    /// Numbers with no exponent and at most this many digits.
    pub(crate) digits: usize,
    /// Short numbers whose doubles lie strictly between these two, since rounding keeps the order.
    pub(crate) doubles: Option<(f64, f64)>,
}

impl Default for SureNumbers {
    fn default() -> Self {
        Self { integers: RangeInclusive::new(1, 0), digits: 0, doubles: None }
    }
}

#[derive(Default)]
pub(crate) struct ExactRules {
    pub(crate) lower: Option<Bound>,
    pub(crate) upper: Option<Bound>,
    pub(crate) multiple_of: Option<Box<str>>,
    /// The float type that has to hold the number.
    pub(crate) float: Option<Float>,
    /// Whether the number is an argument, which a function will receive and a hash will cover.
    pub(crate) is_argument: bool,
    /// Whether it is to be written as the `f32` that it becomes.
    pub(crate) is_respelt_as_single: bool,
}

/// What keeps a value exact, and within all its constraints, whether it comes as a string or as a number.
pub(crate) struct Amount {
    /// Whether its type rounds what does not fit 96 bits and 28 places.
    pub(crate) is_in_96_bits: bool,
    /// Whether its type is handed a number as a string, so that no float comes between.
    pub(crate) is_read_as_text: bool,
    /// The node that the other spelling of the same value must pass.
    pub(crate) other_spelling: Option<NodeId>,
}

pub(crate) struct Bound {
    pub(crate) literal: Box<str>,
    pub(crate) exclusive: bool,
    /// Whether it only restates the range of a Rust type.
    pub(crate) of_type: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Float {
    Single,
    Double,
}

#[derive(Default)]
pub(crate) struct ArrayRules {
    pub(crate) prefix: Box<[NodeId]>,
    pub(crate) items: Option<NodeId>,
    pub(crate) length: Count,
    pub(crate) unique: bool,
    pub(crate) contains: Option<(NodeId, Count)>,
}

#[derive(Default)]
pub(crate) struct ObjectRules {
    pub(crate) properties: Box<[Property]>,
    /// The names of `properties`, in the same order.
    pub(crate) names: Names,
    /// How many of them are required, and how many of those `null` cannot leave out.
    pub(crate) required: usize,
    pub(crate) needed: usize,
    pub(crate) patterns: Box<[(Pattern, NodeId)]>,
    pub(crate) additional: Option<NodeId>,
    pub(crate) keys: Option<NodeId>,
    pub(crate) size: Count,
}

impl ObjectRules {
    pub(crate) fn property(&self, name: &str) -> Option<&Property> {
        self.properties.get(self.names.position(name)?)
    }
}

pub(crate) struct Property {
    pub(crate) opening: Opening,
    /// `None` for a name that only `required` mentions.
    pub(crate) node: Option<NodeId>,
    pub(crate) required: bool,
    /// Its place in the graph's `defaults`, if `null` means its default.
    pub(crate) default: Option<usize>,
}

impl Property {
    /// Whether it is required, and `null` cannot leave it out.
    pub(crate) fn is_needed(&self) -> bool {
        self.required && self.default.is_none()
    }
}

/// The default that `null` stands for in one field.
pub(crate) struct FieldDefault {
    pub(crate) path: String,
    pub(crate) node: NodeId,
    /// Its JSON text, if the schema gives it.
    pub(crate) value: Option<String>,
}

/// The bytes `"name":`, ready to be compared in one step.
pub(crate) struct Opening {
    text: Box<str>,
    word: u128,
    /// Covers the bytes of `word` that are in use. Zero if the text is too long for it.
    mask: u128,
}

impl Opening {
    pub(crate) fn new(text: String) -> Self {
        let (mut word, mut mask) = ([0; 16], [0; 16]);
        if let (Some(word), Some(mask)) = (word.get_mut(..text.len()), mask.get_mut(..text.len())) {
            word.copy_from_slice(text.as_bytes());
            mask.fill(0xFF);
        }
        Self { text: text.into(), word: u128::from_le_bytes(word), mask: u128::from_le_bytes(mask) }
    }

    /// The position after the colon, if the opening stands at `at`.
    #[inline]
    pub(crate) fn after(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let rest = rest(bytes, at);
        let is_in = |word: u128| word & self.mask == self.word;
        let found = match (rest.first_chunk(), bytes.last_chunk()) {
            (Some(word), _) if self.mask != 0 => is_in(u128::from_le_bytes(*word)),
            // Near the end, the last word is shifted into place. The zeros that come in match no opening.
            (None, Some(last)) if self.mask != 0 && !rest.is_empty() => {
                is_in(u128::from_le_bytes(*last) >> (8 * (last.len() - rest.len())))
            }
            _ => rest.starts_with(self.text.as_bytes()),
        };
        found.then_some(at + self.text.len())
    }
}
