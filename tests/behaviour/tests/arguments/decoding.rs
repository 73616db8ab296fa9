use std::{cell::Cell, collections::BTreeSet};

use contract_runtime::{Limits, schema::InputSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Value, json};

use crate::{field, lines, parse};

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    #[serde(default = "ten")]
    pub limit: u32,
    pub after: Option<String>,
}

fn ten() -> u32 {
    10
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Shipped,
    Processing,
}

#[test]
fn every_shape_of_serde_is_decoded() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    enum Step {
        Stop,
        Wait(u8),
        Move(i8, i8),
        Say { text: String, loud: bool },
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Meters(f32);

    let steps = r#" [ "Stop" , {"Wait" : 3}, {"Move":[-1, 2]}, {"Say":{"loud":false,"t\u0065xt":"a\n\ud83d\ude00é"}} ] "#;
    let say = Step::Say { text: "a\n😀é".into(), loud: false };
    assert_eq!(field(steps), Ok(vec![Step::Stop, Step::Wait(3), Step::Move(-1, 2), say]));
    assert_eq!(field("[1.5, null]"), Ok([Some(Meters(1.5)), None]));
    assert_eq!(field(r#"["\u00e9", "😀"]"#), Ok(BTreeSet::from(['é', '😀'])));
    assert_eq!(field("[[], [true]]"), Ok(vec![vec![], vec![true]]));
    assert_eq!(field("null"), Ok(()));
}

#[test]
fn null_means_the_default_at_any_depth() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Query {
        Recent { pages: Vec<Page> },
        All { pages: Vec<Page> },
    }
    let page = |limit| Page { limit, after: None };

    assert_eq!(parse(r#"{"limit":null,"after":null}"#), Ok(page(10)));
    assert_eq!(parse(r#"{"after":null, "limit" : null }"#), Ok(page(10)));
    // Long enough that the first branch's work on it is remembered for the second.
    let pages = [r#"{"limit":null,"after":null},{"limit":3,"after":null}"#; 40].join(",");
    let expected = (0..40).flat_map(|_| [page(10), page(3)]).collect();
    assert_eq!(field(&format!(r#"{{"pages":[{pages}],"kind":"All"}}"#)), Ok(Query::All { pages: expected }));
}

#[test]
fn a_default_in_a_branch_that_failed_leaves_no_trace() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Query {
        Paged {
            #[serde(default = "ten")]
            limit: u32,
        },
        Exact {
            limit: (),
        },
    }
    assert_eq!(field(r#"{"limit":null,"kind":"Exact"}"#), Ok(Query::Exact { limit: () }));
    assert_eq!(field(r#"{"limit":null,"kind":"Paged"}"#), Ok(Query::Paged { limit: 10 }));
}

#[test]
fn a_run_time_tool_gets_stated_defaults_and_no_other_optional_field() {
    let properties = json!({
        "limit": {"type": "integer", "default": 10},
        "after": {"type": "string"},
        "name": {"type": "string", "minLength": 1, "default": ""},
    });
    let schema = InputSchema::from_json(json!({"type": "object", "properties": properties})).unwrap();
    let parsed = schema.parse::<Value>(r#"{"limit":null,"after":null,"name":null}"#, &Limits::default());
    assert_eq!(parsed, Ok(json!({"limit": 10})));
}

#[test]
fn blank_text_is_an_empty_object() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Nothing {}

    for blank in ["", " ", "\r\n\t"] {
        assert_eq!(parse(blank), Ok(Nothing {}));
        assert_eq!(parse::<Page>(blank).unwrap_err().total(), 2);
    }
    assert!(parse::<Nothing>("null").is_err());
}

#[test]
fn what_serde_takes_but_the_schema_does_not_is_refused() {
    assert!(field::<Page>("[5, null]").is_err());
    assert!(field::<Status>(r#"{"shipped": null}"#).is_err());
    assert!(field::<BTreeSet<u8>>("[1, 1.0]").is_err());
    assert!(parse::<Page>(r#"{"limit": 5}"#).is_err());
}

#[test]
fn a_repeated_key_is_refused_however_it_is_spelt() {
    for text in [r#"{"limit":1,"after":null,"limit":99999}"#, r#"{"limit":1,"\u006cimit":1,"after":null}"#] {
        assert_eq!(
            lines(parse::<Page>(text)),
            ["`limit`: this key appears more than once; a key may appear only once"]
        );
    }
}

#[test]
fn the_private_keys_of_serde_json_are_ordinary_unknown_keys() {
    for key in ["$serde_json::private::RawValue", "$serde_json::private::Number"] {
        let problems = parse::<Page>(&json!({key: r#"{"limit":1,"after":null}"#}).to_string()).unwrap_err();
        assert!(problems.listed()[0].message().starts_with("unknown field"), "{problems}");
        assert!(field::<u32>(&json!({key: "1"}).to_string()).is_err());

        let declared = json!({"type": "object", "properties": {key: {"type": "string"}}});
        assert!(InputSchema::from_json(declared).unwrap_err().to_string().contains("reserves"));
    }
}

#[test]
fn a_refusal_by_the_type_has_its_path_and_is_cut() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(try_from = "String")]
    struct Sku;
    impl TryFrom<String> for Sku {
        type Error = String;

        fn try_from(text: String) -> Result<Self, String> {
            if text.starts_with("sku-") { Ok(Self) } else { Err(format!("no SKU: {text}")) }
        }
    }
    #[derive(Debug, Deserialize, JsonSchema)]
    #[expect(dead_code, reason = "only refusals are looked at")]
    struct Row {
        sku: Sku,
        #[serde(deserialize_with = "even")]
        qty: u32,
    }
    fn even<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        Some(u32::deserialize(deserializer)?)
            .filter(|n| n % 2 == 0)
            .ok_or_else(|| D::Error::custom("sold in pairs"))
    }
    let rows = |last: Value| field::<Vec<Row>>(&format!("{:#}", json!([{"sku": "sku-1", "qty": 2}, last])));

    assert_eq!(lines(rows(json!({"sku": "sku-2", "qty": 3}))), ["`v[1].qty`: sold in pairs"]);
    assert_eq!(lines(rows(json!({"sku": "a\nb", "qty": 2}))), [r"`v[1].sku`: no SKU: a\nb"]);
    assert!(lines(rows(json!({"sku": "x".repeat(100_000), "qty": 2})))[0].len() < 400);
}

#[test]
fn no_code_of_the_type_sees_arguments_that_fail_later_on() {
    thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Watched {
        #[serde(deserialize_with = "counted")]
        first: u8,
        last: u8,
    }
    fn counted<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        CALLS.set(CALLS.get() + 1);
        u8::deserialize(deserializer)
    }
    let schema = crate::schema::<Watched>();
    CALLS.set(0);

    assert!(schema.parse::<Watched>(r#"{"first":1,"last":256}"#, &Limits::default()).is_err());
    assert_eq!(CALLS.get(), 0);
    let watched: Watched = schema.parse(r#"{"first":1,"last":255}"#, &Limits::default()).unwrap();
    assert_eq!((watched.first, watched.last, CALLS.get()), (1, 255, 1));
}
