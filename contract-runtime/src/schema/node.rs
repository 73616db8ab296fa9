//! A schema in the form that the checker walks.

use std::{
    collections::BTreeSet,
    fmt,
    ops::{BitAnd, BitOr, Index, RangeInclusive},
};

use foldhash::{HashMap, quality::RandomState};

use super::{formats::Format, pattern::Pattern, text::scan::rest};

/// Every subschema of one schema.
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) root: NodeId,
    /// Seeds the hashes by which values are compared.
    pub(super) seed: RandomState,
    pub(super) defaults: Vec<FieldDefault>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(pub(super) usize);

impl NodeId {
    /// The schemas `true` and `false`, with which every graph starts.
    pub(super) const ANYTHING: Self = Self(0);
    pub(super) const NOTHING: Self = Self(1);
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("nodes", &self.nodes.len()).finish_non_exhaustive()
    }
}

impl Graph {
    /// The schemas that `id` offers a choice of, looking through unions and references.
    pub(super) fn alternatives(&self, id: NodeId) -> Vec<NodeId> {
        let (mut found, mut pending) = (Vec::new(), vec![id]);
        let mut visited = BTreeSet::new();
        while let Some(id) = pending.pop() {
            match (&self[id].steps[..], self[id].has_own_rules) {
                _ if !visited.insert(id) => {}
                ([Step::All(only)], false) => pending.push(*only),
                ([Step::Union(union)], false) => pending.extend(union.branches.iter().rev()),
                _ => found.push(id),
            }
        }
        found
    }
}

/// A set of JSON types.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub(super) const NONE: Self = Self(0);
    pub(super) const NULL: Self = Self(1);
    pub(super) const BOOLEAN: Self = Self(1 << 1);
    pub(super) const STRING: Self = Self(1 << 2);
    pub(super) const ARRAY: Self = Self(1 << 3);
    pub(super) const OBJECT: Self = Self(1 << 4);
    pub(super) const INTEGER: Self = Self(1 << 5);
    pub(super) const FRACTION: Self = Self(1 << 6);
    pub(super) const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    pub(super) const ALL: Self = Self(0x7F);

    /// The types that the first byte of a value tells apart.
    pub(super) const DISTINCT: [Self; 6] =
        [Self::NULL, Self::BOOLEAN, Self::STRING, Self::ARRAY, Self::OBJECT, Self::NUMBER];

    #[inline]
    pub(super) fn starting_with(byte: u8) -> Self {
        match byte {
            b'n' => Self::NULL,
            b't' | b'f' => Self::BOOLEAN,
            b'"' => Self::STRING,
            b'[' => Self::ARRAY,
            b'{' => Self::OBJECT,
            _ => Self::NUMBER,
        }
    }

    /// Whether the two sets have a type in common.
    #[inline]
    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[derive(Default)]
pub(super) struct Node {
    /// The types that can pass: those of `type`, narrowed by `enum` and the steps.
    pub(super) kinds: Kinds,
    /// Whether anything but `steps` constrains a value.
    pub(super) has_own_rules: bool,
    /// Whether several paths through the schema can bring the same value here.
    pub(super) is_shared: bool,
    pub(super) steps: Box<[Step]>,
    pub(super) choices: Option<Box<Choices>>,
    pub(super) string: Option<Box<StringRules>>,
    pub(super) number: NumberRules,
    pub(super) array: ArrayRules,
    pub(super) object: ObjectRules,
}

impl Node {
    /// The one string that it allows, if it is a tag.
    pub(super) fn only_string(&self) -> Option<&str> {
        self.choices.as_ref().filter(|choices| choices.listed.len() == 1)?.strings.iter().next()
    }
}

/// A keyword that applies other schemas to the same value.
pub(super) enum Step {
    /// `$ref`, or one entry of `allOf`.
    All(NodeId),
    Union(Box<Union>),
    Not(NodeId),
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// One entry of `dependentSchemas` or `dependentRequired`.
    Dependent {
        key: Box<str>,
        then: NodeId,
    },
    UnevaluatedProperties(NodeId),
    UnevaluatedItems(NodeId),
}

/// `anyOf` or `oneOf`.
pub(super) struct Union {
    pub(super) exactly_one: bool,
    pub(super) branches: Vec<NodeId>,
    /// The branches that admit each of [`Kinds::DISTINCT`].
    pub(super) by_kind: [Vec<NodeId>; 6],
}

impl Union {
    /// The branches that a value with this first byte could match.
    #[inline]
    pub(super) fn candidates(&self, first: u8) -> &[NodeId] {
        self.by_kind.get(Kinds::starting_with(first).0.trailing_zeros() as usize).map_or(&[], Vec::as_slice)
    }
}

/// `enum` or `const`.
pub(super) struct Choices {
    pub(super) strings: Names,
    /// The hash and JSON text of the other values, sorted by hash.
    pub(super) others: Vec<(u64, Box<str>)>,
    /// The JSON text of every value, in the schema's order.
    pub(super) listed: Vec<Box<str>>,
}

