//! Follows `$ref`: inline, unless the target turns out to hold itself.

use serde_json::Value;

use super::{
    part::Part,
    reader::{Read, Reader, refuse},
};
use crate::schema::{
    document::node::{Definition, Shape},
    error::SchemaError,
    keywords::Keyword,
    visit::pointer,
};

/// Each is named with a look at all the others.
const MAX_RECURSIVE_TYPES: usize = 4096;

impl<'s> Reader<'s> {
    pub(super) fn resolve(&self, reference: &str, path: &str) -> Result<(String, &'s Value), SchemaError> {
        let found = pointer(reference).and_then(|pointer| {
            let target = self.source.pointer(&pointer)?;
            Some((pointer, target))
        });
        found.ok_or_else(|| {
            let reason = format!(
                "`$ref` {reference:?} leads nowhere in this schema; put the target under `$defs` and write \
                 \"#/$defs/Name\""
            );
            SchemaError::new(path, reason)
        })
    }

    /// The one reference among `parts`, if they add nothing to it but prose.
    pub(super) fn sole_reference(&self, parts: &[Part<'s>]) -> Option<&'s str> {
        let mut references = parts.iter().filter_map(|part| part.reference);
        let reference = references.next().filter(|_| references.next().is_none())?;
        let (_, target) = self.resolve(reference, "").ok()?;
        let adds_nothing = |part: &Part<'_>| {
            !part.has_union()
                && part.keywords.iter().all(|(keyword, value)| match keyword.as_str() {
                    "$ref" | "allOf" | "anyOf" | "oneOf" => true,
                    "type" => target.get("type") == Some(value),
                    _ => Keyword::named(keyword).is_some_and(|known| !known.constrains()),
                })
        };
        parts.iter().all(adds_nothing).then_some(reference)
    }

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
            self.definitions.push(Definition { name: self.unused_name(&pointer), node: Shape::Null.into() });
        }
        if let Some(&index) = self.recursive.get(&pointer) {
            return Ok(Some(Shape::Ref(index).into()));
        }

        self.open.push(pointer.clone());
        let node = self.all_of(&[target], path)?;
        self.open.pop();

        let Some(&index) = self.recursive.get(&pointer) else { return Ok(node) };
        let (Some(node), Some(definition)) = (node, self.definitions.get_mut(index)) else {
            return refuse(path, "no value can satisfy this recursive type; give it a way to end");
        };
        definition.node = node;
        Ok(Some(Shape::Ref(index).into()))
    }

    /// A name that needs no escaping in a reference.
    fn unused_name(&self, pointer: &str) -> String {
        let last = pointer.rsplit('/').next().unwrap_or_default();
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let mut name: String = last.chars().take(64).map(plain).collect();
        while self.definitions.iter().any(|definition| definition.name == name) {
            name = format!("{name}_{}", self.definitions.len());
        }
        name
    }
}
