use std::collections::{BTreeMap, HashMap};

use contract_runtime::{Toolbox, schema::InputSchema, tool};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::support::{assert_refused, closed, exact, exact_root, parse, types};

#[test]
fn no_parameters_is_a_closed_empty_object() {
    types! { struct Nothing {} }
    assert_eq!(exact_root::<Nothing>(), closed(json!({})));
}

#[test]
fn the_root_must_be_an_object() {
    assert!(InputSchema::of::<Vec<u8>>().unwrap_err().to_string().contains("must be an object"));
}

#[test]
fn fields_keep_their_order_and_their_deserialize_names() {
    types! {
        #[serde(rename_all = "camelCase")]
        struct Fields {
            zip_code: u8,
            r#type: u8,
            #[serde(rename(deserialize = "in", serialize = "out"))] one_way: u8,
            #[serde(alias = "old")] new: u8,
            #[serde(skip)] skipped: u8,
            #[serde(skip_deserializing)] computed: u8,
            #[serde(skip_serializing)] secret: u8,
        }
    }
    assert_eq!(exact::<Fields>()["required"], json!(["zipCode", "type", "in", "new", "secret"]));
    assert_eq!(parse::<Fields>(json!({"zipCode": 1, "type": 1, "in": 1, "old": 1, "secret": 1})), None);
}

