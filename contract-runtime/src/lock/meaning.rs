//! Tells whether two schemas of arguments differ in more than prose, as a fingerprint sees them.

use serde_json::{Value, json};

use crate::schema::visit;

/// The schema without descriptions, type names or the order of an enum's values. All other order stays.
pub(super) fn without_prose(arguments: &Value) -> Value {
    let mut schema = arguments.clone();
    let names: Vec<_> = arguments["$defs"].as_object().into_iter().flat_map(|named| named.keys()).collect();
    visit::rewrite(&mut schema, &mut |keywords| {
        keywords.remove("description");
        if let Some(Value::Array(values)) = keywords.get_mut("enum") {
            values.sort_by_cached_key(Value::to_string);
        }
        // A reference that has a description is written as a union of one.
        if let Some([Value::Object(only)]) =
            keywords.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
        {
            let only = only.clone();
            keywords.remove("anyOf");
            keywords.extend(only);
        }
        if let Some(reference) = keywords.get_mut("$ref") {
            let name = reference.as_str().and_then(|reference| reference.strip_prefix("#/$defs/"));
            *reference = json!(names.iter().position(|known| Some(known.as_str()) == name));
        }
    });
    if let Some(definitions) = schema.get_mut("$defs") {
        *definitions =
            definitions.as_object().into_iter().flat_map(|named| named.values().cloned()).collect();
    }
    schema
}
