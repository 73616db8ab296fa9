//! Brings a schema of any dialect into the form that the checker enforces.
//!
//! Its meaning is kept. What the checker cannot enforce is put into the description, and listed.

use std::{collections::HashMap, mem};

use serde_json::{Map, Value, json};

use super::{
    conditions,
    dialects::modernize,
    references::{References, Target},
};
use crate::schema::{
    checker::Checker,
    document::{numbers, original::Original},
    error::{Obstacle, SchemaError},
    keywords::{CHECKER, Holds, Keyword, Role, Type, UNCHECKED, is_extension, one_or_many},
    pattern,
    problems::Problem,
    text::path::visible,
    visit::children_mut,
};

/// How many JSON values may be copied. A reference can lead into another's target, which is then copied twice.
const MAX_VALUES: usize = 2_000_000;

/// It must fit inside a lock file, of which `serde_json` reads 128 levels.
const MAX_DEPTH: usize = 112;

/// More of an annotation than this does not go into a description.
const LONGEST_NOTE: usize = 300;

/// A Rust type's schema `keeps_extensions`, since this library has written them.
pub(crate) fn of(source: &Value, keeps_extensions: bool) -> Result<Original, SchemaError> {
    // Each pattern is compiled alone below, to learn whether it can be.
    pattern::refuse_too_large_together(source)?;
    let mut copier = Copier {
        references: References::new(source),
        keeps_extensions,
        room: MAX_VALUES,
        verdicts: HashMap::new(),
        unchecked: Vec::new(),
    };
    let mut schema = copier.copy(source, source, String::new())?;
    let mut definitions = Map::new();
    while let Some(Target { name, schema, base, path }) = copier.references.pending.pop_front() {
        definitions.insert(name, copier.copy(schema, base, path)?);
    }
    if schema == true {
        schema = json!({});
    }
    if let (Value::Object(root), false) = (&mut schema, definitions.is_empty()) {
        root.insert("$defs".into(), definitions.into());
    }
    if !copier.unchecked.is_empty() {
        conditions::lift_unchecked(&mut schema);
    }
    Ok(Original { schema, unchecked: copier.unchecked })
}

struct Copier<'s> {
    references: References<'s>,
    keeps_extensions: bool,
    room: usize,
    /// Why the checker refuses a keyword with its value, by their text.
    verdicts: HashMap<String, Option<String>>,
    unchecked: Vec<Problem>,
}

/// What becomes of a keyword.
enum Fate {
    Kept,
    Dropped,
    Described,
    /// It is a rule, so it is described and listed, with the reason.
    Unchecked(String),
}

impl<'s> Copier<'s> {
    fn copy(&mut self, source: &'s Value, base: &'s Value, path: String) -> Result<Value, SchemaError> {
        self.measure(source, &path)?;
        let mut copy = source.clone();
        let mut pending = vec![(&mut copy, base, path)];
        while let Some((schema, mut base, path)) = pending.pop() {
            // This is how zod writes `undefined`.
            if schema["not"] == json!({}) {
                *schema = false.into();
            }
            match &mut *schema {
                Value::Bool(_) => {}
                Value::Object(keywords) => {
                    base = self.references.base_of(keywords).unwrap_or(base);
                    modernize(keywords);
                    self.sort_out(keywords, base, &path);
                }
                other => {
                    self.unchecked.push(Problem::new(path.clone(), format!("{} is no schema", shown(other))));
                    *other = json!({"description": shown(other)});
                }
            }
            let children = children_mut(schema).into_iter().rev();
            pending.extend(children.map(|(place, child)| (child, base, place.path(&path))));
        }
        Ok(copy)
    }

    fn measure(&mut self, source: &Value, path: &str) -> Result<(), SchemaError> {
        let mut pending = vec![(source, 0)];
        while let Some((value, depth)) = pending.pop() {
            let cost = 1 + value.as_str().map_or(0, str::len) / 64;
            let Some(room) = self.room.checked_sub(cost).filter(|_| depth < MAX_DEPTH) else {
                let reason =
                    format!("the schema has over {MAX_VALUES} values or {MAX_DEPTH} levels; make it smaller");
                return Err(SchemaError::new(path, reason).caused_by(Obstacle::Size));
            };
            self.room = room;
            match value {
                Value::Array(items) => pending.extend(items.iter().map(|item| (item, depth + 1))),
                Value::Object(members) => pending.extend(members.values().map(|member| (member, depth + 1))),
                _ => {}
            }
        }
        Ok(())
    }

