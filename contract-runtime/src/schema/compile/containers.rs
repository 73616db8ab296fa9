//! The rules for arrays and objects.

use foldhash::HashSet;
use serde_json::Value;

use super::{
    compiler::{Compiler, Purpose},
    keywords::{Keywords, strings},
    paths::{Path, Segment},
};
use crate::schema::{
    keywords::NULL_IS_DEFAULT,
    node::{ArrayRules, FieldDefault, Names, NodeId, ObjectRules, Opening, Property},
    text::string::push_quoted,
};

impl<'s> Compiler<'s> {
    pub(super) fn array(&mut self, keywords: Keywords<'s>, path: Path) -> Result<ArrayRules, String> {
        if keywords.get("items").is_some_and(Value::is_array) {
            return Err("`items` must be one schema; a list of them belongs under `prefixItems`".into());
        }
        let path = self.paths.join(path, Segment::Item);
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

    pub(super) fn object(&mut self, keywords: Keywords<'s>, path: Path) -> Result<ObjectRules, String> {
        let mut declared = Vec::new();
        for (name, schema) in keywords.entries("properties")? {
            // `Value` would read such a field's string as JSON, which nothing has checked.
            if self.purpose == Purpose::Arguments && name.starts_with("$serde_json::private::") {
                return Err(format!("serde_json reserves the field name `{name}`; rename the field"));
            }
            let path = self.paths.join(path, Segment::Key(name));
            let node = self.subschema(schema, path);
            declared.push(Declared { name, node, default: self.default(schema, node, path) });
        }
        let any_key = self.paths.join(path, Segment::AnyKey);
        let mut patterns = Vec::new();
        for (pattern, schema) in keywords.entries("patternProperties")? {
            patterns.push((self.patterns.compile(pattern)?, self.subschema(schema, any_key)));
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

    /// Lists the property's default in the graph, if `null` stands for it, and gives its place there.
    fn default(&mut self, schema: &Value, node: NodeId, path: Path) -> Option<usize> {
        if self.purpose != Purpose::Arguments || schema.get(NULL_IS_DEFAULT) != Some(&Value::Bool(true)) {
            return None;
        }
        self.graph.defaults.push(FieldDefault {
            path: self.paths.written(path),
            node,
            value: schema.get("default").filter(|value| !value.is_null()).map(Value::to_string),
        });
        Some(self.graph.defaults.len() - 1)
    }
}

/// An entry of `properties`.
pub(super) struct Declared<'s> {
    name: &'s str,
    node: NodeId,
    default: Option<usize>,
}

/// The rules of `properties` and `required` alone.
pub(super) fn with_properties(declared: &[Declared<'_>], required: &[&str]) -> ObjectRules {
    let mut unlisted: HashSet<&str> = required.iter().copied().collect();
    let required_count = unlisted.len();
    let (mut names, mut properties) = (Vec::new(), Vec::new());
    for &Declared { name, node, default } in declared {
        names.push(name.into());
        properties.push(Property {
            opening: opening(name),
            node: Some(node),
            required: unlisted.remove(name),
            default,
        });
    }
    // A name that only `required` mentions is a property too, so that one count tells whether any is missing.
    for &name in required {
        if unlisted.remove(name) {
            names.push(name.into());
            properties.push(Property { opening: opening(name), node: None, required: true, default: None });
        }
    }
    ObjectRules {
        needed: properties.iter().filter(|property| property.is_needed()).count(),
        properties: properties.into(),
        names: Names::new(names),
        required: required_count,
        ..ObjectRules::default()
    }
}

fn opening(name: &str) -> Opening {
    let mut text = String::new();
    push_quoted(&mut text, name);
    text.push(':');
    Opening::new(text)
}
