//! Reads arrays. A tuple is a list of fixed length, if all its items are alike.

use serde_json::Value;

use super::{
    part::{Part, each},
    reader::{Reader, refuse, refuse_as},
    scalar,
};
use crate::schema::{
    document::node::{List, Node, Shape},
    error::{Obstacle, SchemaError},
};

impl<'s> Reader<'s> {
    pub(super) fn list(&mut self, parts: &[Part<'s>], path: &str) -> Result<Shape, SchemaError> {
        let mut length = scalar::length(parts, ["minItems", "maxItems"], path)?;
        let prefix = parts.iter().map(|part| positions(part).0.len()).max().unwrap_or(0);
        let item_path = format!("{path}[]");

        // One schema for each fixed position, and one for all that follow.
        let mut items: Vec<Node> = Vec::new();
        for (index, position) in (0..=prefix).zip(0..length.most()) {
            let at_index = parts.iter().map(positions).filter_map(|(fixed, rest)| fixed.get(index).or(rest));
            self.spend(parts.len(), path)?;
            match self.all_of(&at_index.collect::<Vec<_>>(), &item_path)? {
                Some(item) => items.push(item),
                None if position >= length.min.max(1) => {
                    length.max = Some(position);
                    break;
                }
                None => return refuse(&item_path, "no value can satisfy it; remove it, or correct its type"),
            }
        }
        if items.iter().any(|item| Some(item) != items.first()) {
            return refuse_as(
                Obstacle::Shape,
                path,
                "strict mode cannot express a tuple whose items differ; use a struct with named fields",
            );
        }
        let unique = each(parts, "uniqueItems").any(|unique| unique == true);
        Ok(Shape::List(Box::new(List { item: merge(items), length, unique, tuple: prefix > 0 })))
    }
}

/// The schemas of a part's fixed positions, and of the rest.
fn positions<'s>(part: &Part<'s>) -> (&'s [Value], Option<&'s Value>) {
    match part.get("items") {
        // Draft 7's spelling.
        Some(Value::Array(fixed)) => (fixed, part.get("additionalItems")),
        rest => (part.list("prefixItems"), rest),
    }
}

/// One node for items that differ at most in their prose.
fn merge(mut items: Vec<Node>) -> Node {
    let alike = items.iter().all(|item| Some(&item.prose) == items.first().map(|first| &first.prose));
    let notes: Vec<_> = (items.iter().zip(1..))
        .filter(|(item, _)| !alike && !item.prose.is_empty())
        .map(|(item, position)| format!("Item {position}: {}", item.prose.join(" ")))
        .collect();
    // An array that is always empty still needs `items`.
    let mut item = items.pop().unwrap_or_else(|| Shape::Null.into());
    if !alike {
        item.prose = vec![notes.join("\n")];
    }
    item
}
