//! Gets a Rust type's schema from schemars, with every constraint that can be recovered.
//!
//! With references, schemars drops a field's `range`, `length` or `pattern` when the field's type has a name.
//! With inlining, the field's constraint overwrites the type's. So the schema is generated both ways, and what only
//! the inlined one has is copied beside the references of the other.

use std::{
    collections::HashSet,
    time::{Duration, SystemTime},
};

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value};

use super::serialized;
use crate::schema::{
    error::SchemaError,
    keywords::one_or_many,
    visit::{self, join, pointer},
};

/// `#[tool]` lists here the constraints that a parameter was written with, such as `inner.range`.
const WRITTEN_CONSTRAINTS: &str = "x-constraints";

const CONSTRAINTS: [&str; 7] =
    ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern"];

/// How many JSON values the inlined schema may have. Many types that all hold each other multiply.
const MAX_INLINED: usize = 2_000_000;

/// The last second of the year 9999, which `SystemTime` can hold on every platform.
const LAST_SECOND: u64 = 253_402_300_799;

pub(super) fn schema(generate: fn(SchemaGenerator) -> Schema) -> Result<Value, SchemaError> {
    let mut schema = with_constraints(generate)?;
    let written = generate(SchemaSettings::draft2020_12().for_serialize().into_generator());
    serialized::mark(&mut schema, written.as_value());
    Ok(schema)
}

fn with_constraints(generate: fn(SchemaGenerator) -> Schema) -> Result<Value, SchemaError> {
    let settings = SchemaSettings::draft2020_12();
    let mut named = generate(settings.clone().into_generator()).to_value();
    if named.get("$defs").is_none() {
        refuse_dropped(&named)?;
        return Ok(named);
    }
    if inlined_size(&named, &named, &mut vec![String::new()], MAX_INLINED).is_none() {
        return Err(SchemaError::new("", "its types hold each other in too many ways; make it smaller"));
    }
    let inlined =
        generate(settings.with(|settings| settings.inline_subschemas = true).into_generator()).to_value();
    refuse_dropped(&inlined)?;

    let mut recovery = Recovery { named: &named, visited: HashSet::from([String::new()]), found: Vec::new() };
    recovery.compare("", &inlined, "", false)?;
    for (pointer, constraints) in recovery.found {
        if let Some(Value::Object(site)) = named.pointer_mut(&pointer) {
            site.extend(constraints);
        }
    }
    bound_clock_type::<Duration>(&mut named, &[("nanos", 999_999_999)]);
    bound_clock_type::<SystemTime>(
        &mut named,
        &[("nanos_since_epoch", 999_999_999), ("secs_since_epoch", LAST_SECOND)],
    );
    Ok(named)
}

/// What is left of `budget` after inlining `value`.
fn inlined_size(document: &Value, value: &Value, open: &mut Vec<String>, budget: usize) -> Option<usize> {
    let mut budget = budget.checked_sub(1)?;
    if let Some(pointer) = target(value).filter(|pointer| !open.contains(pointer)) {
        let definition = document.pointer(&pointer).unwrap_or(&Value::Null);
        open.push(pointer);
        budget = inlined_size(document, definition, open, budget)?;
        open.pop();
    }
    let members =
        value.as_object().into_iter().flatten().filter(|(key, _)| *key != "$defs").map(|(_, member)| member);
    members.chain(items(value)).try_fold(budget, |budget, child| inlined_size(document, child, open, budget))
}

fn target(schema: &Value) -> Option<String> {
    pointer(schema.get("$ref")?.as_str()?)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn has_type(schema: &Value, name: &str) -> bool {
    one_or_many(&schema["type"]).iter().any(|listed| listed == name)
}

/// Refuses a constraint on a parameter that schemars had no place for.
fn refuse_dropped(root: &Value) -> Result<(), SchemaError> {
    for (name, parameter) in root["properties"].as_object().into_iter().flatten() {
        for written in items(&parameter[WRITTEN_CONSTRAINTS]).iter().filter_map(Value::as_str) {
            let (mut schema, mut constraint) = (parameter, written);
            while let Some(rest) = constraint.strip_prefix("inner.") {
                (schema, constraint) = (&schema["items"], rest);
            }
            let (types, needs): (&[_], _) = match constraint {
                "range" => (&["integer", "number"], "a number"),
                "length" => (&["string", "array"], "a string or a list"),
                _ => (&["string"], "a string"),
            };
            if !types.iter().any(|name| has_type(schema, name)) {
                let reason = format!(
                    "`{written}` would be ignored, since it needs {needs}; for the items of a list write \
                     `inner({constraint}(..))`, and for an enum put it on the variant's field"
                );
                return Err(SchemaError::new(join("", name), reason));
            }
        }
    }
    Ok(())
}

struct Recovery<'s> {
    named: &'s Value,
    visited: HashSet<String>,
    /// Constraints to add, by pointer.
    found: Vec<(String, Map<String, Value>)>,
}

