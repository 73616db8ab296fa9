//! Recognises a call by its stored arguments, when the schema that made them canonical is gone.

use serde_json::Value;

use super::limits::Limits;

/// Whether `sent`, as a model wrote it, could be the call that `stored` came from.
///
/// With no schema this can only be generous. So it may decide whose state is told, but never what runs.
pub(crate) fn resembles(sent: &str, stored: &str, limits: &Limits) -> bool {
    let parse = |text: &str| serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).ok();
    sent.len() <= limits.input_bytes()
        && parse(sent).zip(parse(stored)).is_some_and(|(sent, stored)| fits(&sent, &stored))
}

/// Equality, except that `null` may have stood for a default and a number may be spelled another way.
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
            // Lenient mode writes `null` for a field that the new schema has added.
            stored.keys().all(|key| sent.contains_key(key))
                && sent.iter().all(|(key, sent)| fits(sent, stored.get(key).unwrap_or(&Value::Null)))
        }
        _ => sent == stored,
    }
}
