//! A schema in the form that the checker walks.

mod id;
mod kinds;
mod rules;

use std::{collections::HashSet, fmt, ops::Index};

use foldhash::quality::RandomState;

pub(crate) use self::rules::{
    Amount, ArrayRules, Bound, Choices, Count, ExactRules, FieldDefault, Float, Names, NumberRules,
    ObjectRules, Opening, Property, StringRules, SureNumbers,
};
pub(crate) use self::{id::NodeId, kinds::Kinds};

/// Every subschema of one schema.
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) root: NodeId,
    /// Seeds the hashes by which values are compared.
    pub(crate) seed: RandomState,
    pub(crate) defaults: Vec<FieldDefault>,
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
        let mut visited = HashSet::new();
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
    pub(crate) amount: Option<Box<Amount>>,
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
    /// No rule: it only has the value's place noted.
    Translate(Translation),
}

/// How an adapted value reaches the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Translation {
    /// A list of entries, as an object.
    Map,
    /// A string, as the JSON that it holds.
    Json,
    /// `{"clear": true}`, as `null`.
    Clear,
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
        self.by_kind.get(Kinds::starting_with(first).distinct_index()).map_or(&[], Vec::as_slice)
    }
}
