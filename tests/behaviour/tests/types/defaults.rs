use std::sync::atomic::{AtomicU64, Ordering};

use contract_runtime::{Approvals, Approved, Limits, Toolbox, schema::InputSchema, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::support::{exact, parse, types};

fn ten() -> u32 {
    10
}

types! {
    struct Page {
        /// How many.
        #[serde(default = "ten")]
        limit: u32,
    }
    #[derive(Default)]
    enum Unserializable { #[default] Up, Down }
}

#[test]
fn null_means_the_default_and_the_description_states_it() {
    let expected = json!({
        "description": "How many.\n\nSend null for the default, 10.",
        "anyOf": [exact::<u32>(), {"type": "null"}],
    });
    assert_eq!(exact::<Page>()["properties"]["limit"], expected);
    assert_eq!(parse(json!({"limit": null})), Some(Page { limit: 10 }));
    assert_eq!(parse::<Page>(json!({})), None);
}

#[test]
fn null_means_the_default_at_any_depth() {
    types! {
        #[serde(tag = "op")]
        enum Step { List { #[serde(flatten)] page: Page } }
    }
    exact::<Vec<Step>>();
    assert_eq!(
        parse(json!([{"op": "List", "limit": null}])),
        Some(vec![Step::List { page: Page { limit: 10 } }])
    );
}

#[test]
fn each_kind_of_default_applies() {
    types! {
        #[serde(default)]
        struct Options { ratio: f32, cap: Option<u32>, none: Option<u32>, dir: Unserializable }
    }
    impl Default for Options {
        fn default() -> Self {
            Self { ratio: 0.1, cap: Some(5), none: None, dir: Unserializable::Down }
        }
    }
    let fields = &exact::<Options>()["properties"];
    assert_eq!(fields["ratio"]["description"], "Send null for the default, 0.1.");
    assert_eq!(fields["dir"]["description"], "Send null for the default.");
    assert_eq!(fields["none"].get("description"), None);
    assert_eq!(
        parse(json!({"ratio": null, "cap": null, "none": null, "dir": null})),
        Some(Options::default())
    );
}

#[test]
fn a_default_is_filled_in_with_every_field_and_in_a_fixed_order() {
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Filter {
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    }
    #[derive(Deserialize, JsonSchema)]
    struct Search {
        #[serde(default)]
        filter: Filter,
        #[serde(default = "digits")]
        ids: std::collections::HashSet<u8>,
    }
    fn digits() -> std::collections::HashSet<u8> {
        (1..=8).collect()
    }
    let schema = InputSchema::of::<Search>().unwrap();
    let canonical = schema.canonical(r#"{"filter": null, "ids": null}"#, &Limits::default()).unwrap();
    assert_eq!(canonical, r#"{"filter":{"text":null},"ids":[1,2,3,4,5,6,7,8]}"#);
}

#[test]
fn a_write_refuses_a_default_that_its_approver_could_not_be_shown() {
    /// Has a default that is not stated.
    #[tool(write)]
    async fn unstated(_approved: &Approved, #[serde(default)] dir: Unserializable) -> bool {
        dir == Unserializable::Up
    }
    /// Has a default outside its range.
    #[tool(write)]
    async fn outside(
        _approved: &Approved,
        #[serde(default)]
        #[schemars(range(min = 1))]
        count: u8,
    ) -> u8 {
        count
    }
    /// Has a good default.
    #[tool(write)]
    async fn stated(_approved: &Approved, pages: Vec<Page>) -> usize {
        pages.len()
    }
    let builder = || Toolbox::<()>::builder().approvals(Approvals::in_memory().0);
    let error = builder().tool::<unstated>().build().unwrap_err().to_string();
    assert!(error.contains("`dir`") && error.contains("derive `Serialize`"), "{error}");
    let error = builder().tool::<outside>().build().unwrap_err().to_string();
    assert!(error.contains("`count`"), "{error}");
    builder().tool::<stated>().build().unwrap();
}

/// The idiom for a patch: `None` if the field is left out, and `Some(None)` for `null`.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[test]
#[expect(clippy::option_option, reason = "the idiom under test")]
fn null_never_reaches_the_custom_parser_of_a_field_with_a_default() {
    types! {
        #[derive(Default)]
        struct Patch {
            #[serde(default, deserialize_with = "present")]
            stated: Option<Option<u8>>,
            #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
            skipped: Option<Option<u8>>,
            #[serde(default, deserialize_with = "present")]
            unstated: Option<Option<Unserializable>>,
        }
        #[serde(tag = "op")]
        enum Step { Patch(Patch) }
        #[serde(untagged)]
        enum Loose {
            Patch {
                #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
                note: Option<Option<u8>>,
            },
            Id(u8),
        }
    }
    exact::<Step>();
    assert_eq!(parse(json!({"stated": null, "skipped": null, "unstated": null})), Some(Patch::default()));
    assert_eq!(
        parse(json!({"op": "Patch", "stated": 1, "skipped": null, "unstated": null})),
        Some(Step::Patch(Patch { stated: Some(Some(1)), ..Patch::default() }))
    );
    assert_eq!(parse(json!({"note": null})), Some(Loose::Patch { note: None }));
}

#[test]
#[expect(clippy::option_option, reason = "the idiom under test")]
fn null_reaches_the_custom_parser_of_a_field_without_a_default() {
    types! { struct Patch { #[serde(deserialize_with = "present")] note: Option<Option<u8>> } }
    assert_eq!(parse(json!({"note": null})), Some(Patch { note: Some(None) }));
}

pub fn next() -> u64 {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    COUNTER.fetch_add(1, Ordering::Relaxed)
}

#[test]
fn a_computed_default_is_not_stated_and_is_computed_for_each_call() {
    types! {
        struct Ticket { #[serde(default = "next")] id: u64, #[serde(default = "some_next")] batch: Option<u64> }
    }
    #[expect(clippy::unnecessary_wraps, reason = "it is the default of an `Option`")]
    fn some_next() -> Option<u64> {
        Some(next())
    }
    let (schema, text) = (InputSchema::of::<Ticket>().unwrap(), r#"{"batch":null,"id":null}"#);
    for field in ["id", "batch"] {
        assert_eq!(schema.as_json()["properties"][field]["description"], "Send null for the default.");
    }
    assert_eq!(schema.canonical(text, &Limits::default()).unwrap(), text);
    let [first, second] = [(); 2].map(|()| schema.parse::<Ticket>(text, &Limits::default()).unwrap());
    assert!(first.id < second.id && first.batch < second.batch);
}