/// Strings in a fixed order, each found in constant time.
#[derive(Default)]
pub(super) struct Names {
    list: Vec<Box<str>>,
    /// Empty while the list is short enough to search.
    index: HashMap<Box<str>, usize>,
}

impl Names {
    pub(super) fn new(list: Vec<Box<str>>) -> Self {
        let index = if list.len() > 8 { list.iter().cloned().zip(0..).collect() } else { HashMap::default() };
        Self { list, index }
    }

    #[inline]
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        if self.index.is_empty() {
            self.list.iter().position(|known| **known == *name)
        } else {
            self.index.get(name).copied()
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|name| &**name)
    }
}

/// The least and the most of something that is counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Count {
    pub(super) min: usize,
    pub(super) max: usize,
}

impl Default for Count {
    fn default() -> Self {
        Self { min: 0, max: usize::MAX }
    }
}

impl Count {
    #[inline]
    pub(super) fn allows(self, count: usize) -> bool {
        self.min <= count && count <= self.max
    }
}

pub(super) struct StringRules {
    pub(super) length: Count,
    pub(super) pattern: Option<Pattern>,
    pub(super) format: Option<&'static Format>,
}

pub(super) struct NumberRules {
    /// Plain integers in this range need no further look.
    pub(super) sure_integers: RangeInclusive<i64>,
    /// Nor do numbers with no exponent and at most this many digits.
    pub(super) sure_digits: usize,
    /// Nor do short numbers whose doubles lie strictly between these two, since rounding keeps the order.
    pub(super) sure_doubles: Option<(f64, f64)>,
    pub(super) exact: Option<Box<ExactRules>>,
}

impl Default for NumberRules {
    fn default() -> Self {
        Self { sure_integers: i64::MIN..=i64::MAX, sure_digits: 0, sure_doubles: None, exact: None }
    }
}

#[derive(Default)]
pub(super) struct ExactRules {
    pub(super) lower: Option<Bound>,
    pub(super) upper: Option<Bound>,
    pub(super) multiple_of: Option<Box<str>>,
    /// The float type that has to hold the number.
    pub(super) float: Option<Float>,
    /// Whether the number is an argument, which a function will receive and a hash will cover.
    pub(super) is_argument: bool,
}

pub(super) struct Bound {
    pub(super) literal: Box<str>,
    pub(super) exclusive: bool,
    /// Whether it only restates the range of a Rust type.
    pub(super) of_type: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Float {
    Single,
    Double,
}

#[derive(Default)]
pub(super) struct ArrayRules {
    pub(super) prefix: Box<[NodeId]>,
    pub(super) items: Option<NodeId>,
    pub(super) length: Count,
    pub(super) unique: bool,
    pub(super) contains: Option<(NodeId, Count)>,
}

#[derive(Default)]
pub(super) struct ObjectRules {
    pub(super) properties: Box<[Property]>,
    /// The names of `properties`, in the same order.
    pub(super) names: Names,
    pub(super) required: usize,
    pub(super) patterns: Box<[(Pattern, NodeId)]>,
    pub(super) additional: Option<NodeId>,
    pub(super) keys: Option<NodeId>,
    pub(super) size: Count,
}

impl ObjectRules {
    pub(super) fn property(&self, name: &str) -> Option<&Property> {
        self.properties.get(self.names.position(name)?)
    }
}

pub(super) struct Property {
    pub(super) opening: Opening,
    /// `None` for a name that only `required` mentions.
    pub(super) node: Option<NodeId>,
    pub(super) required: bool,
    /// Its place in [`Graph::defaults`], if `null` means its default.
    pub(super) default: Option<usize>,
}

/// The default that `null` stands for in one field.
pub(super) struct FieldDefault {
    pub(super) path: String,
    pub(super) node: NodeId,
    /// Its JSON text, if the schema gives it.
    pub(super) value: Option<String>,
}

/// The bytes `"name":`, ready to be compared in one step.
pub(super) struct Opening {
    text: Box<str>,
    word: u128,
    /// Covers the bytes of `word` that are in use. Zero if the text is too long for it.
    mask: u128,
}

impl Opening {
    pub(super) fn new(text: String) -> Self {
        let (mut word, mut mask) = ([0; 16], [0; 16]);
        if let (Some(word), Some(mask)) = (word.get_mut(..text.len()), mask.get_mut(..text.len())) {
            word.copy_from_slice(text.as_bytes());
            mask.fill(0xFF);
        }
        Self { text: text.into(), word: u128::from_le_bytes(word), mask: u128::from_le_bytes(mask) }
    }

    /// The position after the colon, if the opening stands at `at`.
    #[inline]
    pub(super) fn after(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let found = match rest(bytes, at).first_chunk() {
            Some(word) if self.mask != 0 => u128::from_le_bytes(*word) & self.mask == self.word,
            _ => rest(bytes, at).starts_with(self.text.as_bytes()),
        };
        found.then_some(at + self.text.len())
    }
}
