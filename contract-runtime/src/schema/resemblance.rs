//! Recognises a call by its stored arguments, when the schema that made them canonical is gone.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{limits::Limits, text::decimal::Decimal};

/// Whether `sent`, as a model wrote it, could be the call that `stored` came from.
///
/// With no schema this can only be generous. So it may decide whose state is told, but never which arguments
/// run.
pub(crate) fn resembles(sent: &str, stored: &str, limits: &Limits) -> bool {
    let parse = |text: &str| serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).ok();
    // The tool's own limit may have been higher than the one that is left to go by.
    sent.len() <= limits.input_bytes().max(stored.len().saturating_mul(8))
        && parse(sent).zip(parse(stored)).is_some_and(|(sent, stored)| fits(&sent, &stored))
}

/// Equality, except that `null` may have stood for a default, a number may be spelled another way, and a value may
/// have been adapted, or repaired by lenient mode.
fn fits(sent: &Value, stored: &Value) -> bool {
    match (sent, stored) {
        (Value::Null, _) => true,
        (Value::Number(sent), Value::Number(stored)) if sent.is_f64() || stored.is_f64() => {
            sent.as_f64() == stored.as_f64()
        }
        (Value::Array(sent), Value::Array(stored)) => {
            sent.len() == stored.len() && sent.iter().zip(stored).all(|(sent, stored)| fits(sent, stored))
        }
        (Value::Object(sent), Value::Object(stored)) => {
            // A null is not stored if it left its field out, or if lenient mode wrote it for a newer schema.
            stored.iter().all(|(key, stored)| stored.is_null() || sent.contains_key(key))
                && sent
                    .iter()
                    .all(|(key, sent)| stored.get(key).map_or(sent.is_null(), |stored| fits(sent, stored)))
        }
        (Value::Array(entries), Value::Object(map)) => is_same_map(entries, map),
        (Value::Object(sent), Value::Null) => {
            sent.len() == 1 && sent.get("clear") == Some(&Value::Bool(true))
        }
        (Value::String(sent), Value::String(stored)) if sent.eq_ignore_ascii_case(stored) => true,
        (Value::String(json), _) if sent != stored => {
            serde_json::from_str(json).is_ok_and(|held| is_same_json(&held, stored))
        }
        _ => sent == stored,
    }
}

fn is_same_map(entries: &[Value], map: &Map<String, Value>) -> bool {
    let mut seen = HashSet::new();
    entries.len() == map.len()
        && entries.iter().all(|entry| {
            let key = match &entry["key"] {
                Value::String(key) => key.clone(),
                Value::Number(integer) => Decimal::new(&integer.to_string()).to_string(),
                _ => return false,
            };
            entry.get("value").zip(map.get(&key)).is_some_and(|(sent, stored)| fits(sent, stored))
                && seen.insert(key)
        })
}

/// Inside JSON text nothing stands for anything else.
fn is_same_json(held: &Value, stored: &Value) -> bool {
    match (held, stored) {
        (Value::Number(_), Value::Number(_)) => fits(held, stored),
        (Value::Array(held), Value::Array(stored)) => {
            held.len() == stored.len()
                && held.iter().zip(stored).all(|(held, stored)| is_same_json(held, stored))
        }
        (Value::Object(held), Value::Object(stored)) => {
            held.len() == stored.len()
                && held
                    .iter()
                    .all(|(key, held)| stored.get(key).is_some_and(|stored| is_same_json(held, stored)))
        }
        _ => held == stored,
    }
}
