//! Measures a schema, as it is sent, in the terms that providers' limits use.

use std::collections::BTreeMap;

use serde_json::Value;

use super::dialect::{Dialect, NameRule};
use crate::schema::visit::{self, Key};

/// What one walk over a schema finds. It follows no `$ref`, and takes each definition as a root of its own.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) fields: usize,
    pub(super) enum_values: usize,
    /// Over the names of fields and definitions, and the values of enums.
    pub(super) characters: usize,
    /// Fields and list items with an `anyOf`.
    pub(super) unions: usize,
    /// The most levels of objects, and the path of the first that is so deep.
    pub(super) deepest: (usize, String),
    /// The most characters in a long enum, and its path.
    pub(super) longest_enum: (usize, String),
    /// Each type that a `$ref` leads to, and the path of the first. A root type may have no name.
    pub(super) references: BTreeMap<Option<String>, String>,
    /// The paths of the fields whose names the provider refuses.
    pub(super) bad_names: Vec<String>,
}

struct Walk<'a> {
    survey: Survey,
    root_name: Option<&'a str>,
    field_names: Option<&'a NameRule>,
    long_enum: usize,
}

impl Survey {
    pub(super) fn of(schema: &Value, root_name: Option<&str>, dialect: &Dialect) -> Self {
        let long_enum = dialect.schema_limits.as_ref().map_or(usize::MAX, |limits| limits.long_enum);
        let mut walk =
            Walk { survey: Self::default(), root_name, field_names: dialect.field_names.as_ref(), long_enum };
        walk.visit(schema, "", 0);
        walk.survey
    }
}

impl Walk<'_> {
    fn visit(&mut self, schema: &Value, path: &str, level: usize) {
        self.count_values(schema, path);
        if let Some(target) = schema["$ref"].as_str() {
            let name = target.strip_prefix("#/$defs/").or(self.root_name);
            self.survey.references.entry(name.map(String::from)).or_insert_with(|| path.into());
        }
        let is_object = schema.get("properties").is_some();
        if is_object && level >= self.survey.deepest.0 {
            self.survey.deepest = (level + 1, path.into());
        }
        let rule = self.field_names.filter(|rule| rule.nested || path.is_empty());
        for (place, child) in visit::children(schema) {
            if let Key::Name(name) = place.key {
                self.survey.characters += name.chars().count();
                if place.is_definition() {
                    self.visit(child, name, 0);
                    continue;
                }
                self.survey.fields += 1;
                if rule.is_some_and(|rule| !rule.allows(name)) {
                    self.survey.bad_names.push(place.path(path));
                }
            }
            self.survey.unions += usize::from(place.keyword.name != "anyOf" && child.get("anyOf").is_some());
            self.visit(child, &place.path(path), level + usize::from(is_object));
        }
    }

    fn count_values(&mut self, schema: &Value, path: &str) {
        let listed = schema["enum"].as_array().map(Vec::as_slice).unwrap_or_default();
        let characters: usize = listed.iter().map(width).sum();
        self.survey.enum_values += listed.len();
        self.survey.characters += characters;
        if listed.len() > self.long_enum && characters > self.survey.longest_enum.0 {
            self.survey.longest_enum = (characters, path.into());
        }
    }
}

fn width(value: &Value) -> usize {
    value.as_str().map_or_else(|| value.to_string().len(), |text| text.chars().count())
}
