use std::collections::HashMap;

use contract_runtime::schema::InputSchema;
use serde_json::json;

use crate::support::{assert_refused, closed, exact, exact_root, parse, types};

types! {
    struct Page { from: u8, to: u8 }
    #[serde(tag = "kind")]
    enum Shape { Dot, Disc { r: f64 } }
    enum Pay {
        Cash,
        /// Settled later.
        Invoice,
        Card { last: u16 },
    }
}

#[test]
fn a_flattened_struct_adds_its_fields_in_place() {
    types! {
        #[serde(deny_unknown_fields)]
        struct Search { text: String, #[serde(flatten)] page: Page, exact: bool }
    }
    let byte = json!({"type": "integer", "minimum": 0, "maximum": 255});
    let fields = json!({"text": {"type": "string"}, "from": byte, "to": byte, "exact": {"type": "boolean"}});
    assert_eq!(exact_root::<Search>(), closed(fields));
}

#[test]
fn flattened_enums_give_one_closed_object_for_each_combination() {
    types! { struct Order { id: u8, #[serde(flatten)] shape: Shape, #[serde(flatten)] pay: Pay } }
    assert_eq!(exact::<Order>()["anyOf"].as_array().unwrap().len(), 6);
    assert_eq!(
        parse(json!({"id": 1, "kind": "Dot", "Invoice": null})),
        Some(Order { id: 1, shape: Shape::Dot, pay: Pay::Invoice })
    );
    assert_eq!(parse::<Order>(json!({"id": 1, "kind": "Dot", "Invoice": null, "Cash": null})), None);
}

#[test]
fn a_flattened_enum_at_the_root_is_refused() {
    types! { struct Order { id: u8, #[serde(flatten)] shape: Shape } }
    assert!(InputSchema::of::<Order>().unwrap_err().to_string().contains("in a named field"));
}

#[test]
fn a_flattened_optional_enum_may_be_absent_but_not_broken() {
    types! { struct Order { id: u8, #[serde(flatten)] shape: Option<Shape> } }
    exact::<Order>();
    assert_eq!(parse(json!({"id": 1})), Some(Order { id: 1, shape: None }));
    assert_eq!(parse::<Order>(json!({"id": 1, "kind": "Disc", "r": "wide"})), None);
}

#[test]
fn a_flattened_optional_struct_is_refused_when_serde_could_drop_half_of_it() {
    types! {
        struct Search { text: String, #[serde(flatten)] page: Option<Page> }
        #[serde(tag = "op")]
        enum Step { Search(Search) }
    }
    assert_refused::<Search>("v.from", "flattened `Option`");
    assert_refused::<Vec<Step>>("v[].from", "flattened `Option`");
}

#[test]
fn a_flattened_optional_struct_works_when_nothing_can_be_dropped() {
    types! {
        struct Hints { limit: Option<u8> }
        struct Search {
            #[serde(flatten)] hints: Option<Hints>,
            #[serde(flatten)] #[schemars(required)] page: Option<Page>,
        }
    }
    exact::<Search>();
    let search: Search = parse(json!({"limit": 3, "from": 1, "to": 2})).unwrap();
    assert_eq!((search.hints, search.page), (Some(Hints { limit: Some(3) }), Some(Page { from: 1, to: 2 })));
}

#[test]
fn an_unstated_default_in_a_flattened_struct_is_not_taken_for_an_option() {
    types! {
        struct Tags { #[serde(default, skip_serializing_if = "Vec::is_empty")] tags: Vec<u8> }
        struct Post { id: uuid::Uuid, #[serde(flatten)] tags: Tags }
    }
    exact::<Post>();
}

#[test]
fn a_flattened_map_and_a_repeated_name_are_refused() {
    types! {
        struct Open { #[serde(flatten)] rest: HashMap<String, u8> }
        struct Twice { from: u8, #[serde(flatten)] page: Page }
        struct Tagged { kind: String, #[serde(flatten)] shape: Shape }
    }
    assert_refused::<Open>("v", "Entries");
    assert_refused::<Twice>("v.from", "rename one");
    assert_refused::<Tagged>("v.kind", "rename one");
}

#[test]
fn a_repeated_name_is_refused_when_a_field_is_optional() {
    types! {
        struct Hints { from: Option<u8> }
        struct Optional { from: Option<u8>, #[serde(flatten)] page: Page }
        struct Defaulted { #[serde(flatten)] page: Page, #[serde(default)] from: u8 }
        struct Skipped {
            #[serde(skip_serializing_if = "Option::is_none")] from: Option<u8>,
            #[serde(flatten)] page: Page,
        }
        struct Inner { from: u8, #[serde(flatten)] hints: Hints }
        struct Both { from: Option<u8>, #[serde(flatten)] hints: Hints }
        struct Siblings { #[serde(flatten)] first: Hints, #[serde(flatten)] second: Hints }
        #[serde(tag = "kind")]
        enum Step { Go(Hints) }
        struct Variant { from: Option<u8>, #[serde(flatten)] step: Step }
        struct Unit { #[serde(rename = "Invoice")] invoice: Option<u8>, #[serde(flatten)] pay: Pay }
    }
    macro_rules! refused {
        ($($name:ty),*) => { $(assert_refused::<$name>("v.from", "rename one");)* };
    }
    refused!(Optional, Defaulted, Skipped, Inner, Both, Siblings, Variant);
    assert_refused::<Unit>("v.Invoice", "rename one");
}
