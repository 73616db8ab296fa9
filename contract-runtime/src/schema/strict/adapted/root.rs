//! Makes one closed object of a root that is a map, or a choice of several objects.

use std::{collections::BTreeMap, mem};

use serde_json::Value;

use crate::schema::{
    document::node::{Choice, Document, Node, Object, Origin, Property, Shape},
    error::SchemaError,
    visit::join,
};

/// The map becomes the only property. Translation takes it out again.
pub(super) fn wrap_map(document: &mut Document) {
    if let Some(root) = document.definitions.first_mut()
        && matches!(root.node.shape, Shape::Map(_))
    {
        let entries = Property::required("entries", mem::replace(&mut root.node.shape, Shape::Null).into());
        root.node.shape = Shape::Object(Object { properties: vec![entries], denies_unknown: true });
    }
}

/// The check after translation enforces the choice.
pub(super) fn merge_branches(document: &mut Document) -> Result<(), SchemaError> {
    if !matches!(document.root().shape, Shape::Union(..)) {
        return Ok(());
    }
    let branches = document.alternatives(document.root());
    let (mut order, mut declared) = (Vec::new(), BTreeMap::<&str, Vec<&Property>>::new());
    for branch in &branches {
        let Shape::Object(object) = &branch.shape else {
            return Err(SchemaError::new("", "the root must be an object; put the value in a named field"));
        };
        for property in &object.properties {
            let copies = declared.entry(&property.name).or_default();
            order.extend(copies.is_empty().then_some(property.name.as_str()));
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
        if !nodes.contains(&copy.node) {
            nodes.push(copy.node.clone());
        }
    }
    let mut merged = first.clone();
    if nodes.len() > 1 {
        merged.node = Shape::Union(Choice::Any, nodes).into();
    }
    let is_alike = |copy: &&Property| {
        (copy.optional, &copy.default, copy.facts.is_patch)
            == (first.optional, &first.default, first.facts.is_patch)
    };
    if copies.len() == branches && copies.iter().all(is_alike) {
        return Ok(Some(merged));
    }

    // One branch's default must not be filled into a call of another.
    (merged.optional, merged.default, merged.facts.null_omits) = (true, None, true);
    if document.origin == Origin::Rust {
        if copies.iter().any(|copy| copy.null_is_default(document) && !copy.facts.is_patch) {
            let reason = "only some variants at the root have this default; put the enum in a named field";
            return Err(SchemaError::new(join("", &first.name), reason));
        }
        // An `Option` is `None` either way.
        let needs_null =
            |copy: &&Property| copy.facts.is_patch || (!copy.optional && document.is_nullable(&copy.node));
        merged.default = (!copies.iter().any(needs_null)).then_some(Value::Null);
    }
    Ok(Some(merged))
}
