//! Refuses a type that refers to itself without an object or a list in between.

use crate::schema::{
    document::node::{Document, Node, Shape},
    error::SchemaError,
};

/// How many references may lead straight to one another. Everything that follows them recurses this deep.
const MAX_CHAIN: usize = 16;

/// How many alternatives all references may lead to. Later steps look through each reference anew.
const MAX_ALTERNATIVES: usize = 4_000_000;

pub(super) fn refuse_endless(document: &Document) -> Result<(), SchemaError> {
    // Each round counts the definitions whose references lead only to those that have been counted.
    let mut counts = vec![None; document.definitions.len()];
    for _ in 0..MAX_CHAIN {
        counts =
            document.definitions.iter().map(|definition| alternatives(&definition.node, &counts)).collect();
    }
    let mut total = 0_usize;
    document.visit(&mut |trail, node| {
        let Shape::Ref(_) = node.shape else { return Ok(()) };
        let Some(count) = alternatives(node, &counts) else {
            return trail.refuse(
                "the type is one of its own alternatives, so reading it never ends; put the inner one in a field",
            );
        };
        total = total.saturating_add(count);
        if total > MAX_ALTERNATIVES {
            return trail.refuse(format!(
                "references to recursive unions lead to over {MAX_ALTERNATIVES} alternatives in all, which is the \
                 limit; make the schema smaller"
            ));
        }
        Ok(())
    })
}

fn alternatives(node: &Node, counts: &[Option<usize>]) -> Option<usize> {
    match &node.shape {
        Shape::Ref(index) => *counts.get(*index)?,
        Shape::Union(_, branches) => branches
            .iter()
            .try_fold(0_usize, |sum, branch| Some(sum.saturating_add(alternatives(branch, counts)?))),
        _ => Some(1),
    }
}
