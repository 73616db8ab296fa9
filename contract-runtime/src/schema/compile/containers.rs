//! The rules for arrays and objects.

use foldhash::HashSet;
use serde_json::Value;

use super::{
    Compiler, Purpose,
    keywords::{Keywords, strings},
};
use crate::schema::{
    node::{ArrayRules, FieldDefault, Names, NodeId, ObjectRules, Opening, Property},
    pattern::Pattern,
    strict::NULL_IS_DEFAULT,
    text::{path::push_key, string::push_quoted},
};

impl<'s> Compiler<'s> {
    pub(super) fn array(&mut self, keywords: Keywords<'s>, path: &str) -> Result<ArrayRules, String> {
        if keywords.get("items").is_some_and(Value::is_array) {
            return Err("`items` must be one schema; a list of them belongs under `prefixItems`".into());
        }
        let path = &format!("{path}[]");
        let mut matches = keywords.count("minContains", "maxContains")?;
        if keywords.get("minContains").is_none() {
            matches.min = 1;
        }
        Ok(ArrayRules {
            prefix: self.list(keywords, "prefixItems", path)?.into(),
            items: self.optional(keywords, "items", path),
            length: keywords.count("minItems", "maxItems")?,
            unique: keywords.read("uniqueItems", "true or false", Value::as_bool)?.unwrap_or(false),
            contains: self.optional(keywords, "contains", path).map(|node| (node, matches)),
        })
    }

    pub(super) fn object(&mut self, keywords: Keywords<'s>, path: &str) -> Result<ObjectRules, String> {
        let mut declared = Vec::new();
        for (name, schema) in keywords.entries("properties")? {
            // `Value` would read such a field's string as JSON, which nothing has checked.
            if self.purpose == Purpose::Arguments && name.starts_with("$serde_json::private::") {
                return Err(format!("serde_json reserves the field name `{name}`; rename the field"));
            }
            let mut path = path.to_owned();
            push_key(&mut path, name);
            let node = self.subschema(schema, path.clone());
            declared.push((name.as_str(), node, self.default(schema, node, path)));
        }
        let any_key = &if path.is_empty() { "*".to_owned() } else { format!("{path}.*") };
        let mut patterns = Vec::new();
        for (pattern, schema) in keywords.entries("patternProperties")? {
            patterns.push((Pattern::new(pattern)?, self.subschema(schema, any_key.clone())));
        }
        let required = keywords.read("required", "a list of strings", strings)?.unwrap_or_default();
        Ok(ObjectRules {
            patterns: patterns.into(),
            additional: self.optional(keywords, "additionalProperties", any_key),
            keys: self.optional(keywords, "propertyNames", any_key),
            size: keywords.count("minProperties", "maxProperties")?,
            ..with_properties(&declared, &required)
        })
    }

    fn default(&mut self, schema: &Value, node: NodeId, path: String) -> Option<usize> {
        if self.purpose != Purpose::Arguments || schema.get(NULL_IS_DEFAULT) != Some(&Value::Bool(true)) {
            return None;
        }
        self.graph.defaults.push(FieldDefault {
            path,
            node,
            value: schema.get("default").filter(|value| !value.is_null()).map(Value::to_string),
        });
        Some(self.graph.defaults.len() - 1)
    }
}

/// The rules of `properties` and `required` alone. A declared property is its name, node and default.
pub(super) fn with_properties(declared: &[(&str, NodeId, Option<usize>)], required: &[&str]) -> ObjectRules {
    let is_required: HashSet<&str> = required.iter().copied().collect();
    let mut listed: HashSet<&str> = declared.iter().map(|&(name, ..)| name).collect();
    let undeclared = required.iter().filter(|name| listed.insert(name)).map(|&name| (name, None, None));
    let all = declared.iter().map(|&(name, node, default)| (name, Some(node), default)).chain(undeclared);
    let (names, properties): (Vec<_>, Vec<_>) = all
        .map(|(name, node, default)| {
            let mut opening = String::new();
            push_quoted(&mut opening, name);
            opening.push(':');
            let required = is_required.contains(name);
            (Box::from(name), Property { opening: Opening::new(opening), node, required, default })
        })
        .unzip();
    let (properties, names) = (properties.into(), Names::new(names));
    ObjectRules { properties, names, required: is_required.len(), ..ObjectRules::default() }
}
