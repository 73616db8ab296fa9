//! Rust types that were not written for strict mode.

use std::collections::{BTreeMap, HashMap};

use contract_runtime::{Limits, Patch, Toolbox, schema::InputSchema, testing::assert_contracts, tool};
use serde_json::{Value, json};

use super::support::reached;
use crate::{
    oracle::assert_strict,
    support::{Argument, One, types},
};

#[track_caller]
fn parse<T: Argument>(sent: impl std::fmt::Display) -> Option<T> {
    let schema = InputSchema::adapted::<One<T>>().unwrap();
    assert_strict(schema.as_json());
    assert!(!reached(&schema, 0).is_empty());
    schema.parse::<One<T>>(&format!(r#"{{"v":{sent}}}"#), &Limits::default()).ok().map(|one| one.v)
}

types! {
    struct Row {
        #[serde(default = "ten")]
        count: u8,
        note: Option<String>,
    }

    struct Open {
        id: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, Value>,
    }

    struct Tree {
        children: BTreeMap<String, Tree>,
    }

    #[serde(tag = "kind")]
    enum Action {
        Rename { name: String },
        Label { labels: BTreeMap<String, u8>, note: Option<String> },
    }

    #[serde(untagged)]
    enum Ambiguous {
        Short { x: u8 },
        Long { x: u8, y: u8 },
    }

    #[serde(untagged)]
    enum Setting {
        Text(String),
        Other(Value),
    }

    struct Either {
        #[schemars(extend("not" = {"const": "root"}))]
        user: String,
    }
}

fn ten() -> u8 {
    10
}

#[test]
fn maps_take_entries_and_their_values_keep_the_strict_form() {
    let rows = parse::<HashMap<String, Row>>(json!([{"key": "a", "value": {"count": null, "note": null}}]));
    assert_eq!(rows, Some([("a".into(), Row { count: 10, note: None })].into()));
    assert_eq!(
        parse::<HashMap<String, u8>>(json!([{"key": "a", "value": 1}, {"key": "a", "value": 2}])),
        None
    );
    assert_eq!(parse::<Option<HashMap<String, u8>>>("null"), Some(None));

    let tree = parse::<Tree>(json!({"children": [{"key": "a", "value": {"children": []}}]})).unwrap();
    assert!(tree.children["a"].children.is_empty());
}

#[test]
fn an_integer_key_is_an_integer_of_its_own_width() {
    let entry = |key: &str| format!(r#"{{"key": {key}, "value": true}}"#);
    assert_eq!(parse::<BTreeMap<u8, bool>>(format!("[{}]", entry("255"))), Some([(255, true)].into()));
    assert_eq!(parse::<BTreeMap<i64, bool>>(format!("[{}]", entry("-7e1"))), Some([(-70, true)].into()));
    assert_eq!(parse::<BTreeMap<u8, bool>>(format!("[{},{}]", entry("1"), entry("1.0"))), None);
    let schema = InputSchema::adapted::<One<BTreeMap<u8, bool>>>().unwrap();
    assert_eq!(schema.as_json()["properties"]["v"]["items"]["properties"]["key"]["maximum"], 255);
}

#[test]
fn other_shapes_take_json_text() {
    assert_eq!(parse::<Value>(json!(r#"{"a": [1]}"#)), Some(json!({"a": [1]})));
    assert_eq!(parse::<Option<Value>>("null"), Some(None));
    assert_eq!(parse::<Vec<Value>>(json!(["1", "null"])), Some(vec![json!(1), json!(null)]));
    assert_eq!(parse::<(String, u8)>(json!(r#"["a", 1]"#)), Some(("a".into(), 1)));
    assert_eq!(parse::<(String, u8)>(json!(r#"["a", 256]"#)), None);
    let open = parse::<Open>(json!(r#"{"id": 1, "more": 2}"#)).unwrap();
    assert_eq!((open.id, &open.rest["more"]), (1, &json!(2)));
    assert_eq!(parse::<Setting>(json!("7")), Some(Setting::Other(json!(7))));
    assert_eq!(parse::<Setting>(json!(r#""7""#)), Some(Setting::Text("7".into())));
}

#[test]
fn json_text_holds_nothing_that_the_function_would_not_get() {
    assert!(parse::<(u8, Row)>(json!(r#"[1, {"count": 2}]"#)).is_some());
    assert!(parse::<(u8, Row)>(json!(r#"[1, {"count": 2, "ignored": 3}]"#)).is_none());

    let schema = InputSchema::adapted::<One<(String, f32)>>().unwrap();
    let stored = schema.canonical(&json!({"v": r#"["a", 16777217]"#}).to_string(), &Limits::default());
    assert_eq!(stored.unwrap(), r#"{"v":["a",16777216]}"#);
}

#[test]
fn an_amount_stays_exact_and_bounded_or_its_place_is_refused() {
    types! {
        struct Price {
            #[schemars(range(max = 500))]
            amount: rust_decimal::Decimal,
        }
    }
    let amount = |sent: &str| {
        let prices =
            parse::<HashMap<String, Price>>(format!(r#"[{{"key": "a", "value": {{"amount": {sent}}}}}]"#));
        prices.map(|prices| prices["a"].amount.to_string())
    };
    assert_eq!((amount("0.1"), amount(r#""9999""#)), (Some("0.1".into()), None));
    assert!(InputSchema::adapted::<One<(u8, Price)>>().unwrap_err().to_string().contains("decimal"));
}

#[test]
fn a_whole_amount_with_two_spellings_is_refused_inside_json_text() {
    types! {
        struct Cents(#[schemars(extend("type" = ["string", "integer"], "maximum" = 500))] String);
    }
    let refusal = InputSchema::adapted::<One<(u8, Vec<Cents>)>>().unwrap_err();
    assert!(refusal.path() == "v" && refusal.to_string().contains("amount"), "{refusal}");
}

#[test]
fn a_rule_that_would_go_unchecked_is_refused_with_or_without_adapt() {
    fn assert_refused<T: Argument>() {
        for refusal in [InputSchema::of::<T>().unwrap_err(), InputSchema::adapted::<T>().unwrap_err()] {
            assert!(refusal.path() == "v" && !refusal.to_string().contains("adapt"), "{refusal}");
        }
    }
    types! {
        struct LookAhead { #[schemars(regex(pattern = "^(?!admin)"))] v: String }
        struct UnknownFormat { #[schemars(extend("format" = "iban"))] v: String }
        struct Misspelt { #[schemars(extend("maxlength" = 3))] v: String }
        struct Idle { #[schemars(extend("format" = "email"))] v: bool }
    }
    assert_refused::<LookAhead>();
    assert_refused::<UnknownFormat>();
    assert_refused::<Misspelt>();
    assert_refused::<Idle>();
}

#[test]
fn an_enum_can_be_the_root() {
    let schema = InputSchema::adapted::<Action>().unwrap();
    let parse = |sent: Value| schema.parse::<Action>(&sent.to_string(), &Limits::default()).ok();
    let label = parse(json!({"kind": "Label", "name": null, "labels": [], "note": null}));
    assert_eq!(label, Some(Action::Label { labels: [].into(), note: None }));
    assert_eq!(parse(json!({"kind": "Label", "name": "lost", "labels": [], "note": null})), None);
}

#[test]
fn a_rule_from_an_attribute_is_enforced() {
    assert!(parse::<Either>(json!({"user": "ada"})).is_some());
    assert!(parse::<Either>(json!({"user": "root"})).is_none());
}

#[test]
fn a_type_that_needs_nothing_is_as_it_was() {
    assert_eq!(InputSchema::adapted::<Row>().unwrap().as_json(), InputSchema::of::<Row>().unwrap().as_json());
}

#[test]
fn a_refusal_names_adapt_exactly_when_that_cures_it() {
    let names_adapt =
        |refusal: Result<InputSchema, _>| format!("{:?}", refusal.unwrap_err()).contains("`adapt`");
    assert!(names_adapt(InputSchema::of::<One<Tree>>()));
    assert!(names_adapt(InputSchema::of::<One<Value>>()));
    assert!(names_adapt(InputSchema::of::<One<(u8, String)>>()));
    assert!(!names_adapt(InputSchema::of::<One<Ambiguous>>()));
    assert!(!names_adapt(InputSchema::adapted::<One<HashMap<String, Ambiguous>>>()));
}

/// Take everything.
#[tool(read, adapt)]
async fn everything(
    map: HashMap<u16, Row>,
    any: Value,
    tuple: (String, u8),
    open: Open,
    tree: Option<Tree>,
    setting: Setting,
) -> usize {
    format!("{map:?}{any}{tuple:?}{open:?}{tree:?}{setting:?}").len()
}

#[test]
fn the_contract_test_reaches_every_adapted_shape() {
    assert_contracts(&Toolbox::<()>::builder().tool::<everything>().build().unwrap());
}

#[test]
fn a_patch_can_be_kept_beside_a_rule_and_inside_json_text() {
    types! {
        #[schemars(extend("minProperties" = 1))]
        struct Change { name: Patch<String>, phone: Patch<String> }
    }
    let change = || Change { name: Patch::Keep, phone: Patch::Clear };
    assert_eq!(parse::<Change>(json!({"name": null, "phone": {"clear": true}})), Some(change()));
    assert_eq!(parse::<Change>(json!({"name": null, "phone": null})), None);
    assert_eq!(parse::<(u8, Change)>(json!(r#"[1, {"phone": null}]"#)), Some((1, change())));
}
