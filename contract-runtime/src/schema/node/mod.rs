//! A schema in the form that the checker walks.

mod rules;

use std::{
    collections::BTreeSet,
    fmt,
    ops::{BitAnd, BitOr, Index},
};

use foldhash::quality::RandomState;

pub(crate) use self::rules::{
    ArrayRules, Bound, Choices, Count, ExactRules, FieldDefault, Float, Names, NumberRules, ObjectRules,
    Opening, Property, StringRules,
};

/// Every subschema of one schema.
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) root: NodeId,
    /// Seeds the hashes by which values are compared.
    pub(crate) seed: RandomState,
    pub(crate) defaults: Vec<FieldDefault>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(crate) usize);

impl NodeId {
    /// The schemas `true` and `false`, with which every graph starts.
    pub(crate) const ANYTHING: Self = Self(0);
    pub(crate) const NOTHING: Self = Self(1);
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
    pub(crate) fn alternatives(&self, id: NodeId) -> Vec<NodeId> {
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
pub(crate) struct Kinds(u8);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NULL: Self = Self(1);
    pub(crate) const BOOLEAN: Self = Self(1 << 1);
    pub(crate) const STRING: Self = Self(1 << 2);
    pub(crate) const ARRAY: Self = Self(1 << 3);
    pub(crate) const OBJECT: Self = Self(1 << 4);
    pub(crate) const INTEGER: Self = Self(1 << 5);
    pub(crate) const FRACTION: Self = Self(1 << 6);
    pub(crate) const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    pub(crate) const ALL: Self = Self(0x7F);

    /// The types that the first byte of a value tells apart.
    pub(crate) const DISTINCT: [Self; 6] =
        [Self::NULL, Self::BOOLEAN, Self::STRING, Self::ARRAY, Self::OBJECT, Self::NUMBER];

    #[inline]
    pub(crate) fn starting_with(byte: u8) -> Self {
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
    pub(crate) fn meets(self, other: Self) -> bool {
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
pub(crate) struct Node {
    /// The types that can pass: those of `type`, narrowed by `enum` and the steps.
    pub(crate) kinds: Kinds,
    /// Whether anything but `steps` constrains a value.
    pub(crate) has_own_rules: bool,
    /// Whether several paths through the schema can bring the same value here.
    pub(crate) is_shared: bool,
    pub(crate) steps: Box<[Step]>,
    pub(crate) choices: Option<Box<Choices>>,
    pub(crate) string: Option<Box<StringRules>>,
    pub(crate) number: NumberRules,
    pub(crate) array: ArrayRules,
    pub(crate) object: ObjectRules,
}

impl Node {
    /// The one string that it allows, if it is a tag.
    pub(crate) fn only_string(&self) -> Option<&str> {
        self.choices.as_ref().filter(|choices| choices.listed.len() == 1)?.strings.iter().next()
    }
}

/// A keyword that applies other schemas to the same value.
pub(crate) enum Step {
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
pub(crate) struct Union {
    pub(crate) exactly_one: bool,
    pub(crate) branches: Vec<NodeId>,
    /// The branches that admit each of [`Kinds::DISTINCT`].
    pub(crate) by_kind: [Vec<NodeId>; 6],
}

impl Union {
    /// The branches that a value with this first byte could match.
    #[inline]
    pub(crate) fn candidates(&self, first: u8) -> &[NodeId] {
        self.by_kind.get(Kinds::starting_with(first).0.trailing_zeros() as usize).map_or(&[], Vec::as_slice)
    }
}
