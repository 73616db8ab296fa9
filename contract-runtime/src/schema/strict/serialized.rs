//! Learns from a type's serialize schema what its deserialize schema has lost.
//!
//! There every field is required unless it has `skip_serializing_if`, and `required` keeps a name that `flatten`
//! brings in twice, where `properties` does not.

use serde_json::Value;

/// Marks a property whose name two fields have.
pub(super) const REPEATED_NAME: &str = "x-repeated-name";

/// Marks a property that is not always written.
pub(super) const SKIPPED: &str = "x-skipped";

pub(super) fn mark(read: &mut Value, written: &Value) {
    let Value::Object(keywords) = read else { return };
    for (keyword, value) in keywords {
        match (keyword.as_str(), value, &written[keyword]) {
            ("properties", Value::Object(properties), twins) => {
                let required = written["required"].as_array().map_or(&[][..], Vec::as_slice);
                for (name, property) in properties {
                    let Some(twin) = twins.get(name) else { continue };
                    mark(property, twin);
                    let marker = match required.iter().filter(|listed| *listed == name).count() {
                        0 => SKIPPED,
                        1 => continue,
                        _ => REPEATED_NAME,
                    };
                    if let Value::Object(property) = property {
                        property.insert(marker.into(), true.into());
                    }
                }
            }
            ("$defs", Value::Object(definitions), twins) => {
                definitions.iter_mut().for_each(|(name, definition)| mark(definition, &twins[name]));
            }
            ("items", item, twin) => mark(item, twin),
            ("prefixItems" | "anyOf" | "oneOf" | "allOf", Value::Array(all), Value::Array(twins))
                if all.len() == twins.len() =>
            {
                all.iter_mut().zip(twins).for_each(|(schema, twin)| mark(schema, twin));
            }
            _ => {}
        }
    }
}
