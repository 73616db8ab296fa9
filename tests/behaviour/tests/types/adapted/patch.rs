use std::collections::HashMap;

use contract_runtime::{Approvals, Approved, Limits, Patch, Toolbox, schema::InputSchema, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{One, assert_refused, exact, parse, types};

types! {
    struct Address {
        city: String,
        floor: Patch<u8>,
    }

    struct Flattened {
        #[serde(flatten)]
        address: Address,
    }

    #[serde(tag = "kind")]
    enum Tagged {
        Move { floor: Patch<u8> },
    }

    struct Bounded {
        #[schemars(length(max = 2))]
        code: Patch<String>,
    }

    struct Flag {
        clear: bool,
    }

    struct Maybe(Option<u8>);

    struct Cleared {
        #[serde(default = "clear")]
        floor: Patch<u8>,
    }
}

fn clear() -> Patch<u8> {
    Patch::Clear
}

#[test]
fn the_model_writes_null_clear_or_the_value() {
    assert_eq!(exact::<Patch<bool>>()["anyOf"].as_array().unwrap().len(), 3);
    for (sent, floor) in
        [(json!(null), Patch::Keep), (json!({"clear": true}), Patch::Clear), (json!(2), Patch::Set(2))]
    {
        assert_eq!(parse(sent.clone()), Some(floor));
        let address = || Address { city: "Rio".into(), floor };
        assert_eq!(parse(json!({"city": "Rio", "floor": sent})), Some(Patch::Set(address())));
        assert_eq!(parse(json!({"city": "Rio", "floor": sent})), Some(Flattened { address: address() }));
        assert_eq!(parse(json!([{"kind": "Move", "floor": sent}])), Some(vec![Tagged::Move { floor }]));
    }
    assert_eq!(parse::<Patch<u8>>(json!({"clear": false})), None);
    assert_eq!(parse::<Bounded>(json!({"code": "abc"})), None);
}

#[test]
fn it_can_hold_an_adapted_value() {
    let schema = InputSchema::adapted::<One<Patch<HashMap<String, u8>>>>().unwrap();
    let stored = |sent: Value| schema.canonical(&json!({"v": sent}).to_string(), &Limits::default()).unwrap();
    assert_eq!(stored(json!([{"key": "a", "value": 1}])), r#"{"v":{"a":1}}"#);
    assert_eq!((stored(json!(null)), stored(json!({"clear": true}))), ("{}".into(), r#"{"v":null}"#.into()));
}

#[test]
fn with_serde_keep_is_left_out_and_never_null() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Update {
        #[serde(skip_serializing_if = "Patch::is_keep")]
        floor: Patch<u8>,
    }

    for (floor, text) in
        [(Patch::Keep, "{}"), (Patch::Clear, r#"{"floor":null}"#), (Patch::Set(2), r#"{"floor":2}"#)]
    {
        assert_eq!(serde_json::to_string(&Update { floor }).unwrap(), text);
        assert_eq!(serde_json::from_str::<Update>(text).unwrap(), Update { floor });
    }
    assert!(serde_json::to_string(&Patch::<u8>::Keep).unwrap_err().to_string().contains("Patch::is_keep"));
    assert!(serde_json::from_str::<Patch<Flag>>("{}").is_err());
    assert!(serde_json::from_str::<Patch<u8>>("").is_err());

    let mut floor = Some(1);
    let after = [Patch::Keep, Patch::Set(2), Patch::Clear].map(|patch| {
        patch.apply_to(&mut floor);
        floor
    });
    assert_eq!(after, [Some(1), Some(2), None]);
}

#[test]
fn what_would_blur_the_three_cases_is_refused() {
    assert_refused::<Patch<Option<u8>>>("v", "takes null");
    assert_refused::<Patch<Maybe>>("v", "takes null");
    assert_refused::<Patch<Patch<u8>>>("v", "takes null");
    assert_refused::<Patch<()>>("v", "takes null");
    assert_refused::<Patch<Flag>>("v", r#"{"clear": true}"#);
    assert_refused::<Cleared>("v.floor", "remove its default");
    assert_refused::<Vec<Patch<u8>>>("v[]", "`Option`");
    assert_refused::<Option<Patch<u8>>>("v", "`Option`");
    assert!(InputSchema::adapted::<One<Patch<Value>>>().unwrap_err().to_string().contains("takes null"));
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Doubled {
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    #[expect(clippy::option_option, reason = "it is what users write")]
    phone: Option<Option<String>>,
}

#[expect(clippy::option_option, reason = "it is what users write")]
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

/// Update a customer.
#[tool(write)]
async fn doubled(_: &Approved, change: Doubled) -> bool {
    change.phone.is_some()
}

#[test]
fn a_write_with_a_double_option_is_told_to_use_patch() {
    let built = Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tool::<doubled>().build();
    let refusal = built.unwrap_err().to_string();
    assert!(refusal.contains("`change.phone`") && refusal.contains("`Patch<T>`"), "{refusal}");
}
