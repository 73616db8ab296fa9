//! Learns from a type's serialize schema what its deserialize schema has lost.
//!
//! There every field is required unless it has `skip_serializing_if`, and `required` keeps a name that `flatten`
//! brings in twice, where `properties` does not.

use std::collections::HashMap;

use serde_json::Value;

use crate::schema::{keywords::one_or_many, visit};

/// Marks a property whose name two fields have.
pub(super) const REPEATED_NAME: &str = "x-repeated-name";

/// Marks a property that is not always written.
pub(super) const SKIPPED: &str = "x-skipped";

pub(super) fn mark(read: &mut Value, written: &Value) {
    let mut times_required = HashMap::<&str, usize>::new();
    for name in one_or_many(&written["required"]).iter().filter_map(Value::as_str) {
        *times_required.entry(name).or_insert(0) += 1;
    }
    for (place, child) in visit::children_mut(read) {
        let Some(counterpart) = place.within(written) else { continue };
        mark(child, counterpart);
        let (Some(name), Value::Object(property)) = (place.property(), child) else { continue };
        let marker = match times_required.get(name) {
            None => SKIPPED,
            Some(1) => continue,
            Some(_) => REPEATED_NAME,
        };
        property.insert(marker.into(), true.into());
    }
}
