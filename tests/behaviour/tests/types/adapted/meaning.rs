//! Works out what a call means from the strict schema and its descriptions alone, as a model would.

use serde_json::{Map, Value, json};

/// Each different value that `sent` could stand for. Bounds and patterns are not looked at.
pub fn meanings(root: &Value, sent: &Value) -> Vec<Value> {
    read(root, root, "", sent)
}

/// Equality in which `1.0` is `1`. Two integers must agree in every digit.
pub fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(key, one)| other.get(key).is_some_and(|other| is_same(one, other)))
        }
        (Value::Number(one), Value::Number(other)) if one.is_f64() || other.is_f64() => {
            one.as_f64() == other.as_f64()
        }
        _ => one == other,
    }
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

/// `above` is the description of the unions that `schema` is a branch of.
fn read(root: &Value, schema: &Value, above: &str, sent: &Value) -> Vec<Value> {
    let told = format!("{above}{}", description(schema));
    if let Some(reference) = schema["$ref"].as_str() {
        return read(root, root.pointer(&reference[1..]).unwrap(), "", sent);
    }
    if let Some(branches) = schema["anyOf"].as_array() {
        let mut found = Vec::new();
        for meaning in branches.iter().flat_map(|branch| read(root, branch, &told, sent)) {
            if !found.contains(&meaning) {
                found.push(meaning);
            }
        }
        return found;
    }
    if schema["enum"].as_array().is_some_and(|listed| !listed.iter().any(|value| is_same(value, sent))) {
        return Vec::new();
    }
    let meaning = match (schema["type"].as_str().unwrap(), sent) {
        ("string", Value::String(text)) if told.contains("as JSON inside this string") => {
            serde_json::from_str(text).ok()
        }
        ("object", _) if told.contains("to set it to null") && *sent == json!({"clear": true}) => {
            (schema["required"] == json!(["clear"])).then_some(Value::Null)
        }
        ("object", Value::Object(members)) => object(root, schema, members),
        ("array", Value::Array(items)) => list(root, &schema["items"], items),
        ("null", Value::Null)
        | ("boolean", Value::Bool(_))
        | ("integer" | "number", Value::Number(_))
        | ("string", Value::String(_)) => Some(sent.clone()),
        _ => None,
    };
    Vec::from_iter(meaning)
}

fn only(root: &Value, schema: &Value, sent: &Value) -> Option<Value> {
    let mut found = read(root, schema, "", sent);
    assert!(found.len() < 2, "{sent} could mean any of {found:?} in {schema}");
    found.pop()
}

fn object(root: &Value, schema: &Value, members: &Map<String, Value>) -> Option<Value> {
    if schema["properties"].as_object()?.len() != members.len() {
        return None;
    }
    let mut meant = Map::new();
    for (name, value) in members {
        let property = schema["properties"].get(name)?;
        if !(value.is_null() && description(property).contains("Send null to leave it out")) {
            meant.insert(name.clone(), only(root, property, value)?);
        }
    }
    Some(meant.into())
}

fn list(root: &Value, item: &Value, items: &[Value]) -> Option<Value> {
    let items: Vec<_> = items.iter().map(|sent| only(root, item, sent)).collect::<Option<_>>()?;
    if !description(item).starts_with("One entry of a map") {
        return Some(items.into());
    }
    Some(items.iter().map(|entry| (entry["key"].as_str().unwrap(), entry["value"].clone())).collect())
}
