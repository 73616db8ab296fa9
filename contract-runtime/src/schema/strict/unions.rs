//! Rewrites each union in its simplest form: flat, with one list of names, and `null` last.

use std::{collections::HashSet, mem};

use serde_json::Value;

use crate::schema::document::node::{Choice, Node, Shape, Text};

pub(super) fn simplify(node: &mut Node) {
    let Shape::Union(choice, branches) = &mut node.shape else { return };
    let choice = *choice;
    let (nulls, mut given): (Vec<_>, Vec<_>) =
        mem::take(branches).into_iter().partition(|branch| branch.shape == Shape::Null);

    // The description of an optional value moves up to its field, where every provider shows it.
    if let [only] = given.as_mut_slice()
        && choice != Choice::One
    {
        node.prose.append(&mut only.prose);
    }
    let mut nullable = !nulls.is_empty();
    let mut flat = Vec::new();
    for mut branch in given {
        if let Shape::Union(_, inner) = branch.shape {
            node.prose.append(&mut branch.prose);
            nullable |= inner.iter().any(|branch| branch.shape == Shape::Null);
            flat.extend(inner.into_iter().filter(|branch| branch.shape != Shape::Null));
        } else {
            flat.push(branch);
        }
    }

    // schemars moves a unit variant when it gains a comment. Names always come first, so that only prose changes.
    let (names, mut branches): (Vec<_>, Vec<_>) =
        flat.into_iter().partition(|branch| names(branch).is_some());
    branches.splice(..0, merge_names(names, choice));
    if let [only] = branches.as_mut_slice() {
        node.prose.append(&mut only.prose);
    }
    node.prose.extend(nulls.into_iter().flat_map(|null| null.prose));
    branches.extend(nullable.then(|| Shape::Null.into()));
    node.shape = match <[Node; 1]>::try_from(branches) {
        Ok([only]) => only.shape,
        Err(branches) => Shape::Union(choice, branches),
    };
}

/// The values of a string enum that has no other constraint.
fn names(node: &Node) -> Option<&[Value]> {
    let Shape::Text(text) = &node.shape else { return None };
    let Text { values, length, pattern: None, format: None, .. } = &**text else { return None };
    values.as_deref().filter(|_| length.min == 0 && length.max.is_none())
}

/// One enum, whose description has a line for each documented name.
fn merge_names(mut enums: Vec<Node>, choice: Choice) -> Option<Node> {
    if enums.is_empty() || (enums.len() == 1 && choice != Choice::One) {
        return enums.pop();
    }
    let (mut values, mut lines, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for node in &enums {
        let names = names(node).unwrap_or_default();
        if !node.prose.is_empty() {
            let label: Vec<_> = names.iter().map(Value::to_string).collect();
            lines.push(format!("- {}: {}", label.join(", "), node.prose.join(" ").replace('\n', " ")));
        }
        values.extend(names.iter().filter(|name| seen.insert(name.as_str())).cloned());
    }
    let shape = Shape::Text(Box::new(Text { values: Some(values), ..Text::default() }));
    Some(Node { shape, prose: (!lines.is_empty()).then(|| lines.join("\n")).into_iter().collect() })
}
