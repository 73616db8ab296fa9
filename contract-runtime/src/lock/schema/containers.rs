//! Compares what objects and lists hold.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    alternative::{Alternative, is_same},
    comparison::{Comparison, Side},
    limits::Shift,
};
use crate::schema::keywords::{DEFAULT_VARIES, NULL_IS_DEFAULT, one_or_many};

const MARK_AS_VARYING: &str =
    r#"; if it is a Rust default that moves, add `#[schemars(extend("x-default-varies" = true))]`"#;

impl<'s> Comparison<'s> {
    pub(super) fn objects(&mut self, old: &Alternative<'s>, new: &Alternative<'s>, path: &str) -> Option<()> {
        let (required_before, required_now) = (required(old), required(new));
        let names: BTreeSet<_> =
            old.fields().chain(new.fields()).chain(&required_before ^ &required_now).collect();
        for name in names {
            let path = format!("{path}.{name}");
            match (old.properties.get(name), new.properties.get(name)) {
                (Some(_), None) => self.note(&path, Shift::Both, "the field was removed"),
                (None, Some(_)) if self.side == Side::Arguments => {
                    self.note(&path, Shift::Both, "the field was added, and old calls do not send it");
                }
                (None, Some(_)) if is_closed(old) => {
                    self.note(&path, Shift::Both, "the field was added to an object that allowed no others");
                }
                (None, Some(after)) => {
                    self.note(&path, Shift::Narrower, "the field was added");
                    if !others(old).is_empty() {
                        self.schemas(&others(old), after, &path)?;
                    }
                }
                (before, after) => {
                    match (required_before.contains(name), required_now.contains(name)) {
                        (true, false) => self.note(&path, Shift::Wider, "the field may now be absent"),
                        (false, true) => self.note(&path, Shift::Narrower, "the field is now always present"),
                        _ => {}
                    }
                    if let Some((before, after)) = before.zip(after) {
                        self.meaning_of_null(before, after, &path);
                        self.schemas(before, after, &path)?;
                    }
                }
            }
        }

        let any_key = format!("{path}.*");
        match (is_closed(old), is_closed(new)) {
            (true, true) => {}
            (true, false) => self.note(path, Shift::Wider, "it may now have other fields"),
            (false, true) => self.note(path, Shift::Narrower, "it no longer has other fields"),
            (false, false) => self.schemas(&others(old), &others(new), &any_key)?,
        }
        let patterns = |object: &Alternative<'s>| -> Vec<_> {
            object.each("patternProperties").filter_map(Value::as_object).flatten().collect()
        };
        let (before, after) = (patterns(old), patterns(new));
        if !before.iter().map(|(pattern, _)| pattern).eq(after.iter().map(|(pattern, _)| pattern)) {
            self.note(path, Shift::Both, "the patterns of its keys changed");
            return Some(());
        }
        before
            .iter()
            .zip(after)
            .try_for_each(|((_, before), (_, after))| self.schemas(&[before], &[after], &any_key))
    }

    /// The same `null` reaches the function as another value when a default changes, comes or goes.
    fn meaning_of_null(&mut self, old: &[&'s Value], new: &[&'s Value], path: &str) {
        let is_nullable = |schema: &Value| {
            schema["type"] == "null"
                || one_or_many(&schema["anyOf"]).iter().any(|branch| branch["type"] == "null")
        };
        let (Side::Arguments, [old], [new]) = (self.side, old, new) else { return };
        let same =
            [NULL_IS_DEFAULT, DEFAULT_VARIES, "default"].iter().all(|key| is_same(&old[key], &new[key]));
        if same || !is_nullable(old) || !is_nullable(new) {
            return;
        }
        if old[NULL_IS_DEFAULT] == true && new[DEFAULT_VARIES] == true {
            self.note(path, Shift::Wider, "its default is now marked as one that varies");
            return;
        }
        let meaning = |schema: &Value| match (schema.get("default"), schema.get(NULL_IS_DEFAULT)) {
            (Some(value), _) => value.to_string(),
            _ if schema[DEFAULT_VARIES] == true => "a default that varies".to_owned(),
            (None, Some(_)) => "an unstated default".to_owned(),
            (None, None) => "no value".to_owned(),
        };
        let advice = if is_date(&old["default"]) && is_date(&new["default"]) { MARK_AS_VARYING } else { "" };
        self.note(
            path,
            Shift::Both,
            format!("null meant {} and now means {}{advice}", meaning(old), meaning(new)),
        );
    }

    pub(super) fn arrays(&mut self, old: &Alternative<'s>, new: &Alternative<'s>, path: &str) -> Option<()> {
        let fixed = [old, new]
            .iter()
            .flat_map(|list| list.each("prefixItems"))
            .map(|items| one_or_many(items).len())
            .max();
        let can_reach = |list: &Alternative<'_>, index: usize| {
            list.each("maxItems").filter_map(Value::as_u64).all(|most| most > index as u64)
        };
        let at = |list: &Alternative<'s>, index| -> Vec<&'s Value> {
            let item = |part: &&'s Value| part["prefixItems"].get(index).or(part.get("items"));
            list.parts.iter().filter_map(item).collect()
        };
        let fixed = fixed.unwrap_or(0);
        (0..=fixed).filter(|&index| can_reach(old, index) && can_reach(new, index)).try_for_each(|index| {
            let path = if index < fixed { format!("{path}[{index}]") } else { format!("{path}[]") };
            self.schemas(&at(old, index), &at(new, index), &path)
        })
    }
}

/// Whether it starts as `2030-01-31` does.
fn is_date(default: &Value) -> bool {
    let year = default.as_str().and_then(|text| text.split_once('-')).unwrap_or_default().0;
    year.len() == 4 && year.parse::<u16>().is_ok()
}

fn required<'s>(object: &Alternative<'s>) -> BTreeSet<&'s str> {
    object.each("required").flat_map(one_or_many).filter_map(Value::as_str).collect()
}

/// The schemas for keys that are not declared.
fn others<'s>(object: &Alternative<'s>) -> Vec<&'s Value> {
    object.each("additionalProperties").chain(object.each("unevaluatedProperties")).collect()
}

fn is_closed(object: &Alternative<'_>) -> bool {
    others(object).into_iter().any(|schema| schema == false)
}
