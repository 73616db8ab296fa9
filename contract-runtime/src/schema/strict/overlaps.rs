//! Finds the branches of a `oneOf` that one value could fit together, without looking at every pair.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::schema::document::node::{Node, Shape, spelling};

/// A way to tell branches apart. No value fits two branches of one family that share no key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family<'d> {
    /// A scalar, by its listed values.
    Listed,
    /// An object, by the listed values of this required property.
    Tagged(&'d str),
    /// A closed object, by the name of its one property, which is required.
    Named,
}

/// The branches so far, by their number.
#[derive(Default)]
pub(super) struct Overlaps<'d> {
    by_family: HashMap<Option<Family<'d>>, Vec<usize>>,
    by_key: HashMap<(Family<'d>, String), Vec<usize>>,
}

impl<'d> Overlaps<'d> {
    /// Adds a branch, and gives the earlier ones that it must be compared with.
    pub(super) fn add(&mut self, number: usize, branch: &'d Node) -> BTreeSet<usize> {
        let (family, keys) = keys(branch).unzip();
        let mut overlaps = BTreeSet::new();
        for (other, members) in &self.by_family {
            if family.is_none() || family != *other {
                overlaps.extend(members);
            }
        }
        self.by_family.entry(family).or_default().push(number);
        let (Some(family), Some(keys)) = (family, keys) else { return overlaps };
        for key in keys {
            let holders = self.by_key.entry((family, key)).or_default();
            overlaps.extend(holders.iter());
            holders.push(number);
        }
        overlaps
    }
}

fn keys(branch: &Node) -> Option<(Family<'_>, BTreeSet<String>)> {
    let Shape::Object(object) = &branch.shape else { return Some((Family::Listed, listed(branch)?)) };
    for property in &object.properties {
        if let (false, Some(values)) = (property.is_omissible, listed(&property.node)) {
            return Some((Family::Tagged(&property.name), values));
        }
    }
    match object.properties.as_slice() {
        [only] if object.denies_unknown && !only.is_omissible => {
            Some((Family::Named, [only.name.clone()].into()))
        }
        _ => None,
    }
}

fn listed(node: &Node) -> Option<BTreeSet<String>> {
    let values: &[Value] = match &node.shape {
        Shape::Number(number) => number.values.as_ref()?,
        Shape::Text(text) => text.values.as_ref()?,
        // A documented constant is a union of one.
        Shape::Union(_, branches) if branches.len() == 1 => return listed(branches.first()?),
        _ => return None,
    };
    Some(values.iter().map(spelling).collect())
}
