//! Finds the properties that an adapted object uses without declaring them.

use std::{
    collections::{BTreeMap, HashSet},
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

/// An imported schema with more properties is read again with fewer levels, to stay within what `OpenAI` takes.
const MOST_FIELDS: usize = 4000;

type Implied<'s> = (&'s str, Vec<&'s Value>);

impl<'s> Reader<'s> {
    /// The names that only `required` or a condition mentions, with their schemas. A closed object must offer them.
    pub(super) fn implied_properties(
        &mut self,
        parts: &[Part<'s>],
        path: &str,
    ) -> Result<Vec<Implied<'s>>, SchemaError> {
        if !self.adapts {
            return Ok(Vec::new());
        }
        self.fields +=
            each(parts, "properties").filter_map(Value::as_object).map(Keywords::len).sum::<usize>();
        if self.fields > MOST_FIELDS && self.most_levels > 1 && self.origin == Origin::RunTime {
            return refuse_as(Obstacle::Size, path, "it has too many fields");
        }
        let (mut found, mut seen) = (BTreeMap::<&str, Vec<&'s Value>>::new(), HashSet::new());
        // The properties, `allOf`s and references of a part have been read already. Those of a condition have not.
        let mut pending: Vec<_> = parts.iter().map(|part| (part.keywords, false)).collect();
        while let Some((keywords, is_condition)) = pending.pop() {
            self.spend(keywords.len(), path)?;
            let dependent = members(keywords, "dependentRequired").map(|(_, names)| names);
            for names in dependent.chain(keywords.get("required")).filter_map(Value::as_array) {
                for name in names.iter().filter_map(Value::as_str) {
                    found.entry(name).or_default();
                }
            }
            let mut inner = conditions(keywords, is_condition);
            if is_condition {
                for (name, schema) in members(keywords, "properties") {
                    found.entry(name).or_default().push(schema);
                }
                if let Some(Value::String(reference)) = keywords.get("$ref") {
                    inner.push(self.resolve(reference, path)?.1);
                }
            }
            for schema in inner {
                if let Value::Object(keywords) = schema
                    && seen.insert(ptr::from_ref(schema))
                {
                    pending.push((keywords, true));
                }
            }
        }
        for schemas in found.values_mut() {
            schemas.dedup();
            // If the conditions give it no schema, or several, it takes what any other key would.
            if schemas.len() != 1 {
                *schemas = each(parts, "additionalProperties").collect();
            }
        }
        Ok(found.into_iter().collect())
    }
}

fn members<'s>(
    keywords: &'s Keywords<String, Value>,
    keyword: &str,
) -> impl Iterator<Item = (&'s String, &'s Value)> {
    keywords.get(keyword).and_then(Value::as_object).into_iter().flatten()
}

/// The schemas in `keywords` that may apply to the same object, and are not read as parts of it.
fn conditions(keywords: &Keywords<String, Value>, is_condition: bool) -> Vec<&Value> {
    let mut inner = Vec::from_iter(keywords.get("then"));
    inner.extend(keywords.get("else"));
    inner.extend(members(keywords, "dependentSchemas").map(|(_, schema)| schema));
    for keyword in ["allOf", "anyOf", "oneOf"] {
        if let Some(Value::Array(branches)) = keywords.get(keyword)
            && (is_condition || is_mere_rule(branches))
        {
            inner.extend(branches);
        }
    }
    inner
}
