//! Refuses a type that refers to itself without an object or a list in between.

use std::collections::BTreeSet;

use crate::schema::{
    document::node::{Document, Node, Shape},
    error::SchemaError,
};

/// How many references may lead straight to one another. Everything that follows them recurses this deep.
const MAX_CHAIN: usize = 16;

pub(super) fn refuse_endless(document: &Document) -> Result<(), SchemaError> {
    let mut checked = BTreeSet::new();
    document.visit(&mut |trail, node| {
        let Shape::Ref(index) = node.shape else { return Ok(()) };
        if !checked.insert(index) {
            return Ok(());
        }
        let mut reached = BTreeSet::from([index]);
        for _ in 0..MAX_CHAIN {
            let mut next = BTreeSet::new();
            for index in reached {
                direct_references(document.definition(index), &mut next);
            }
            reached = next;
        }
        if reached.is_empty() {
            return Ok(());
        }
        trail.refuse(
            "the type is one of its own alternatives, so reading it never ends; put the inner one in a field",
        )
    })
}

fn direct_references(node: &Node, found: &mut BTreeSet<usize>) {
    match &node.shape {
        Shape::Ref(index) => drop(found.insert(*index)),
        Shape::Union(_, branches) => branches.iter().for_each(|branch| direct_references(branch, found)),
        _ => {}
    }
}
