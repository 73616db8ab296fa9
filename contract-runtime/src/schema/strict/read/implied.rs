//! Finds the properties that an adapted object uses without declaring them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ptr,
};

use serde_json::{Map as Keywords, Value};

use super::{
    part::{Part, each},
    reader::{Reader, refuse_as},
};
use crate::schema::{
    adapt::describe::is_mere_rule,
    document::node::Origin,
    error::{Obstacle, SchemaError},
};

/// Someone else's schema is kept within what `OpenAI` takes, if more JSON text can do that.
const MOST_FIELDS: usize = 4000;

type Implied<'s> = (&'s str, Vec<&'s Value>);

impl<'s> Reader<'s> {
    /// The names that only `required` or a condition mentions, with their schemas. A closed object must offer them.
    pub(super) fn implied_properties(
        &mut self,
        parts: &[Part<'s>],
        path: &str,
    ) -> Result<Vec<Implied<'s>>, SchemaError> {
        let Some(most_levels) = self.adapts else { return Ok(Vec::new()) };
        self.fields +=
            each(parts, "properties").filter_map(Value::as_object).map(Keywords::len).sum::<usize>();
        if self.fields > MOST_FIELDS && most_levels > 1 && self.origin == Origin::RunTime {
            return refuse_as(Obstacle::Size, path, "it has too many fields");
        }
        let (mut found, mut seen) = (BTreeMap::<&str, Vec<&'s Value>>::new(), BTreeSet::new());
        let mut pending: Vec<_> = parts.iter().map(|part| (part.keywords, true)).collect();
        while let Some((keywords, is_own)) = pending.pop() {
            self.spend(keywords.len(), path)?;
            let members = |keyword| keywords.get(keyword).and_then(Value::as_object).into_iter().flatten();
            let dependent = members("dependentRequired").map(|(_, names)| names);
            let names =
                keywords.get("required").into_iter().chain(dependent).filter_map(Value::as_array).flatten();
            for name in names.filter_map(Value::as_str) {
                found.entry(name).or_default();
            }
            for (name, schema) in members("properties").filter(|_| !is_own) {
                found.entry(name).or_default().push(schema);
            }

            let mut inner: Vec<_> =
                ["then", "else"].iter().filter_map(|keyword| keywords.get(*keyword)).collect();
            inner.extend(members("dependentSchemas").map(|(_, schema)| schema));
            for list in
                ["allOf", "anyOf", "oneOf"].iter().filter_map(|keyword| keywords.get(*keyword)?.as_array())
            {
                inner.extend(list.iter().filter(|_| !is_own || is_mere_rule(list)));
            }
            if let (false, Some(Value::String(reference))) = (is_own, keywords.get("$ref")) {
                inner.push(self.resolve(reference, path)?.1);
            }
            let fresh = inner.into_iter().filter(|schema| seen.insert(ptr::from_ref(*schema)));
            pending.extend(fresh.filter_map(|schema| Some((schema.as_object()?, false))));
        }
        for schemas in found.values_mut() {
            schemas.dedup();
            // Conditions that disagree leave it open what it is.
            if schemas.len() != 1 {
                *schemas = each(parts, "additionalProperties").collect();
            }
        }
        Ok(found.into_iter().collect())
    }
}
