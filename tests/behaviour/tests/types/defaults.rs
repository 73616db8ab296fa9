use contract_runtime::{Approvals, Approved, Limits, Toolbox, schema::InputSchema, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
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
