//! An adapted tool is locked with both of its schemas.

use contract_runtime::lock::{Impact, Lock};
use serde_json::{Value, json};

use crate::support::{lock, tool, worst};

fn adapted(property: &Value) -> Lock {
    lock(tool("set", json!({"type": "object", "properties": {"v": property}, "required": ["v"]})).adapt())
}

#[test]
fn a_stored_file_with_an_original_schema_still_matches() {
    let today = adapted(&json!({"type": "object", "properties": {
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
        "extra": {"type": "object"},
        "phone": {"type": "string", "nullable": true},
    }}));
    let stored: Lock = include_str!("format-1-adapted.lock.json").parse().unwrap();
    assert!(stored.compare(&today).is_unchanged(), "{today}");
}

#[test]
fn a_change_inside_json_text_is_seen() {
    let at_most = |most: u8| adapted(&json!({"type": "object", "maxProperties": most}));
    assert_eq!(worst(&at_most(2), &at_most(1)), (Impact::Breaking, "original.v".into()));
    assert_eq!(worst(&at_most(1), &at_most(2)), (Impact::Compatible, "original.v".into()));
}

#[test]
fn a_string_that_must_now_hold_json_breaks_its_callers() {
    assert_eq!(worst(&adapted(&json!({"type": "string"})), &adapted(&json!({}))).0, Impact::Breaking);
}

#[test]
fn starting_to_adapt_changes_what_the_function_gets() {
    let schema = json!({"properties": {"phone": {"type": ["string", "null"]}}});
    assert_eq!(
        worst(&lock(tool("set", schema.clone())), &lock(tool("set", schema).adapt())).0,
        Impact::Breaking
    );
}
