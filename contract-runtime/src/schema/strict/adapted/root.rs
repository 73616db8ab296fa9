//! Makes one closed object of a root that is a map, or a choice of several objects.

use std::{collections::HashMap, mem};

use serde_json::Value;

use crate::schema::{
    document::node::{Choice, Document, Node, Object, Origin, Property, Shape},
    error::SchemaError,
    visit::join,
};

/// A property's schemas are compared with this many others, to drop repeats. A repeat that stays does no harm.
const MOST_COMPARED: usize = 32;

/// The map becomes the only property. Translation takes it out again.
pub(super) fn wrap_map(document: &mut Document) {
    if let Some(root) = document.definitions.first_mut()
        && matches!(root.node.shape, Shape::Map(_))
    {
        let entries = Property::required("entries", mem::replace(&mut root.node.shape, Shape::Null).into());
        root.node.shape = Shape::Object(Object { properties: vec![entries], denies_unknown: true });
    }
}

/// The root gets the properties of all its branches. The check after translation enforces the choice.
pub(super) fn merge_branches(document: &mut Document) -> Result<(), SchemaError> {
    if !matches!(document.root().shape, Shape::Union(..)) {
        return Ok(());
    }
    let branches = document.alternatives(document.root());
    let (mut order, mut declared) = (Vec::new(), HashMap::<&str, Vec<&Property>>::new());
    for branch in &branches {
        let Shape::Object(object) = &branch.shape else {
            return Err(SchemaError::new("", "the root must be an object; put the value in a named field"));
        };
        for property in &object.properties {
            let copies = declared.entry(&property.name).or_default();
            if copies.is_empty() {
                order.push(property.name.as_str());
            }
            copies.push(property);
        }
    }
    let mut properties = Vec::new();
    for copies in order.iter().filter_map(|name| declared.get(name)) {
        properties.extend(merge(document, copies, branches.len())?);
    }
    if let Some(root) = document.definitions.first_mut() {
        root.node.shape = Shape::Object(Object { properties, denies_unknown: true });
    }
    Ok(())
}

/// One property for its `copies` in some of the root's branches.
fn merge(
    document: &Document,
    copies: &[&Property],
    branches: usize,
) -> Result<Option<Property>, SchemaError> {
    let Some(&first) = copies.first() else { return Ok(None) };
    let mut nodes: Vec<Node> = Vec::new();
    for copy in copies {
        if !nodes.iter().take(MOST_COMPARED).any(|node| *node == copy.node) {
            nodes.push(copy.node.clone());
        }
    }
    let mut merged = first.clone();
    if nodes.len() > 1 {
        merged.node = Shape::Union(Choice::Any, nodes).into();
    }
    let is_alike = |copy: &&Property| {
        (copy.is_omissible, &copy.default, copy.facts.is_patch)
            == (first.is_omissible, &first.default, first.facts.is_patch)
    };
    if copies.len() == branches && copies.iter().all(is_alike) {
        return Ok(Some(merged));
    }

    // One branch's default must not be filled into a call of another.
    (merged.is_omissible, merged.default, merged.facts.null_omits) = (true, None, true);
    if document.origin == Origin::Rust {
        if copies.iter().any(|copy| copy.null_leaves_out(document) && !copy.facts.is_patch) {
            let reason = "only some variants at the root have this default; put the enum in a named field";
            return Err(SchemaError::new(join("", &first.name), reason));
        }
        // An `Option` is `None` whether it is left out or null. A default of null says so, and saves `{"clear": true}`.
        let needs_null = |copy: &&Property| {
            copy.facts.is_patch || (!copy.is_omissible && document.is_nullable(&copy.node))
        };
        merged.default = (!copies.iter().any(needs_null)).then_some(Value::Null);
    }
    Ok(Some(merged))
}
