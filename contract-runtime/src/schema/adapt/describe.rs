//! Tells a model the rules that its strict schema cannot hold. They are given as JSON Schema, which models read well.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value, json};

use super::definitions::{let_patches_be_missing, referred_name, subschemas};
use crate::schema::{
    keywords::{Keyword, STRICT, is_extension},
    visit::rewrite,
};

/// The most of one schema that goes into a description, in bytes.
const LONGEST: usize = 4096;

/// How many bytes one describer writes in all before it stops repeating definitions.
const BUDGET: usize = 2 << 20;

/// Writes schemas as text, each with the definitions that it needs. A definition is prepared once for all its uses.
pub(crate) struct Describer<'d> {
    definitions: &'d Value,
    prepared: HashMap<String, Prepared>,
    budget: usize,
}

struct Prepared {
    full: String,
    /// The same without descriptions.
    brief: String,
    /// The names of the definitions that it refers to.
    needs: Vec<String>,
}

impl Prepared {
    fn new(schema: &Value) -> Self {
        let mut shown = schema.clone();
        rewrite(&mut shown, &mut |keywords| {
            let_patches_be_missing(keywords);
            keywords.retain(|name, _| !is_extension(name) && name != "title");
        });
        let full = shortened(shown.to_string(), LONGEST);
        rewrite(&mut shown, &mut |keywords| drop(keywords.shift_remove("description")));
        let needs = subschemas(&shown).into_iter().filter_map(referred_name).map(str::to_owned).collect();
        Self { full, brief: shortened(shown.to_string(), LONGEST), needs }
    }

    fn text(&self, is_brief: bool) -> &str {
        if is_brief { &self.brief } else { &self.full }
    }
}

impl<'d> Describer<'d> {
    pub(crate) fn new(definitions: &'d Value) -> Self {
        Self { definitions, prepared: HashMap::new(), budget: BUDGET }
    }

    /// The text of `schema`, or `None` if it allows anything. A long one loses its descriptions, and then its end.
    pub(crate) fn describe(&mut self, schema: &Value) -> Option<String> {
        let own = Prepared::new(schema);
        if own.full == "{}" {
            return None;
        }
        let mut text = self.with_definitions(&own, false);
        if text.len() > LONGEST {
            text = shortened(self.with_definitions(&own, true), LONGEST);
        }
        self.budget = self.budget.saturating_sub(text.len());
        Some(text)
    }

    /// Adds the nearest definitions first, and stops once the text is too long.
    fn with_definitions(&mut self, own: &Prepared, is_brief: bool) -> String {
        let mut text = own.text(is_brief).to_owned();
        if own.needs.is_empty() || text.len() > LONGEST || self.budget == 0 {
            return text;
        }
        // The closing brace goes, to let one more member in.
        text.pop();
        text.push_str(r#","$defs":{"#);
        let (mut pending, mut seen) = (VecDeque::from(own.needs.clone()), HashSet::new());
        while let Some(name) = pending.pop_front() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let source = &self.definitions[&name];
            let definition = self.prepared.entry(name.clone()).or_insert_with(|| Prepared::new(source));
            let comma = if seen.len() > 1 { "," } else { "" };
            text.extend([comma, "\"", &name, "\":", definition.text(is_brief)]);
            if text.len() > LONGEST {
                break;
            }
            pending.extend(definition.needs.iter().cloned());
        }
        text + "}}"
    }
}

/// Cuts `text` after about `longest` bytes. With its ellipsis it is still longer than that, which shows the cut.
pub(super) fn shortened(mut text: String, longest: usize) -> String {
    if text.len() > longest {
        text.truncate(text.ceil_char_boundary(longest));
        text.push('…');
    }
    text
}

/// Adds a paragraph to the description of a schema object.
pub(super) fn append(keywords: &mut Map<String, Value>, paragraph: &str) {
    let own = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
    keywords.insert("description".into(), format!("{own}\n\n{paragraph}").trim_start().into());
}

/// The keywords of one schema object that only the check after translation enforces.
pub(crate) fn rules_of(keywords: &Map<String, Value>, is_root: bool) -> Map<String, Value> {
    let mut rules = Map::new();
    for (name, value) in keywords {
        let is_rule = match (name.as_str(), value) {
            // A choice at the root becomes one object, whose schema no longer shows it.
            ("anyOf" | "oneOf", Value::Array(branches)) => is_root || is_mere_rule(branches),
            // A strict number can say this.
            ("not", _) if *value == json!({"const": 0}) => false,
            _ => {
                Keyword::named(name).is_some_and(Keyword::constrains)
                    && Keyword::known_to(STRICT, name).is_none()
            }
        };
        if is_rule {
            rules.insert(name.clone(), value.clone());
        }
    }
    rules
}

/// Whether a union offers no shapes, and only says which properties go together.
pub(crate) fn is_mere_rule(branches: &[Value]) -> bool {
    let gives_shape = |name: &String| {
        name != "required" && Keyword::known_to(STRICT, name).is_some_and(Keyword::constrains)
    };
    branches.iter().all(|branch| branch.as_object().is_some_and(|keywords| !keywords.keys().any(gives_shape)))
}
