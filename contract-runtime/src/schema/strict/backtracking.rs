//! Refuses a recursive untagged enum on which serde can take exponential time.
//!
//! serde reads a value anew for each variant that it tries. If two variants come back to the enum at the same place
//! in a value, each level of nesting doubles the work.

use std::{collections::HashSet, ptr};

use crate::schema::{
    document::node::{Choice, Document, Node, Object, Shape},
    error::{Obstacle, SchemaError},
};

/// How many nodes the searches of one schema may pass.
const BUDGET: usize = 10_000_000;

/// A pair of nodes is remembered, and so costs more than one node.
const STEPS_FOR_PAIR: usize = 10;

pub(super) fn refuse_exponential(document: &Document) -> Result<(), SchemaError> {
    let mut search = Search { document, spent: 0 };
    document.visit(&mut |trail, union| {
        let Shape::Union(Choice::Any, branches) = &union.shape else { return Ok(()) };
        // Most such unions are an `Option`, which is not worth a search of the document.
        if branches.iter().filter(|branch| branch.shape != Shape::Null).count() < 2 {
            return Ok(());
        }
        let mut recursive = Vec::new();
        for (branch, j) in branches.iter().zip(1..) {
            if !search.leads_to(branch, union)? {
                continue;
            }
            for &(earlier, i) in &recursive {
                if search.meet(earlier, branch, union)? {
                    return trail.refuse(format!(
                        "untagged variants {i} and {j} both hold the enum again in the same place, so serde can take \
                         exponential time on a nested value; give the enum a tag with `#[serde(tag = \"kind\")]`"
                    ));
                }
            }
            recursive.push((branch, j));
        }
        Ok(())
    })
}

struct Search<'d> {
    document: &'d Document,
    spent: usize,
}

impl Search<'_> {
    fn spend(&mut self, cost: usize) -> Result<(), SchemaError> {
        self.spent += cost;
        if self.spent > BUDGET {
            let reason = format!(
                "finding out whether serde reads its recursive untagged enums in good time takes over {BUDGET} steps, \
             which is the limit; give them a tag with `#[serde(tag = \"kind\")]`"
            );
            return Err(SchemaError::new("", reason).caused_by(Obstacle::Size));
        }
        Ok(())
    }

    fn leads_to(&mut self, from: &Node, target: &Node) -> Result<bool, SchemaError> {
        let document = self.document;
        let (mut pending, mut seen) = (vec![from], HashSet::new());
        while let Some(node) = pending.pop() {
            self.spend(1)?;
            match &node.shape {
                _ if ptr::eq(node, target) => return Ok(true),
                Shape::Object(object) => {
                    pending.extend(object.properties.iter().map(|property| &property.node));
                }
                Shape::List(list) => pending.push(&list.item),
                Shape::Map(map) => pending.push(&map.value),
                Shape::Union(_, branches) => pending.extend(branches),
                Shape::Ref(index) if seen.insert(*index) => pending.push(document.definition(*index)),
                _ => {}
            }
        }
        Ok(false)
    }

    /// Whether two variants can each read one part of a value as the same type, which leads back to their `union`.
    fn meet(&mut self, one: &Node, other: &Node, union: &Node) -> Result<bool, SchemaError> {
        let document = self.document;
        // The flag says that both are still at the value itself, and not at a part of it.
        let (mut pending, mut seen) = (vec![(one, other, true)], HashSet::new());
        while let Some((one, other, is_top)) = pending.pop() {
            self.spend(STEPS_FOR_PAIR)?;
            if !seen.insert((ptr::from_ref(one), ptr::from_ref(other), is_top)) {
                continue;
            }
            match (&one.shape, &other.shape) {
                _ if ptr::eq(one, other) && self.leads_to(one, union)? => return Ok(true),
                _ if ptr::eq(one, other) => {}
                (Shape::Ref(index), _) => pending.push((document.definition(*index), other, is_top)),
                (_, Shape::Ref(index)) => pending.push((one, document.definition(*index), is_top)),
                (Shape::Union(_, all), _) => pending.extend(all.iter().map(|one| (one, other, is_top))),
                (_, Shape::Union(_, all)) => pending.extend(all.iter().map(|other| (one, other, is_top))),
                (Shape::List(one), Shape::List(other)) => pending.push((&one.item, &other.item, false)),
                (Shape::Map(one), Shape::Map(other)) => pending.push((&one.value, &other.value, false)),
                (Shape::Object(object), Shape::Map(map)) | (Shape::Map(map), Shape::Object(object)) => {
                    pending.extend(object.properties.iter().map(|field| (&field.node, &map.value, false)));
                }
                // serde reads an array as a struct too.
                (Shape::Object(object), Shape::List(list)) | (Shape::List(list), Shape::Object(object)) => {
                    pending.extend(object.properties.iter().map(|field| (&field.node, &list.item, false)));
                }
                (Shape::Object(one), Shape::Object(other)) if !have_different_tags(one, other) => {
                    let shared =
                        one.properties.iter().filter_map(|one| Some((one, other.property(&one.name)?)));
                    // A field beside a flattened enum is in each branch, but is read only once.
                    let twice = shared
                        .filter(|(one, other)| !is_top || one.facts.declaration != other.facts.declaration);
                    pending.extend(twice.map(|(one, other)| (&one.node, &other.node, false)));
                }
                _ => {}
            }
        }
        Ok(false)
    }
}

/// serde looks at a tag before any field.
fn have_different_tags(one: &Object, other: &Object) -> bool {
    let [one, other] = [one, other].map(|object| object.properties.iter().filter(|field| field.facts.is_tag));
    let others: Vec<_> = other.collect();
    !others.is_empty() && one.into_iter().any(|tag| !others.contains(&tag))
}
