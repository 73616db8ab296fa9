//! The tree that the rewrites work on. It can hold only what strict mode can express, as it is or adapted.

use std::{cmp::Ordering, collections::HashSet, sync::Arc};

use serde_json::{Number, Value};

use super::{facts::Facts, original::Original};
use crate::schema::keywords::Type;

/// Where a schema came from, which decides what reads its values and how a fix is worded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Rust,
    RunTime,
}

#[derive(Debug, Clone)]
pub(crate) struct Document {
    pub(crate) origin: Origin,
    /// The root, and then each recursive type.
    pub(crate) definitions: Vec<Definition>,
    /// What it was read from, if it is adapted.
    pub(crate) original: Option<Arc<Original>>,
    /// The original has rules that the tree does not hold.
    pub(crate) has_rules: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) node: Node,
}

impl Document {
    pub(crate) fn definition(&self, index: usize) -> &Node {
        static NOTHING: Node = Node { shape: Shape::Null, prose: Vec::new() };
        self.definitions.get(index).map_or(&NOTHING, |definition| &definition.node)
    }

    pub(crate) fn root(&self) -> &Node {
        self.definition(0)
    }

    /// Whether it is a run-time schema that is adapted. Such a schema is taken to be someone else's, who cannot change it.
    pub(crate) fn is_imported(&self) -> bool {
        self.origin == Origin::RunTime && self.original.is_some()
    }

    /// Whether `null` is among the node's values.
    pub(crate) fn is_nullable(&self, node: &Node) -> bool {
        self.alternatives(node).iter().any(|node| matches!(node.shape, Shape::Null))
    }

    /// Whether `{"clear": true}` is among the node's values.
    pub(crate) fn takes_clear(&self, node: &Node) -> bool {
        for alternative in self.alternatives(node) {
            if let Shape::Object(object) = &alternative.shape
                && let Some(clear) = object.property("clear")
                && object.properties.iter().all(|other| other.is_omissible || other.name == "clear")
            {
                let values = self.alternatives(&clear.node);
                if values.iter().any(|value| matches!(value.shape, Shape::Boolean(None | Some(true)))) {
                    return true;
                }
            }
        }
        false
    }

    /// The nodes that `node` offers a choice of, looking through unions and references.
    pub(crate) fn alternatives<'d>(&'d self, node: &'d Node) -> Vec<&'d Node> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![node], HashSet::new());
        while let Some(node) = pending.pop() {
            match &node.shape {
                Shape::Union(_, branches) => pending.extend(branches.iter().rev()),
                Shape::Ref(index) => pending.extend(seen.insert(*index).then(|| self.definition(*index))),
                _ => found.push(node),
            }
        }
        found
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) shape: Shape,
    /// The paragraphs of its description.
    pub(crate) prose: Vec<String>,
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
pub(crate) enum Shape {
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
    /// The model writes a list of entries.
    Map(Box<Map>),
    /// The model writes a string that holds JSON.
    Json(Box<Json>),
    /// The model writes `{"clear": true}`, and the function gets `null`.
    Clear,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Map {
    pub(crate) key: Node,
    pub(crate) value: Node,
    pub(crate) length: Length,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Json {
    /// Its references lead to the original's definitions.
    pub(crate) schema: Value,
    /// The type of its values, if they are known to have one.
    pub(crate) kind: Option<Type>,
}

/// How a union was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    /// `anyOf`: for a Rust type, serde takes the first branch that fits.
    Any,
    /// `oneOf`: for a Rust type, a tag tells the branches apart.
    One,
    /// Branches that cannot overlap, such as a list of types.
    Disjoint,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Numeric {
    pub(crate) integer: bool,
    pub(crate) format: Option<String>,
    pub(crate) values: Option<Vec<Value>>,
    pub(crate) min: Option<Bound>,
    pub(crate) max: Option<Bound>,
    pub(crate) multiple_of: Option<Number>,
    pub(crate) nonzero: bool,
    /// What `amounts` has to tell the checker.
    pub(crate) amount: Option<Value>,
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
pub(crate) fn is_empty_range(min: Option<&Bound>, max: Option<&Bound>) -> bool {
    min.zip(max).is_some_and(|(min, max)| match compare(&min.value, &max.value) {
        Ordering::Equal => min.exclusive || max.exclusive,
        order => order.is_gt(),
    })
}

pub(crate) fn compare(left: &Number, right: &Number) -> Ordering {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left.as_f64().partial_cmp(&right.as_f64()).unwrap_or(Ordering::Equal),
    }
}

/// The same text for equal scalars, such as `1` and `1.0`.
pub(crate) fn spelling(value: &Value) -> String {
    match value.as_f64() {
        // Adding zero takes the sign off `-0.0`.
        Some(float) if value.is_f64() => format!("{}", float + 0.0),
        _ => value.to_string(),
    }
}

/// Equality of scalars as JSON Schema has it: `1` is `1.0`.
pub(crate) fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => compare(left, right).is_eq(),
        _ => left == right,
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Text {
    pub(crate) values: Option<Vec<Value>>,
    pub(crate) length: Length,
    pub(crate) pattern: Option<String>,
    pub(crate) format: Option<String>,
    /// What `amounts` has to tell the checker.
    pub(crate) amount: Option<Value>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Length {
    pub(crate) min: u64,
    pub(crate) max: Option<u64>,
}

impl Length {
    pub(crate) fn contains(self, other: Self) -> bool {
        self.min <= other.min && self.most() >= other.most()
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min <= other.most() && other.min <= self.most()
    }

    pub(crate) fn most(self) -> u64 {
        self.max.unwrap_or(u64::MAX)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct List {
    pub(crate) item: Node,
    pub(crate) length: Length,
    pub(crate) unique: bool,
    /// It was a tuple, so serde counts its items too.
    pub(crate) tuple: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Object {
    pub(crate) properties: Vec<Property>,
    /// It refused unknown keys before the rewrite.
    pub(crate) denies_unknown: bool,
}

impl Object {
    pub(crate) fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Property {
    pub(crate) name: String,
    pub(crate) node: Node,
    /// The function can do without it. A model must write every property, so it sends `null` to leave one out.
    ///
    /// Where `null` is a value of the property, `strict::defaults` clears this. From then on `null` means "left out,
    /// or its default" if this is set, and null itself if not.
    pub(crate) is_omissible: bool,
    pub(crate) default: Option<Value>,
    pub(crate) facts: Facts,
}

impl Property {
    pub(crate) fn required(name: impl Into<String>, node: Node) -> Self {
        Self { name: name.into(), node, is_omissible: false, default: None, facts: Facts::default() }
    }

    /// Whether `null` stands for leaving it out, and is not a value of its own.
    pub(crate) fn null_leaves_out(&self, document: &Document) -> bool {
        self.is_omissible
            && (self.default.as_ref().is_some_and(|value| !value.is_null())
                || self.facts.is_computed
                || self.facts.null_omits
                || !document.is_nullable(&self.node))
    }

    /// Whether a model is offered `{"clear": true}`, since `null` is a value of the property but leaves it out.
    ///
    /// With a default of null there is no need: to leave the property out is to send null.
    pub(crate) fn needs_clear(&self, document: &Document) -> bool {
        self.facts.null_omits && self.default.is_none() && document.is_nullable(&self.node)
    }

    /// Whether serde sees it left out when it is `null`.
    pub(crate) fn null_is_hidden(&self, document: &Document) -> bool {
        self.facts.hides_null || self.null_leaves_out(document)
    }
}
