use std::sync::atomic::{AtomicUsize, Ordering};

use contract_runtime::{
    Approvals, Approved, Call, Entries, Limits, Toolbox,
    testing::{assert_contracts, check_contracts},
    tool,
};
use serde::{Deserialize, Deserializer, de::Error};

use crate::support::types;

types! {
    #[serde(try_from = "String")]
    struct Sku(String);
    #[serde(tag = "kind")]
    enum Line { Note, Item { sku: Sku } }
}

impl TryFrom<String> for Sku {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.is_empty() { Err("a SKU is never empty") } else { Ok(Self(text)) }
    }
}

fn below_100<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    Some(u8::deserialize(deserializer)?).filter(|n| *n < 100).ok_or_else(|| D::Error::custom("too many"))
}

/// Has two rules that its schema does not state.
#[tool(read)]
async fn order(
    lines: Vec<Line>,
    #[serde(deserialize_with = "below_100")]
    #[schemars(range(max = 100))]
    qty: u8,
) -> usize {
    lines.len() + usize::from(qty)
}

#[test]
fn it_finds_a_rule_at_a_boundary_and_one_inside_a_variant() {
    let report = check_contracts(&Toolbox::<()>::builder().tool::<order>().build().unwrap());
    let [line, qty] = report.mismatches() else { panic!("{report}") };
    assert!(line.path().starts_with("lines[]") && line.arguments().contains(r#""sku":"""#), "{line}");
    assert!(
        qty.tool() == "order" && qty.path() == "qty" && qty.arguments().contains(r#""qty":100"#),
        "{qty}"
    );
    assert!(!report.passes() && report.to_string().contains("a SKU is never empty"), "{report}");
}

#[test]
#[should_panic(expected = "order, at `qty`: the schema allows this")]
fn the_one_line_form_fails_with_the_report() {
    assert_contracts(&Toolbox::<()>::builder().tool::<order>().build().unwrap());
}

#[tokio::test]
async fn a_model_that_breaks_such_a_rule_is_told_the_path() {
    let toolbox = Toolbox::<()>::builder().tool::<order>().build().unwrap();
    let outcome = toolbox.dispatch(&(), &Call::new("1", "order", r#"{"lines":[],"qty":100}"#)).await;
    assert_eq!(outcome.code(), "invalid_arguments");
    assert!(outcome.model_text().contains("qty") && outcome.model_text().contains("too many"));
}

#[test]
fn a_sound_toolbox_passes_and_no_hook_or_body_runs() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);

    /// States all its rules.
    #[tool(write, authorize = RUNS.fetch_add(1, Ordering::SeqCst) < 9)]
    async fn label(
        _approved: &Approved,
        #[schemars(regex(pattern = r"^[A-Z]{3}-\d{4,}$"), length(min = 12, max = 3000))] sku: Sku,
        #[serde(default)] labels: Entries<u8, uuid::Uuid>,
    ) -> usize {
        RUNS.fetch_add(1, Ordering::SeqCst) + sku.0.len() + labels.len()
    }
    let builder = || Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tool::<label>();
    assert_contracts(&builder().build().unwrap());
    assert_contracts(&builder().limits(Limits::default().with_input_bytes(500)).build().unwrap());
    assert_eq!(RUNS.load(Ordering::SeqCst), 0);
}

#[test]
fn a_default_that_a_write_could_not_read_back_needs_no_test() {
    fn many() -> u8 {
        123
    }
    fn not_123<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        Some(u8::deserialize(deserializer)?).filter(|n| *n != 123).ok_or_else(|| D::Error::custom("reserved"))
    }
    /// Refuses its own default.
    #[tool(write)]
    async fn stock(
        _approved: &Approved,
        #[serde(default = "many", deserialize_with = "not_123")] qty: u8,
    ) -> u8 {
        qty
    }
    let toolbox = Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tool::<stock>().build();
    let error = toolbox.unwrap_err().to_string();
    assert!(error.contains("`qty`") && error.contains("its parser refuses (reserved)"), "{error}");
}

#[test]
fn a_tool_that_could_not_be_tested_does_not_pass() {
    /// Takes nothing at all.
    #[tool(read)]
    async fn impossible(#[schemars(regex(pattern = "^a{5}$"), length(max = 2))] code: String) -> String {
        code
    }
    let report = check_contracts(&Toolbox::<()>::builder().tool::<impossible>().build().unwrap());
    assert!(!report.passes() && report.to_string().contains("at `code`: no valid value"), "{report}");
}
