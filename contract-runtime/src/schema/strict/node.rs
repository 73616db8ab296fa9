//! The tree that the rewrites work on. It can hold only what strict mode can express.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::facts::Facts;

/// Where a schema came from, which decides what reads its values and how a fix is worded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Rust,
    RunTime,
}

#[derive(Debug, Clone)]
pub(super) struct Document {
    pub(super) origin: Origin,
    /// The root, and then each recursive type.
    pub(super) definitions: Vec<Definition>,
}

#[derive(Debug, Clone)]
pub(super) struct Definition {
    pub(super) name: String,
    pub(super) node: Node,
}

impl Document {
    pub(super) fn definition(&self, index: usize) -> &Node {
        static NOTHING: Node = Node { shape: Shape::Null, prose: Vec::new() };
        self.definitions.get(index).map_or(&NOTHING, |definition| &definition.node)
    }

    pub(super) fn root(&self) -> &Node {
        self.definition(0)
    }

    /// Whether `null` is among the node's values. Call it only once endless recursion has been refused.
    pub(super) fn is_nullable(&self, node: &Node) -> bool {
        let (mut pending, mut seen) = (vec![node], std::collections::BTreeSet::new());
        while let Some(node) = pending.pop() {
            match &node.shape {
                Shape::Null => return true,
                Shape::Union(_, branches) => pending.extend(branches),
                Shape::Ref(index) if seen.insert(*index) => pending.push(self.definition(*index)),
                _ => {}
            }
        }
        false
    }
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub(super) shape: Shape,
    /// The paragraphs of its description.
    pub(super) prose: Vec<String>,
}

/// Nodes are equal when they mean the same, whatever their prose.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
    }
}

impl From<Shape> for Node {
    fn from(shape: Shape) -> Self {
        Self { shape, prose: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Shape {
    Null,
    /// Either value, or only the one given.
    Boolean(Option<bool>),
    Number(Box<Numeric>),
    Text(Box<Text>),
    List(Box<List>),
    Object(Object),
    Union(Choice, Vec<Node>),
    /// An index into [`Document::definitions`].
    Ref(usize),
}

/// How a union was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    /// `anyOf`: for a Rust type, serde takes the first branch that fits.
    Any,
    /// `oneOf`: for a Rust type, a tag tells the branches apart.
    One,
    /// Branches that cannot overlap, such as a list of types.
    Disjoint,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Numeric {
    pub(super) integer: bool,
    pub(super) format: Option<String>,
    pub(super) values: Option<Vec<Value>>,
    pub(super) min: Option<Bound>,
    pub(super) max: Option<Bound>,
    pub(super) multiple_of: Option<Number>,
    pub(super) nonzero: bool,
    /// What `amounts` has to tell the checker.
    pub(super) amount: Option<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Bound {
    pub(crate) value: Number,
    pub(crate) exclusive: bool,
    /// It only restates the number's type.
    pub(crate) from_type: bool,
}

impl Bound {
    /// Whether this refuses a number that `other` allows. `inward` is `Greater` for two lower bounds.
    pub(crate) fn is_tighter(&self, other: &Self, inward: Ordering) -> bool {
        match compare(&self.value, &other.value) {
            Ordering::Equal => self.exclusive && !other.exclusive,
            order => order == inward,
        }
    }
}

/// Whether no number lies between the two bounds.
pub(super) fn is_empty_range(min: Option<&Bound>, max: Option<&Bound>) -> bool {
    min.zip(max).is_some_and(|(min, max)| match compare(&min.value, &max.value) {
        Ordering::Equal => min.exclusive || max.exclusive,
        order => order.is_gt(),
    })
}

pub(super) fn compare(left: &Number, right: &Number) -> Ordering {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left.as_f64().partial_cmp(&right.as_f64()).unwrap_or(Ordering::Equal),
    }
}

/// Equality of scalars as JSON Schema has it: `1` is `1.0`.
pub(super) fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => compare(left, right).is_eq(),
        _ => left == right,
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Text {
    pub(super) values: Option<Vec<Value>>,
    pub(super) length: Length,
    pub(super) pattern: Option<String>,
    pub(super) format: Option<String>,
    /// What `amounts` has to tell the checker.
    pub(super) amount: Option<Value>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Length {
    pub(super) min: u64,
    pub(super) max: Option<u64>,
}

impl Length {
    pub(super) fn contains(self, other: Self) -> bool {
        self.min <= other.min && self.most() >= other.most()
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.min <= other.most() && other.min <= self.most()
    }

    pub(super) fn most(self) -> u64 {
        self.max.unwrap_or(u64::MAX)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct List {
    pub(super) item: Node,
    pub(super) length: Length,
    pub(super) unique: bool,
    /// It was a tuple, so serde counts its items too.
    pub(super) tuple: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Object {
    pub(super) properties: Vec<Property>,
    /// It refused unknown keys before the rewrite.
    pub(super) denies_unknown: bool,
}

impl Object {
    pub(super) fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) node: Node,
    /// It could be left out before the rewrite. After it, `null` stands for leaving it out.
    pub(super) optional: bool,
    pub(super) default: Option<Value>,
    pub(super) facts: Facts,
}

impl Property {
    pub(super) fn required(name: impl Into<String>, node: Node) -> Self {
        Self { name: name.into(), node, optional: false, default: None, facts: Facts::default() }
    }

    /// Whether `null` stands for leaving it out, and is not a value of its own.
    pub(super) fn null_is_default(&self, document: &Document) -> bool {
        self.optional
            && (self.default.as_ref().is_some_and(|value| !value.is_null())
                || self.facts.is_computed
                || !document.is_nullable(&self.node))
    }

    /// Whether serde sees it left out when it is `null`.
    pub(super) fn null_is_hidden(&self, document: &Document) -> bool {
        self.facts.hides_null || self.null_is_default(document)
    }
}
