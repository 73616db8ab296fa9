//! Makes up the value that JSON text holds, from the schema that schemars wrote for it.

use serde_json::Value;

use super::leaf;
use crate::schema::{
    document::node::{Length, Shape, Text},
    visit,
};

const MAX_DEPTH: usize = 48;

/// References lead into `root`. Each value takes one from `budget`.
pub(super) fn value(schema: &Value, root: &Value, budget: &mut usize, depth: usize) -> Option<String> {
    *budget = budget.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
    let last_branch = ["anyOf", "oneOf"].iter().find_map(|keyword| schema[keyword].as_array()?.last());
    if let Some(inner) = visit::target(root, &schema["$ref"]).or(last_branch) {
        return value(inner, root, budget, depth + 1);
    }
    if let Some(listed) = schema.get("const").or(schema["enum"].get(0)) {
        return Some(listed.to_string());
    }
    let list = |keyword| schema[keyword].as_array().into_iter().flatten();
    let mut parts = Vec::new();
    match schema["type"].as_str() {
        Some("boolean") => Some("false".into()),
        Some("integer" | "number") => {
            Some(schema.get("minimum").or(schema.get("maximum")).map_or("1".into(), Value::to_string))
        }
        Some("string") => {
            let [pattern, format] =
                ["pattern", "format"].map(|keyword| schema[keyword].as_str().map(String::from));
            let length =
                Length { min: schema["minLength"].as_u64().unwrap_or(0), max: schema["maxLength"].as_u64() };
            leaf::values(&Shape::Text(Box::new(Text { length, pattern, format, ..Text::default() })), 1).pop()
        }
        Some("array") => {
            for item in list("prefixItems") {
                parts.push(value(item, root, budget, depth + 1)?);
            }
            Some(format!("[{}]", parts.join(",")))
        }
        Some("object") => {
            for name in list("required") {
                parts.push(format!(
                    "{name}:{}",
                    value(&schema["properties"][name.as_str()?], root, budget, depth + 1)?
                ));
            }
            Some(format!("{{{}}}", parts.join(",")))
        }
        _ => Some("null".into()),
    }
}
