//! A write runs from the text that its approver saw, in which each default is written out.

use std::collections::HashSet;

use contract_runtime::{Approvals, Approved, Call, Principal, Tool, Toolbox, marker::Writes, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::types;

fn five() -> u32 {
    5
}

fn to_cents<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    u32::deserialize(deserializer).map(|whole| whole * 100)
}

#[track_caller]
fn assert_refused<T: Tool<(), Effect = Writes>>(path: &str, words: &str) {
    let built = Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tool::<T>().build();
    let error = built.unwrap_err().to_string();
    assert!(error.contains(&format!("`{path}`: ")) && error.contains(words), "{error}");
}

/// What the approver is shown, and what the write returns.
async fn run<T: Tool<(), Effect = Writes>>(name: &str, arguments: &str) -> (String, String) {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::<()>::builder().approvals(approvals).tool::<T>().build().unwrap();
    let call = Call::new("1", name, arguments);
    let outcome = toolbox.dispatch(&(), &call).await;
    let proposal = outcome.proposal().unwrap();
    let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();
    (proposal.preview().to_string(), toolbox.execute(&(), &call, &token).await.model_text().to_owned())
}

#[test]
fn a_default_that_would_be_read_as_another_value_is_refused() {
    types! {
        #[serde(tag = "kind")]
        enum Fee { Flat { #[serde(default = "five", deserialize_with = "to_cents")] cents: u32 } }
        #[derive(Serialize)]
        #[serde(from = "u32")]
        struct Doubled(u32);
    }
    impl From<u32> for Doubled {
        fn from(half: u32) -> Self {
            Self(half * 2)
        }
    }
    fn two() -> Doubled {
        Doubled(2)
    }
    /// Its parser scales.
    #[tool(write)]
    async fn scaled(
        _: &Approved,
        #[serde(default = "five", deserialize_with = "to_cents")] cents: u32,
    ) -> u32 {
        cents
    }
    /// The same, where serde reads from its buffer.
    #[tool(write)]
    async fn tagged(_: &Approved, fees: Vec<Fee>) -> usize {
        fees.len()
    }
    /// Its type converts one way only.
    #[tool(write)]
    async fn converted(_: &Approved, #[serde(default = "two")] size: Doubled) -> u32 {
        size.0
    }
    assert_refused::<scaled>("cents", "as another value");
    assert_refused::<tagged>("fees[].cents", "as another value");
    assert_refused::<converted>("size", "as another value");
}

#[test]
fn a_custom_parser_is_not_trusted_where_values_cannot_be_compared() {
    #[derive(Deserialize, JsonSchema)]
    struct Fee {
        #[serde(default = "five", deserialize_with = "to_cents")]
        cents: u32,
    }
    /// Its parameter is neither `PartialEq` nor `Debug`.
    #[tool(write)]
    async fn opaque(_: &Approved, fee: Fee) -> u32 {
        fee.cents
    }
    assert_refused::<opaque>("fee.cents", "derive `PartialEq`");
}

#[test]
fn a_default_with_a_field_that_is_not_written_is_refused() {
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Notice {
        #[serde(default = "everyone", skip_serializing_if = "Vec::is_empty")]
        to: Vec<String>,
    }
    fn everyone() -> Vec<String> {
        vec!["everyone".into()]
    }
    /// Its default tells nobody.
    #[tool(write)]
    async fn close(_: &Approved, #[serde(default)] notice: Notice) -> usize {
        notice.to.len()
    }
    assert_refused::<close>("notice", "`skip_serializing_if`");
}

#[test]
fn an_option_whose_default_is_not_given_is_refused_unless_that_is_none() {
    types! { enum Queue { Slow } }
    #[expect(clippy::unnecessary_wraps, reason = "it is the default of an `Option`")]
    fn slow() -> Option<Queue> {
        Some(Queue::Slow)
    }
    /// Its default cannot be shown.
    #[tool(write)]
    async fn send(_: &Approved, #[serde(default = "slow")] queue: Option<Queue>) -> bool {
        queue.is_some()
    }
    assert_refused::<send>("queue", "derive `Serialize`");
}

#[tokio::test]
async fn a_default_that_is_read_as_it_was_written_runs() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Ids {
        #[serde(default = "digits")]
        ids: HashSet<u8>,
    }
    fn digits() -> HashSet<u8> {
        (1..=3).collect()
    }
    fn seven_hundred() -> u32 {
        700
    }
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    fn to_whole<S: Serializer>(cents: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(cents / 100)
    }
    /// Converts both ways.
    #[tool(write)]
    async fn pay(
        _: &Approved,
        #[serde(default = "seven_hundred", deserialize_with = "to_cents", serialize_with = "to_whole")]
        amount: u32,
        to: Ids,
    ) -> (u32, usize) {
        (amount, to.ids.len())
    }
    let (shown, ran) = run::<pay>("pay", r#"{"amount": null, "to": {"ids": null}}"#).await;
    assert!(shown.contains('7') && !shown.contains("700"), "{shown}");
    assert_eq!(ran, "[700,3]");
}

#[tokio::test]
async fn a_null_that_is_shown_does_not_clear_a_field() {
    /// Changes what is given.
    #[tool(write)]
    #[expect(clippy::option_option, reason = "the idiom under test")]
    async fn patch(
        _: &Approved,
        #[serde(default, deserialize_with = "crate::defaults::present")] note: Option<Option<String>>,
    ) -> String {
        format!("{note:?}")
    }
    assert_eq!(run::<patch>("patch", r#"{"note": null}"#).await.1, r#""None""#);
}

#[test]
fn a_computed_default_is_refused() {
    /// Its default is new each time.
    #[tool(write)]
    async fn open(_: &Approved, #[serde(default = "crate::defaults::next")] ticket: u64) -> u64 {
        ticket
    }
    assert_refused::<open>("ticket", "is different each time");
}

#[tokio::test]
async fn a_default_is_worked_out_when_the_write_is_proposed_and_outlives_a_rebuild() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    static DAY: AtomicU32 = AtomicU32::new(1);
    fn today() -> u32 {
        DAY.load(Relaxed)
    }
    /// Books a day.
    #[tool(write)]
    async fn book(
        _: &Approved,
        #[serde(default = "today")]
        #[schemars(range(max = 31))]
        day: u32,
        note: Option<String>,
    ) -> (u32, bool) {
        (day, note.is_some())
    }
    let (approvals, approver) = Approvals::in_memory();
    let build = || Toolbox::<()>::builder().approvals(approvals.clone()).tool::<book>().build().unwrap();
    let call = |day: &str| Call::new("1", "book", format!(r#"{{"day":{day},"note":null}}"#));
    let first = build();

    DAY.store(2, Relaxed);
    let mut tokens = Vec::new();
    for (sent, shown) in [("null", 2), ("9", 9)] {
        let outcome = first.dispatch(&(), &call(sent)).await;
        let proposal = outcome.proposal().unwrap();
        assert_eq!(proposal.arguments(), format!(r#"{{"day":{shown},"note":null}}"#));
        tokens
            .push(approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap());
    }

    DAY.store(3, Relaxed);
    let rebuilt = build();
    assert_eq!(rebuilt.dispatch(&(), &call("9")).await.proposal().unwrap().state().to_string(), "approved");
    // A null is not any value at all.
    assert_eq!(rebuilt.execute(&(), &call("null"), &tokens[1]).await.kind().to_string(), "approval_invalid");
    assert_eq!(rebuilt.execute(&(), &call("null"), &tokens[0]).await.model_text(), "[2,false]");
    assert_eq!(rebuilt.execute(&(), &call("9"), &tokens[1]).await.model_text(), "[9,false]");

    DAY.store(32, Relaxed);
    assert_eq!(rebuilt.dispatch(&(), &call("null")).await.kind().to_string(), "invalid_arguments");
    assert!(rebuilt.dispatch(&(), &call("10")).await.proposal().is_some());
}
