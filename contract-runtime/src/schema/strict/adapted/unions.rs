//! Keeps a union's branches apart once they are adapted.
//!
//! `"1"` is a text to a string and a number to JSON text, and `[]` is both an empty list and an empty map. A union in
//! which one spelling would have two meanings is written as JSON text as a whole.

use std::mem;

use crate::schema::{
    document::node::{Choice, Document, Json, Node, Object, Property, Shape},
    strict::write,
};

/// How many comparisons one schema may take, and how deep. Past either, the answer is the cautious one.
const MAX_STEPS: usize = 1_000_000;
const MAX_DEPTH: usize = 32;

pub(super) fn separate_spellings(document: &mut Document) {
    let before = document.clone();
    let mut comparison = Comparison { document: &before, steps: MAX_STEPS };
    document.rewrite(|node| {
        let Shape::Union(_, branches) = &mut node.shape else { return };
        let mut flat = Vec::new();
        flatten(branches.clone(), &mut flat);
        let (nulls, given): (Vec<_>, Vec<_>) = flat.into_iter().partition(|node| node.shape == Shape::Null);
        let (texts, others): (Vec<_>, Vec<_>) = given.iter().cloned().partition(is_json);

        let (mut kept, mut held) = (others, texts);
        if comparison.has_clash(&kept, held.first()) {
            (kept, held) = (Vec::new(), given);
        } else if held.len() < 2 {
            return;
        }
        kept.push(as_json(&before, &Shape::Union(Choice::Any, mem::take(&mut held)).into()));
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
    steps: usize,
}

impl Comparison<'_> {
    fn has_clash(&mut self, branches: &[Node], json: Option<&Node>) -> bool {
        if json
            .is_some_and(|json| branches.iter().any(|branch| self.nodes(branch, json, 0) == Overlap::Clash))
        {
            return true;
        }
        let is_scalar =
            |node: &&Node| matches!(node.shape, Shape::Boolean(_) | Shape::Number(_) | Shape::Text(_));
        let (scalars, others): (Vec<_>, Vec<_>) = branches.iter().partition(is_scalar);
        for (index, one) in others.iter().enumerate() {
            let mut later = others.iter().skip(index + 1).chain(&scalars);
            if later.any(|other| self.nodes(one, other, 0) == Overlap::Clash) {
                return true;
            }
        }
        false
    }

    fn nodes(&mut self, one: &Node, other: &Node, depth: usize) -> Overlap {
        if matches!((&one.shape, &other.shape), (Shape::Ref(one), Shape::Ref(other)) if one == other) {
            return Overlap::Alike;
        }
        let (mut overlap, others) = (Overlap::Apart, self.document.alternatives(other));
        let ones = self.document.alternatives(one);
        for (one, other) in ones.iter().flat_map(|one| others.iter().map(move |other| (one, other))) {
            self.steps = self.steps.saturating_sub(1);
            if self.steps == 0 || depth == MAX_DEPTH || overlap == Overlap::Clash {
                return Overlap::Clash;
            }
            overlap = overlap.max(self.shapes(&one.shape, &other.shape, depth + 1));
        }
        overlap
    }

    fn shapes(&mut self, one: &Shape, other: &Shape, depth: usize) -> Overlap {
        match (one, other) {
            (Shape::Json(_), Shape::Text(_))
            | (Shape::Text(_), Shape::Json(_))
            | (Shape::Map(_), Shape::List(_))
            | (Shape::List(_), Shape::Map(_)) => Overlap::Clash,
            (Shape::Text(one), Shape::Text(other)) => {
                match (one.values.as_deref(), other.values.as_deref()) {
                    (Some([one]), Some([other])) if one != other => Overlap::Apart,
                    _ => Overlap::Alike,
                }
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
        self.steps = self.steps.saturating_sub(one.properties.len().pow(2) / 16);
        let mut overlap = Overlap::Alike;
        for property in &one.properties {
            let twin = other.property(&property.name);
            match twin.map_or(Overlap::Apart, |twin| self.properties(property, twin, depth)) {
                Overlap::Apart => return Overlap::Apart,
                found => overlap = overlap.max(found),
            }
        }
        overlap
    }

    fn properties(&mut self, one: &Property, other: &Property, depth: usize) -> Overlap {
        let takes_null = |property: &Property| property.optional || self.document.is_nullable(&property.node);
        let by_null = if !(takes_null(one) && takes_null(other)) {
            Overlap::Apart
        } else if one.null_is_default(self.document) == other.null_is_default(self.document) {
            Overlap::Alike
        } else {
            Overlap::Clash
        };
        by_null.max(self.nodes(&one.node, &other.node, depth))
    }
}
