//! Makes up the smallest value that reaches one node and that serde is likely to take.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ptr,
};

use serde_json::Value;

use super::{held, leaf};
use crate::schema::{
    document::{
        node::{Document, Node, Object, Shape},
        walk::Trail,
    },
    error::{Obstacle, SchemaError},
};

/// How many values one sample may hold.
const MAX_VALUES: usize = 10_000;

/// A probe can hold every field, and there are probes for each, so their sum needs a limit too.
const MAX_VALUES_IN_ALL: usize = 5_000_000;

/// How many different items are made up for a set.
const MAX_DISTINCT: usize = 32;

const MAX_DEPTH: usize = 48;

/// What stands at the end of the trail.
#[derive(Clone, Copy)]
pub(super) enum End<'a> {
    Ordinary,
    Json(&'a str),
    /// The property, twice over.
    Twice(&'a str),
    /// The property is left out.
    Absent,
}

/// Which properties are written besides those on the trail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Siblings {
    /// All that serde could miss.
    All,
    Tags,
}

pub(super) struct Sampler<'d> {
    document: &'d Document,
    /// Values that fit a number or a string, by its node and by how many were wanted.
    leaves: RefCell<HashMap<(*const Node, usize), Vec<String>>>,
    /// How many values all samples have held.
    spent: Cell<usize>,
}

impl<'d> Sampler<'d> {
    pub(super) fn new(document: &'d Document) -> Self {
        Self { document, leaves: RefCell::default(), spent: Cell::new(0) }
    }

    pub(super) fn text(&self, trail: &Trail, end: End<'_>, siblings: Siblings) -> Option<String> {
        self.refuse_if_spent().ok()?;
        let mut sample =
            Sample { sampler: self, document: self.document, end, siblings, budget: MAX_VALUES, nth: 0 };
        let text = sample.value(self.document.root(), Some(&trail.indices), 0);
        self.spent.set(self.spent.get() + MAX_VALUES - sample.budget);
        text
    }

    pub(super) fn refuse_if_spent(&self) -> Result<(), SchemaError> {
        self.refuse_unless_budget_for(0)
    }

    pub(super) fn refuse_unless_budget_for(&self, values: usize) -> Result<(), SchemaError> {
        if self.spent.get().saturating_add(values) > MAX_VALUES_IN_ALL {
            let reason = format!(
                "finding out how serde reads it takes over {MAX_VALUES_IN_ALL} made-up values, which is the limit; \
                 use fewer fields inside `flatten`, `tag` and `untagged`"
            );
            return Err(SchemaError::new("", reason).caused_by(Obstacle::Size));
        }
        Ok(())
    }

    /// Where no value that fits can be made up, an empty list stands in, which no parser takes for a scalar.
    fn leaf(&self, node: &Node, nth: usize) -> String {
        let wanted = if nth == 0 { 1 } else { MAX_DISTINCT };
        let mut leaves = self.leaves.borrow_mut();
        let values =
            leaves.entry((ptr::from_ref(node), wanted)).or_insert_with(|| leaf::values(&node.shape, wanted));
        values.get(nth).or(values.first()).map_or("[]", String::as_str).to_owned()
    }
}

struct Sample<'a, 'd> {
    sampler: &'a Sampler<'d>,
    document: &'d Document,
    end: End<'a>,
    siblings: Siblings,
    budget: usize,
    /// Which of its values each leaf takes, so that the items of a set differ.
    nth: usize,
}

impl Sample<'_, '_> {
    /// `indices` is the rest of the trail, if this node is on it.
    fn value(&mut self, node: &Node, indices: Option<&[usize]>, depth: usize) -> Option<String> {
        self.budget = self.budget.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        if let (Some([]), End::Json(json) | End::Twice(json)) = (indices, self.end) {
            return Some(json.to_owned());
        }
        let next = indices.and_then(<[usize]>::split_first);
        let rest = next.map(|(_, rest)| rest);
        Some(match &node.shape {
            Shape::Null | Shape::Boolean(_) | Shape::Number(_) | Shape::Text(_) => {
                self.sampler.leaf(node, self.nth)
            }
            Shape::List(list) => {
                let (first, mut items) = (self.nth, Vec::new());
                for position in 0..list.length.min.max(next.is_some().into()) {
                    self.nth = first + if list.unique { items.len() } else { 0 };
                    items.push(self.value(&list.item, rest.filter(|_| position == 0), depth + 1)?);
                }
                self.nth = first;
                format!("[{}]", items.join(","))
            }
            Shape::Object(object) => self.object(object, next, depth + 1)?,
            Shape::Union(_, branches) => match next {
                Some((&index, _)) => self.value(branches.get(index)?, rest, depth)?,
                None if self.document.is_nullable(node) => "null".into(),
                None => {
                    let (recursive, flat): (Vec<_>, Vec<_>) =
                        branches.iter().partition(|branch| is_recursive(branch));
                    flat.into_iter().chain(recursive).find_map(|branch| self.value(branch, None, depth))?
                }
            },
            Shape::Ref(index) => self.value(self.document.definition(*index), indices, depth + 1)?,
            Shape::Map(map) if next.is_some() || map.length.min > 0 => {
                let key = self.value(&map.key, None, depth + 1)?;
                format!("{{\"{}\":{}}}", key.trim_matches('"'), self.value(&map.value, rest, depth + 1)?)
            }
            Shape::Map(_) => "{}".into(),
            Shape::Clear => "null".into(),
            Shape::Json(json) => {
                held::value(&json.schema, &self.document.original.as_ref()?.schema, &mut self.budget, depth)?
            }
        })
    }

    fn object(&mut self, object: &Object, next: Option<(&usize, &[usize])>, depth: usize) -> Option<String> {
        let member = |name: &str, value: String| format!("{}:{value}", Value::from(name));
        let mut members = Vec::new();
        // The trail comes first, so that no other field can fail before it, and before any tag.
        if let Some((&index, rest)) = next {
            let property = object.properties.get(index)?;
            let times = match (rest, self.end) {
                ([], End::Absent) => 0,
                ([], End::Twice(_)) => 2,
                _ => 1,
            };
            for _ in 0..times {
                members.push(member(&property.name, self.value(&property.node, Some(rest), depth)?));
            }
        }
        for (index, property) in object.properties.iter().enumerate() {
            let is_wanted = match self.siblings {
                Siblings::All => !property.null_is_hidden(self.document),
                Siblings::Tags => property.facts.is_tag,
            };
            if is_wanted && next.is_none_or(|(&on_trail, _)| on_trail != index) {
                members.push(member(&property.name, self.value(&property.node, None, depth)?));
            }
        }
        Some(format!("{{{}}}", members.join(",")))
    }
}

fn is_recursive(node: &Node) -> bool {
    match &node.shape {
        Shape::Ref(_) => true,
        Shape::List(list) => list.length.min > 0 && is_recursive(&list.item),
        Shape::Object(object) => object.properties.iter().any(|property| is_recursive(&property.node)),
        Shape::Union(_, branches) => branches.iter().all(is_recursive),
        _ => false,
    }
}