#[test]
fn variants_follow_their_renames_and_skips() {
    types! {
        #[serde(rename_all = "kebab-case", rename_all_fields = "UPPERCASE")]
        enum Step { GoOn { far: u8 }, #[serde(rename = "halt", alias = "stop")] Stop, #[serde(skip)] Hidden }
    }
    exact::<Step>();
    assert_eq!(parse(json!({"go-on": {"FAR": 2}})), Some(Step::GoOn { far: 2 }));
    assert_eq!([json!("stop"), json!("hidden")].map(parse::<Step>), [None, None]);
}

#[test]
fn a_documented_field_is_inlined_with_both_descriptions() {
    types! {
        /// A postal address.
        struct Address { city: String }
        struct Order {
            /// Where it goes.
            to: Address,
        }
    }
    let mut expected = closed(json!({"city": {"type": "string"}}));
    expected["description"] = "Where it goes.\n\nA postal address.".into();
    assert_eq!(exact_root::<Order>(), closed(json!({"to": expected})));
}

#[test]
fn annotations_become_prose() {
    types! {
        struct Note {
            #[schemars(title = "Size", description = "In bytes.", example = 7, extend("x-unit" = "B"))]
            size: f64,
        }
    }
    let expected = json!({"type": "number", "description": "Size\n\nIn bytes.\n\nFor example: 7"});
    assert_eq!(exact::<Note>()["properties"]["size"], expected);
}

#[test]
fn fields_may_be_named_like_keywords() {
    types! {
        struct Odd {
            description: String, default: u8, properties: Vec<u8>, title: Option<String>, format: bool,
            #[serde(rename = "$ref")] reference: String,
            #[serde(rename = "a/b~c")] slashed: Box<Inner>,
        }
        struct Inner { required: bool }
    }
    assert_eq!(exact::<Odd>()["required"].as_array().unwrap().len(), 7);
}

#[test]
fn wrappers_and_conversions_have_the_schema_of_what_is_read() {
    types! {
        #[serde(transparent)]
        struct Transparent { id: u8 }
        struct Newtype(u8);
        #[serde(from = "u8")]
        struct Converted { doubled: u16 }
        struct With(#[schemars(with = "u8")] u64);
        struct Unit;
        #[serde(tag = "type")]
        struct Labelled { id: u8 }
    }
    impl From<u8> for Converted {
        fn from(byte: u8) -> Self {
            Self { doubled: u16::from(byte) * 2 }
        }
    }
    for schema in [exact::<Transparent>(), exact::<Newtype>(), exact::<Converted>(), exact::<With>()] {
        assert_eq!(schema, exact::<u8>());
    }
    assert_eq!(exact::<Unit>(), json!({"type": "null"}));
    assert_eq!(exact::<Labelled>()["required"], json!(["id"]));
}

#[test]
fn what_strict_mode_cannot_express_is_refused_with_its_path_and_a_fix() {
    types! { struct Row<T> { cell: T } }
    assert_refused::<Vec<Row<HashMap<String, String>>>>("v[].cell", "`Entries<K, V>`");
    assert_refused::<Option<BTreeMap<u32, u8>>>("v", "`Entries<K, V>`");
    assert_refused::<Row<Value>>("v.cell", "use a struct");
    assert_refused::<Option<Value>>("v", "use a struct");
    assert_refused::<Vec<Value>>("v[]", "use a struct");
    assert_refused::<Row<(String, f64)>>("v.cell", "named fields");
}

#[test]
fn a_map_with_enum_keys_names_every_key_and_null_leaves_one_out() {
    types! { #[derive(Eq, PartialOrd, Ord)] enum Day { Mon, Tue } }
    assert_eq!(exact::<BTreeMap<Day, u8>>()["required"], json!(["Mon", "Tue"]));
    assert_eq!(parse(json!({"Mon": null, "Tue": 2})), Some(BTreeMap::from([(Day::Tue, 2_u8)])));
}

#[test]
fn a_remote_definition_describes_its_field() {
    struct Foreign {
        n: u8,
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[serde(remote = "Foreign")]
    struct Local {
        n: u8,
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Holder(#[serde(with = "Local")] Foreign);
    assert_eq!(exact::<Holder>(), closed(json!({"n": exact::<u8>()})));
}

#[test]
fn a_name_that_only_schemars_knows_is_refused() {
    types! {
        struct Optional { #[schemars(rename = "max")] limit: Option<u8> }
        struct Defaulted { #[serde(default)] #[schemars(rename = "max")] limit: u8 }
        struct Required { #[schemars(rename = "max")] limit: u8 }
        #[schemars(rename_all = "camelCase")]
        struct All { id: u8, dry_run: Option<bool> }
        #[serde(deny_unknown_fields)]
        struct Closed { #[schemars(rename = "max")] limit: Option<u8> }
        struct Flat<T> { id: u8, #[serde(flatten)] rest: T }
        #[serde(tag = "kind")]
        enum Tagged<T> { Empty, Full(T) }
        #[serde(untagged)]
        enum Untagged { Id(u8), Page(Optional) }
        enum Variant { Up, #[schemars(rename = "down")] Down }
    }
    macro_rules! refused {
        ($($name:ty),*) => { $(assert_refused::<$name>("v.max", "`#[serde(rename");)* };
    }
    refused!(Optional, Defaulted, Required, Closed, Flat<Optional>, Flat<Defaulted>, Flat<Required>);
    refused!(Tagged<Optional>, Tagged<Required>, Untagged);
    assert_refused::<Vec<All>>("v[].dryRun", "`#[serde(rename");
    assert_refused::<Variant>("v", "\"down\"");
}

#[test]
fn a_parameter_that_only_schemars_renames_is_refused() {
    /// Lists things.
    #[tool(read)]
    async fn list(#[schemars(rename = "max")] limit: Option<u8>) -> Option<u8> {
        limit
    }
    let error = Toolbox::<()>::builder().tool::<list>().build().unwrap_err().to_string();
    assert!(error.contains("`max`: serde does not read"), "{error}");
}

#[test]
fn a_parser_that_forgives_is_not_taken_for_a_lost_name() {
    fn or_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
        Value::deserialize(deserializer).map(|value| u8::deserialize(value).ok())
    }
    types! {
        struct Page { #[serde(default, deserialize_with = "or_none")] limit: Option<u8> }
        #[serde(tag = "kind")]
        enum Tagged { Page(Page) }
        struct Aliased { #[serde(alias = "max")] #[schemars(rename = "max")] limit: Option<u8> }
    }
    exact::<Page>();
    exact::<Tagged>();
    assert_eq!(parse(json!({"max": 2})), Some(Aliased { limit: Some(2) }));
}
