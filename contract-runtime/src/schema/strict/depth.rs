//! Refuses a schema that nests too deeply to be sent or stored.

use serde_json::Value;

use crate::schema::error::SchemaError;

/// `serde_json` reads 128 levels, and a schema must fit inside a request or a lock file.
const MAX_JSON_DEPTH: usize = 120;

pub(super) fn refuse_too_deep(schema: &Value) -> Result<(), SchemaError> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    if depth(schema) > MAX_JSON_DEPTH {
        return Err(SchemaError::new(
            "",
            format!("the schema nests too deeply, past {MAX_JSON_DEPTH} levels of JSON; make it flatter"),
        ));
    }
    Ok(())
}