impl Recovery<'_> {
    /// `carried` says that an enclosing reference already has the constraints of this position beside it.
    fn compare(
        &mut self,
        at: &str,
        inlined: &Value,
        path: &str,
        mut carried: bool,
    ) -> Result<(), SchemaError> {
        let Some(named) = self.named.pointer(at) else { return Ok(()) };
        if !carried && named.get("type").is_none() && inlined.get("type").is_some() {
            self.found.push((at.to_owned(), constraints(inlined)));
            carried = true;
        }
        if let Some(pointer) = target(named) {
            if inlined.get("$ref").is_some() && has_type(self.resolve(named), "array") {
                return Err(SchemaError::new(
                    path,
                    "schemars drops constraints on a newtype list that holds itself; use the `Vec` directly, in a \
                     named field",
                ));
            }
            if inlined.get("$ref").is_none() && self.visited.insert(pointer.clone()) {
                self.compare(&pointer, inlined, path, true)?;
            }
        }
        if self.is_merged_option(named, inlined) {
            return self.compare(&format!("{at}/anyOf/0"), inlined, path, true);
        }

        for (place, _) in visit::children(named) {
            if let Some(counterpart) = place.within(inlined).filter(|_| !place.is_definition()) {
                let carried = carried && place.keyword.name == "items";
                self.compare(&place.pointer(at), counterpart, &place.path(path), carried)?;
            }
        }
        Ok(())
    }

    /// Whether `named` is an `Option` of a reference, and `inlined` has its `null` inside the target.
    fn is_merged_option(&self, named: &Value, inlined: &Value) -> bool {
        let is_nullable_union = |schema: &Value| {
            schema.as_object().is_some_and(|keywords| keywords.len() == 1)
                && items(&schema["anyOf"]).iter().any(|branch| has_type(branch, "null"))
        };
        let [some, none] = items(&named["anyOf"]) else { return false };
        some.get("$ref").is_some()
            && none["type"] == "null"
            && match items(&inlined["anyOf"]) {
                [first, _] => is_nullable_union(self.resolve(some)) && first.get("anyOf").is_none(),
                _ => true,
            }
    }

    /// The end of a chain of newtypes.
    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let chain = std::iter::successors(Some(schema), |schema| self.named.pointer(&target(schema)?));
        chain.take(32).last().unwrap_or(schema)
    }
}

/// The constraints of a schema and of its items.
fn constraints(schema: &Value) -> Map<String, Value> {
    let own =
        CONSTRAINTS.iter().filter_map(|&keyword| Some((keyword.to_owned(), schema.get(keyword)?.clone())));
    let inner = schema.get("items").map(constraints).filter(|inner| !inner.is_empty());
    own.chain(inner.map(|inner| ("items".to_owned(), inner.into()))).collect()
}

/// serde refuses a time that overflows, which these maxima rule out.
fn bound_clock_type<T: JsonSchema>(root: &mut Value, maxima: &[(&str, u64)]) {
    let standard = T::json_schema(&mut SchemaGenerator::default()).to_value();
    let definitions = root.get_mut("$defs").and_then(Value::as_object_mut).into_iter().flatten();
    for (_, definition) in
        definitions.filter(|(name, found)| name.starts_with(&*T::schema_name()) && **found == standard)
    {
        for (field, maximum) in maxima {
            if let Some(Value::Object(number)) = definition.pointer_mut(&format!("/properties/{field}")) {
                number.insert("maximum".into(), (*maximum).into());
            }
        }
    }
}
