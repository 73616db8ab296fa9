//! A tool whose parameters have no strict form of their own.

use std::collections::BTreeMap;

use contract_runtime::{Patch, Toolbox, mcp::Server, tool};
use serde_json::{Value, json};

use crate::{
    client::{code, text},
    rig::{EVERY_WAY, Rig},
};

/// Say what arrived.
#[tool(read, adapt)]
async fn update(phone: Patch<String>, labels: BTreeMap<String, u8>, extra: Value) -> Value {
    json!({"phone": format!("{phone:?}"), "labels": labels, "extra": extra})
}

#[tokio::test]
async fn it_is_listed_in_its_strict_form_and_a_call_in_that_form_is_translated_back() {
    let toolbox = Toolbox::builder().tool::<update>().build().unwrap();
    let rig = Rig::new().with(|_| Server::new("crm", "1", toolbox));
    for way in EVERY_WAY {
        let mut client = rig.connect(way, "ada").await;
        let schema = client.tool("update").await["inputSchema"].take();
        assert_eq!(schema["required"], json!(["phone", "labels", "extra"]));
        assert!(!schema.to_string().contains(r#""x-"#), "{schema}");
        let validator = jsonschema::validator_for(&schema).unwrap();

        let entries = json!([{"key": "a", "value": 1}]);
        for (phone, meant) in
            [(json!(null), "Keep"), (json!({"clear": true}), "Clear"), (json!("5"), r#"Set("5")"#)]
        {
            let arguments = json!({"phone": phone, "labels": entries, "extra": "[1]"});
            assert!(validator.is_valid(&arguments), "{arguments}");
            let arrived: Value = serde_json::from_str(text(&client.call("update", arguments).await)).unwrap();
            let expected = json!({"phone": meant, "labels": {"a": 1}, "extra": [1]});
            assert_eq!(arrived.get("result").unwrap_or(&arrived), &expected);
        }
        for (phone, labels) in [(json!({"clear": false}), entries), (json!(null), json!({"a": 1}))] {
            let arguments = json!({"phone": phone, "labels": labels, "extra": "[1]"});
            assert!(!validator.is_valid(&arguments), "{arguments}");
            assert_eq!(code(&client.call("update", arguments).await), "invalid_arguments");
        }
    }
}