    fn sort_out(&mut self, keywords: &mut Map<String, Value>, base: &'s Value, path: &str) {
        let (mut notes, mut unchecked) = (Vec::new(), Map::new());
        let types = keywords.get("type").cloned();
        for (name, mut value) in mem::take(keywords) {
            let fate = match (name.as_str(), &mut value) {
                ("$ref", Value::String(reference)) => match self.references.respell(reference, base, path) {
                    Some(respelt) => {
                        *reference = respelt;
                        Fate::Kept
                    }
                    None => Fate::Unchecked("its target is not in this schema".into()),
                },
                _ => self.fate(&name, &value, types.as_ref()),
            };
            let note = || format!("{}: {}", visible(&name, LONGEST_NOTE, &[]), shown(&value));
            match fate {
                Fate::Kept => drop(keywords.insert(name, value)),
                Fate::Dropped => {}
                Fate::Described => notes.push(note()),
                Fate::Unchecked(reason) => {
                    self.unchecked
                        .push(Problem::new(path.into(), format!("{} is not checked: {reason}", note())));
                    notes.push(note());
                    unchecked.insert(name, value);
                }
            }
        }
        if unchecked.contains_key("patternProperties") {
            // It would now apply to the keys that the patterns took.
            unchecked.extend(keywords.shift_remove_entry("additionalProperties"));
            keywords.insert("additionalProperties".into(), true.into());
        }
        if !unchecked.is_empty() {
            keywords.insert(UNCHECKED.into(), unchecked.into());
        }
        if !notes.is_empty() {
            let own = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
            keywords
                .insert("description".into(), format!("{own}\n\n{}", notes.join("\n")).trim_start().into());
        }
    }

    fn fate(&mut self, name: &str, value: &Value, types: Option<&Value>) -> Fate {
        if is_extension(name) && self.keeps_extensions {
            return Fate::Kept;
        }
        let Some(keyword) = Keyword::named(name) else {
            return if name.starts_with('$') || name == "id" { Fate::Dropped } else { Fate::Described };
        };
        match (keyword.role, keyword.expected_instead_of(value)) {
            (Role::Frame, _) => Fate::Dropped,
            (Role::Annotation, None) => match name {
                "title" | "description" | "default" | "examples" | "deprecated" => Fate::Kept,
                "$comment" => Fate::Dropped,
                _ => Fate::Described,
            },
            (Role::Annotation, Some(_)) => Fate::Described,
            (_, Some(expected)) => Fate::Unchecked(format!("it must be {expected}")),
            _ if keyword.holds == Holds::Schemas && *value == json!([]) => Fate::Dropped,
            _ if Keyword::known_to(CHECKER, name).is_none() => Fate::Unchecked("it is not supported".into()),
            _ if name == "format" && is_for_another_type(value, types) => Fate::Described,
            _ => self.refusal(name, value).map_or(Fate::Kept, Fate::Unchecked),
        }
    }

    /// Only the checker knows which formats and patterns it can enforce.
    fn refusal(&mut self, name: &str, value: &Value) -> Option<String> {
        let alone = match (name, value) {
            ("format" | "pattern" | "multipleOf" | "dependentRequired", _) => json!({name: value}),
            ("patternProperties", Value::Object(named)) => {
                json!({name: named.keys().map(|pattern| (pattern.clone(), json!(true))).collect::<Map<_, _>>()})
            }
            _ => return None,
        };
        let reason = || {
            let error = Checker::new(&alone).err()?.to_string();
            // The advice that follows is for a schema's author.
            let cause = error.split_once("is not enforced: ").and_then(|(_, cause)| cause.split(';').next());
            Some(cause.unwrap_or("it is not supported").to_owned())
        };
        self.verdicts.entry(alone.to_string()).or_insert_with(reason).clone()
    }
}

/// Such as `int64` on a string, or `date-time` on an integer. An unknown format on a string is a rule.
fn is_for_another_type(format: &Value, types: Option<&Value>) -> bool {
    let names_a_number = format.as_str().is_some_and(numbers::is_format);
    let wanted = if names_a_number { Type::Number } else { Type::String };
    types.is_some_and(|types| {
        !one_or_many(types).iter().filter_map(Type::named).any(|kind| wanted.includes(kind))
    })
}

fn shown(value: &Value) -> String {
    let mut text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if text.len() > LONGEST_NOTE {
        text.truncate(text.floor_char_boundary(LONGEST_NOTE));
        text.push('…');
    }
    text
}
