//! Keeps a union's branches apart once they are adapted.
//!
//! One spelling can mean two things. `"1"` is a string, or the JSON text of a number. `[]` is an empty list, or an
//! empty map. `null` is a value, a property that is left out, or either branch's default. The checker would take the
//! first branch that fits, so a union with such a clash is written as JSON text as a whole.

use std::mem;

use serde_json::Value;

use crate::schema::{
    document::node::{Choice, Document, Json, Node, Object, Property, Shape, is_same},
    strict::write,
};

/// How many comparisons one schema may take, and how deep. Past either, there is taken to be a clash.
const BUDGET: usize = 1_000_000;
const MAX_DEPTH: usize = 32;

pub(super) fn separate_spellings(document: &mut Document) {
    let before = document.clone();
    let mut comparison = Comparison { document: &before, budget: BUDGET };
    document.rewrite(&mut |node| {
        let Shape::Union(_, branches) = &mut node.shape else { return };
        let mut flat = Vec::new();
        flatten(branches.clone(), &mut flat);
        let (nulls, given): (Vec<_>, Vec<_>) = flat.into_iter().partition(|node| node.shape == Shape::Null);
        let (mut in_text, mut kept): (Vec<_>, Vec<_>) = given.iter().cloned().partition(is_json);
        if comparison.has_clash(&kept, in_text.first()) {
            (in_text, kept) = (given, Vec::new());
        } else if in_text.len() < 2 {
            return;
        }
        // Even without a clash, several branches of JSON text become one.
        kept.push(as_json(&before, &Shape::Union(Choice::Any, in_text).into()));
        kept.extend(nulls);
        node.shape = Shape::Union(Choice::Any, kept);
    });
}

/// JSON text that holds a value of `node`.
pub(super) fn as_json(document: &Document, node: &Node) -> Node {
    Shape::Json(Box::new(Json { schema: write::as_received(document, node), kind: None })).into()
}

fn is_json(node: &Node) -> bool {
    matches!(node.shape, Shape::Json(_))
}

fn flatten(branches: Vec<Node>, flat: &mut Vec<Node>) {
    for branch in branches {
        match branch.shape {
            Shape::Union(_, inner) => flatten(inner, flat),
            _ => flat.push(branch),
        }
    }
}

/// How the spellings of two nodes relate.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overlap {
    /// No text fits both.
    Apart,
    /// A text that fits both means the same to both.
    Alike,
    Clash,
}

struct Comparison<'d> {
    document: &'d Document,
    budget: usize,
}

impl Comparison<'_> {
    /// `json` stands for the union's branches of JSON text, if it has any.
    fn has_clash(&mut self, branches: &[Node], json: Option<&Node>) -> bool {
        // Two scalars never clash, which saves comparing each pair of a long list of constants.
        let is_scalar =
            |node: &&Node| matches!(node.shape, Shape::Boolean(_) | Shape::Number(_) | Shape::Text(_));
        let (scalars, others): (Vec<_>, Vec<_>) = branches.iter().chain(json).partition(is_scalar);
        for (index, one) in others.iter().enumerate() {
            for other in others.iter().skip(index + 1).chain(&scalars) {
                if self.nodes(one, other, 0) == Overlap::Clash {
                    return true;
                }
            }
        }
        false
    }

    fn nodes(&mut self, one: &Node, other: &Node, depth: usize) -> Overlap {
        if matches!((&one.shape, &other.shape), (Shape::Ref(one), Shape::Ref(other)) if one == other) {
            return Overlap::Alike;
        }
        let (mut overlap, others) = (Overlap::Apart, self.document.alternatives(other));
        for one in self.document.alternatives(one) {
            for other in &others {
                self.spend(1);
                if self.budget == 0 || depth == MAX_DEPTH || overlap == Overlap::Clash {
                    return Overlap::Clash;
                }
                overlap = overlap.max(self.shapes(&one.shape, &other.shape, depth + 1));
            }
        }
        overlap
    }

    fn spend(&mut self, cost: usize) {
        self.budget = self.budget.saturating_sub(cost);
    }

    /// Two scalars of one type are apart if both list their values and share none.
    fn listed(&mut self, one: Option<&[Value]>, other: Option<&[Value]>) -> Overlap {
        let (Some(one), Some(other)) = (one, other) else { return Overlap::Alike };
        let cost = one.len().saturating_mul(other.len()) / 16;
        if cost > self.budget / 2 {
            return Overlap::Alike;
        }
        self.spend(cost);
        for value in one {
            if other.iter().any(|listed| is_same(listed, value)) {
                return Overlap::Alike;
            }
        }
        Overlap::Apart
    }

    fn shapes(&mut self, one: &Shape, other: &Shape, depth: usize) -> Overlap {
        match (one, other) {
            (Shape::Json(_), Shape::Text(_))
            | (Shape::Text(_), Shape::Json(_))
            | (Shape::Map(_), Shape::List(_))
            | (Shape::List(_), Shape::Map(_)) => Overlap::Clash,
            (Shape::Text(one), Shape::Text(other)) => {
                self.listed(one.values.as_deref(), other.values.as_deref())
            }
            (Shape::Number(one), Shape::Number(other)) => {
                self.listed(one.values.as_deref(), other.values.as_deref())
            }
            // Both take the empty list.
            (Shape::List(one), Shape::List(other)) => {
                self.nodes(&one.item, &other.item, depth).max(Overlap::Alike)
            }
            (Shape::Map(one), Shape::Map(other)) => {
                self.nodes(&one.value, &other.value, depth).max(Overlap::Alike)
            }
            (Shape::Object(one), Shape::Object(other)) => self.objects(one, other, depth),
            _ if mem::discriminant(one) == mem::discriminant(other) => Overlap::Alike,
            _ => Overlap::Apart,
        }
    }

    /// Every property is required of the model, so only objects with the same names can be confused.
    fn objects(&mut self, one: &Object, other: &Object, depth: usize) -> Overlap {
        if one.properties.len() != other.properties.len() {
            return Overlap::Apart;
        }
        self.spend(one.properties.len().pow(2) / 16);
        let mut overlap = Overlap::Alike;
        for property in &one.properties {
            let Some(namesake) = other.property(&property.name) else { return Overlap::Apart };
            match self.properties(property, namesake, depth) {
                Overlap::Apart => return Overlap::Apart,
                found => overlap = overlap.max(found),
            }
        }
        overlap
    }

    fn properties(&mut self, one: &Property, other: &Property, depth: usize) -> Overlap {
        let document = self.document;
        for (cleared, given) in [(one, other), (other, one)] {
            if cleared.needs_clear(document) && document.takes_clear(&given.node) {
                return Overlap::Clash;
            }
        }
        let by_null = match (null_means(one, document), null_means(other, document)) {
            (None, _) | (_, None) => Overlap::Apart,
            (one, other) if one == other => Overlap::Alike,
            _ => Overlap::Clash,
        };
        by_null.max(self.nodes(&one.node, &other.node, depth))
    }
}

#[derive(PartialEq)]
enum NullMeans<'p> {
    Null,
    LeftOut,
    Default(&'p Value),
}

/// What the function gets when a model sends `null`, if it may.
fn null_means<'p>(property: &'p Property, document: &Document) -> Option<NullMeans<'p>> {
    if !property.null_leaves_out(document) {
        return document.is_nullable(&property.node).then_some(NullMeans::Null);
    }
    match &property.default {
        None | Some(Value::Null) => Some(NullMeans::LeftOut),
        Some(default) => Some(NullMeans::Default(default)),
    }
}
