//! Brings a schema of any dialect into the form that the checker enforces.
//!
//! 1. The root is copied, and then the target of each reference, under `$defs`. Each keyword is respelt, and then
//!    kept, dropped or put into the description. A rule that the checker cannot enforce is also listed.
//! 2. `inheritance` unties parents and children that refer to each other.
//! 3. `conditions` loosens the keywords that rest on a listed rule.

use std::{collections::HashMap, mem};

use serde_json::{Map, Value, json};

use super::{
    conditions::Loosener,
    describe::{append, shortened},
    dialects::{FOREIGN_RULES, modernize},
    inheritance,
    references::References,
};
use crate::schema::{
    checker::Checker,
    document::{node::Origin, numbers, original::Original},
    error::{Obstacle, SchemaError},
    keywords::{CHECKER, Holds, Keyword, Role, Type, UNCHECKED, is_extension, one_or_many},
    pattern,
    problems::Problem,
    text::path::visible,
    visit::children_mut,
};

/// How many JSON values may be copied. A reference can lead into another's target, which is then copied twice.
const MAX_VALUES: usize = 2_000_000;

/// The copy must fit inside a lock file, of which `serde_json` reads 128 levels.
const MAX_DEPTH: usize = 112;

/// More of an annotation than this does not go into a description.
const LONGEST_NOTE: usize = 300;

const UNSUPPORTED: &str = "it is not supported";

/// A Rust type's author can change a rule that would go unchecked, so there it is an error.
pub(crate) fn of(source: &Value, origin: Origin) -> Result<Original, SchemaError> {
    // Each pattern is compiled alone below, to learn whether it can be.
    pattern::refuse_too_large_together(source)?;
    let mut copier = Copier {
        references: References::new(source),
        origin,
        budget: MAX_VALUES,
        verdicts: HashMap::new(),
        unchecked: Vec::new(),
    };
    let mut schema = copier.copy(source, source, String::new())?;
    let (mut definitions, mut targets) = (json!({}), Vec::new());
    while let Some(target) = copier.references.pending.pop_front() {
        definitions[&target.name] = copier.copy(target.schema, target.base, target.path.clone())?;
        targets.push(target);
    }
    let Copier { mut references, mut unchecked, .. } = copier;
    if let (Origin::Rust, Some(rule)) = (origin, unchecked.first()) {
        let reason = format!("{}; remove it, and check this in `validate`", rule.message());
        return Err(SchemaError::new(rule.path(), reason));
    }

    inheritance::untie(&mut definitions, &targets, &mut references);
    if !unchecked.is_empty() {
        let before = definitions.clone();
        let paths: HashMap<_, _> =
            targets.iter().map(|target| (&target.name, target.path.as_str())).collect();
        let mut loosener = Loosener::new(&before, &mut unchecked);
        loosener.loosen(&mut schema, "");
        for (name, definition) in definitions.as_object_mut().into_iter().flatten() {
            loosener.loosen(definition, paths.get(name).unwrap_or(&""));
        }
    }

    if schema == true {
        schema = json!({});
    }
    if let (Value::Object(root), false) = (&mut schema, targets.is_empty()) {
        root.insert("$defs".into(), definitions);
    }
    Ok(Original { schema, unchecked })
}

struct Copier<'s> {
    references: References<'s>,
    origin: Origin,
    budget: usize,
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
            // And this is how PHP writes `{}`.
            if *schema == json!([]) {
                *schema = json!({});
            }
            match &mut *schema {
                Value::Bool(_) => {}
                Value::Object(keywords) => {
                    base = self.references.base_of(keywords).unwrap_or(base);
                    modernize(keywords, self.references.has_rival_anchors);
                    self.sort_out(keywords, base, &path);
                }
                other => {
                    self.unchecked.push(Problem::new(path.clone(), format!("{} is no schema", shown(other))));
                    *other = json!({"description": shown(other), UNCHECKED: {}});
                }
            }
            let children = children_mut(schema).into_iter().rev();
            pending.extend(children.map(|(place, child)| (child, base, place.path(&path))));
        }
        Ok(copy)
    }

    /// Takes the size of `source` out of the budget.
    fn measure(&mut self, source: &Value, path: &str) -> Result<(), SchemaError> {
        let mut pending = vec![(source, 0)];
        while let Some((value, depth)) = pending.pop() {
            let cost = 1 + value.as_str().map_or(0, str::len) / 64;
            if cost > self.budget || depth >= MAX_DEPTH {
                let reason =
                    format!("the schema has over {MAX_VALUES} values or {MAX_DEPTH} levels; make it smaller");
                return Err(SchemaError::new(path, reason).caused_by(Obstacle::Size));
            }
            self.budget -= cost;
            match value {
                Value::Array(items) => pending.extend(items.iter().map(|item| (item, depth + 1))),
                Value::Object(members) => pending.extend(members.values().map(|member| (member, depth + 1))),
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives each keyword of one schema object its fate.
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
            // Without the patterns, `additionalProperties` would apply to the keys that they match.
            unchecked.extend(keywords.shift_remove_entry("additionalProperties"));
            keywords.insert("additionalProperties".into(), true.into());
        }
        if !unchecked.is_empty() {
            keywords.insert(UNCHECKED.into(), unchecked.into());
        }
        if !notes.is_empty() {
            append(keywords, &notes.join("\n"));
        }
    }

    fn fate(&mut self, name: &str, value: &Value, types: Option<&Value>) -> Fate {
        let is_rust = self.origin == Origin::Rust;
        // In a Rust type's schema, this library has written them.
        if is_extension(name) && is_rust {
            return Fate::Kept;
        }
        let Some(keyword) = Keyword::named(name) else {
            return if is_rust || FOREIGN_RULES.contains(&name) {
                Fate::Unchecked(UNSUPPORTED.into())
            } else if name.starts_with('$') || name == "id" {
                Fate::Dropped
            } else {
                Fate::Described
            };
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
            _ if keyword.holds == Holds::Schema && value.is_array() => {
                Fate::Unchecked("it must be a schema".into())
            }
            _ if keyword.holds == Holds::Schemas && *value == json!([]) => Fate::Dropped,
            _ if Keyword::known_to(CHECKER, name).is_none() => Fate::Unchecked(UNSUPPORTED.into()),
            _ => {
                let is_idle = name == "format" && is_for_another_type(value, types);
                match self.refusal(name, value) {
                    // On a Rust type a known format is kept even if it is idle, for the strict rewrite to refuse.
                    None if is_rust || !is_idle => Fate::Kept,
                    Some(reason) if !is_idle => Fate::Unchecked(reason),
                    _ => Fate::Described,
                }
            }
        }
    }

    /// Why the checker refuses this keyword alone. Only it knows which formats and patterns it can enforce.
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
            Some(cause.unwrap_or(UNSUPPORTED).to_owned())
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
    shortened(value.as_str().map_or_else(|| value.to_string(), str::to_owned), LONGEST_NOTE)
}
