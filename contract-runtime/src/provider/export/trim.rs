//! Turns the strict schema into the one that a provider is sent.
//!
//! Keywords are only ever taken away, so whatever the checker accepts, the provider's schema accepts too.

use serde_json::{Map, Value};

use super::{dialect::Dialect, pattern, prose};
use crate::schema::{
    keywords::{TYPE_BOUNDS, is_extension},
    visit,
};

type Keywords = Map<String, Value>;

/// Past this a double loses integers, and decoders refuse the schema.
const EXACT_INTEGERS: u64 = 1 << 53;

/// The keywords that every provider is sent.
const STRUCTURE: &[&str] = &[
    "type",
    "description",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
    "$defs",
];

/// What becomes of a keyword.
enum Fate {
    Sent,
    Described,
    Dropped,
}

impl Dialect {
    pub(super) fn trim(&self, strict: &Value) -> Value {
        let mut schema = strict.clone();
        let unsent = self.take_unsent(&mut schema);
        describe(&mut schema, &unsent);
        schema
    }

    /// Trims `schema` and all inside it. Gives those of its own keywords that are still to be put into words.
    fn take_unsent(&self, schema: &mut Value) -> Keywords {
        let (mut unsent, mut removed) = (Keywords::new(), Vec::new());
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match self.fate(keyword, value, schema) {
                Fate::Sent => continue,
                Fate::Described => drop(unsent.insert(keyword.clone(), value.clone())),
                Fate::Dropped => {}
            }
            removed.push(keyword.clone());
        }
        if let Value::Object(keywords) = schema {
            keywords.retain(|keyword, _| !removed.contains(keyword));
        }

        let branches = schema["anyOf"].as_array().into_iter().flatten();
        let is_one_nullable = branches.filter(|branch| branch["type"] != "null").count() == 1;
        for (place, child) in visit::children_mut(schema) {
            let mut own = self.take_unsent(child);
            // The words for a nullable value go where the field's own description is.
            if is_one_nullable && place.keyword.name == "anyOf" && child.get("description").is_none() {
                unsent.append(&mut own);
            }
            describe(child, &own);
        }
        unsent
    }

    fn fate(&self, keyword: &str, value: &Value, schema: &Value) -> Fate {
        let listed = self.keywords.contains(&keyword);
        let taken = match keyword {
            // The description already states the default, and a number's format only names its Rust type.
            "default" | "contentSchema" => return Fate::Dropped,
            _ if is_extension(keyword) => return Fate::Dropped,
            "format" if schema["type"] == "integer" || schema["type"] == "number" => return Fate::Dropped,
            _ if STRUCTURE.contains(&keyword) => true,
            "enum" => value.as_array().is_some_and(|values| values.iter().all(|one| self.can_list(one))),
            "format" => self.formats.iter().any(|format| value == format),
            "pattern" => {
                listed && value.as_str().is_some_and(|text| pattern::is_portable(text, self.max_repetition))
            }
            "minItems" | "maxItems" => listed && is_count(value, self.max_item_bound),
            "minLength" | "maxLength" => listed && is_count(value, u32::MAX),
            "multipleOf" => listed && is_short_decimal(value),
            _ => listed && is_exact(value),
        };
        let restates_type = || schema[TYPE_BOUNDS].as_array().into_iter().flatten().any(|own| own == keyword);
        if taken {
            Fate::Sent
        } else if restates_type() {
            Fate::Dropped
        } else {
            Fate::Described
        }
    }

    fn can_list(&self, value: &Value) -> bool {
        match value {
            Value::String(_) => true,
            Value::Number(_) => is_exact(value),
            Value::Bool(_) | Value::Null => self.literals_in_enum,
            Value::Array(_) | Value::Object(_) => false,
        }
    }
}

#[expect(clippy::cast_precision_loss, reason = "a power of two is exact")]
fn is_exact(number: &Value) -> bool {
    match number.as_i64() {
        Some(integer) => integer.unsigned_abs() <= EXACT_INTEGERS,
        None => number.as_f64().is_some_and(|float| float.abs() <= EXACT_INTEGERS as f64),
    }
}

fn is_count(number: &Value, limit: u32) -> bool {
    number.as_f64().is_some_and(|count| count <= f64::from(limit))
}

/// Decoders hold the digits of a `multipleOf` in 32 bits.
fn is_short_decimal(number: &Value) -> bool {
    number.as_f64().is_some_and(|step| step.to_string().replace('.', "").parse::<u32>().is_ok())
}

fn describe(schema: &mut Value, unsent: &Keywords) {
    let rules = prose::describe(unsent);
    if !rules.is_empty() {
        let own = schema["description"].as_str().unwrap_or_default();
        schema["description"] = prose::append(own, &rules).into();
    }
}
