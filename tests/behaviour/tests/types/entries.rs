use std::collections::{BTreeMap, HashMap};

use contract_runtime::{Entries, Limits, schema::InputSchema};
use serde_json::json;

use crate::support::{One, exact, parse, types};

#[test]
fn entries_are_a_list_of_keys_and_values_in_the_order_sent() {
    assert_eq!(exact::<Entries<String, u8>>()["items"]["required"], json!(["key", "value"]));
    let sent = json!([{"key": "b", "value": 1}, {"key": "a", "value": 2}]);
    let entries: Entries<String, u8> = parse(sent.clone()).unwrap();
    assert_eq!((entries.len(), entries.get("a"), entries.get("c")), (2, Some(&2), None));
    assert_eq!(format!("{entries:?}"), r#"{"b": 1, "a": 2}"#);
    assert_eq!(serde_json::to_value(&entries).unwrap(), sent);
}

#[test]
fn a_repeated_key_is_refused_with_its_place() {
    let schema = InputSchema::of::<One<Entries<u8, bool>>>().unwrap();
    let text =
        r#"{"v": [{"key": 1, "value": true}, {"key": 2, "value": true}, {"key": 1.0, "value": false}]}"#;
    let problems = schema.parse::<One<Entries<u8, bool>>>(text, &Limits::default()).unwrap_err();
    assert_eq!(problems.listed()[0].path(), "v");
    assert!(problems.to_string().contains("[0] and [2] have the same key"), "{problems}");
}

#[test]
fn entries_convert_to_and_from_maps() {
    let entries: Entries<_, _> = [("b", 1), ("a", 2), ("b", 3)].into_iter().collect();
    assert_eq!(entries.iter().copied().collect::<Vec<_>>(), [("b", 3), ("a", 2)]);
    let sorted = Entries::from(BTreeMap::from(entries.clone()));
    assert_eq!(sorted.into_iter().collect::<Vec<_>>(), [("a", 2), ("b", 3)]);
    assert_eq!(HashMap::from(entries), HashMap::from([("a", 2), ("b", 3)]));
}

#[test]
fn entries_take_a_length_and_a_default() {
    types! { struct Labels { #[serde(default)] #[schemars(length(max = 1))] labels: Entries<char, u8> } }
    exact::<Labels>();
    assert!(parse::<Labels>(json!({"labels": null})).unwrap().labels.is_empty());
    assert_eq!(
        parse::<Labels>(json!({"labels": [{"key": "a", "value": 1}, {"key": "b", "value": 1}]})),
        None
    );
}
