//! Follows `$ref`: inline, unless the target turns out to hold itself.

use serde_json::{Value, json};

use super::{
    part::Part,
    reader::{Read, Reader, refuse},
};
use crate::schema::{
    document::node::{Choice, Definition, Json, Node, Origin, Shape},
    error::SchemaError,
    keywords::Keyword,
    visit::{pointer, unused_name},
};

/// Naming a recursive type compares it with all the others, so their number is limited.
const MAX_RECURSIVE_TYPES: usize = 4096;

impl<'s> Reader<'s> {
    pub(super) fn resolve(&self, reference: &str, path: &str) -> Result<(String, &'s Value), SchemaError> {
        if let Some(pointer) = pointer(reference)
            && let Some(target) = self.source.pointer(&pointer)
        {
            return Ok((pointer, target));
        }
        let reason = format!(
            "`$ref` {reference:?} leads nowhere in this schema; put the target under `$defs` and write \
             \"#/$defs/Name\""
        );
        refuse(path, reason)
    }

    /// The one reference among `parts`, if they add nothing to it but prose.
    pub(super) fn sole_reference(&self, parts: &[Part<'s>]) -> Option<&'s str> {
        let mut references = parts.iter().filter_map(|part| part.reference);
        let (Some(reference), None) = (references.next(), references.next()) else { return None };
        let (_, target) = self.resolve(reference, "").ok()?;
        for part in parts {
            for (keyword, value) in part.keywords {
                let adds_a_rule = match keyword.as_str() {
                    "$ref" | "allOf" => false,
                    "anyOf" | "oneOf" => part.has_union(),
                    "type" => target.get("type") != Some(value),
                    _ => Keyword::named(keyword).is_none_or(Keyword::constrains),
                };
                if adds_a_rule {
                    return None;
                }
            }
        }
        Some(reference)
    }

    /// Reads the target in place. If it is met again meanwhile, it is recursive, and becomes a definition.
    pub(super) fn follow(&mut self, reference: &str, path: &str) -> Read {
        let (pointer, target) = self.resolve(reference, path)?;
        if self.open.contains(&pointer) && !self.recursive.contains_key(&pointer) {
            if self.definitions.len() > MAX_RECURSIVE_TYPES {
                return refuse(
                    path,
                    format!("the schema is over the limit of {MAX_RECURSIVE_TYPES} recursive types"),
                );
            }
            self.recursive.insert(pointer.clone(), self.definitions.len());
            let is_taken = |name: &str| self.definitions.iter().any(|definition| definition.name == name);
            let name = unused_name(&pointer, self.definitions.len(), &is_taken);
            self.definitions.push(Definition { name, node: Shape::Null.into() });
        }
        if let Some(&index) = self.recursive.get(&pointer) {
            return Ok(Some(self.recursive_use(index, reference)));
        }

        self.open.push(pointer.clone());
        let node = self.all_of(&[target], path)?;
        self.open.pop();

        let Some(&index) = self.recursive.get(&pointer) else { return Ok(node) };
        let (Some(node), Some(definition)) = (node, self.definitions.get_mut(index)) else {
            return refuse(path, "no value can satisfy this recursive type; give it a way to end");
        };
        definition.node = node;
        Ok(Some(self.recursive_use(index, reference)))
    }

    /// Some providers take no recursion, so an imported recursive type can be written as JSON text as well.
    fn recursive_use(&self, index: usize, reference: &str) -> Node {
        let node = Shape::Ref(index).into();
        if !self.adapts || self.origin == Origin::Rust {
            return node;
        }
        let text = Shape::Json(Box::new(Json { schema: json!({"$ref": reference}), kind: None }));
        Shape::Union(Choice::Disjoint, vec![node, text.into()]).into()
    }
}
