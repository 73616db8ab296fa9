//! A default that its author marks as moving is stated nowhere, so nothing that is stored depends on the day of a build.

use std::cell::Cell;

use contract_runtime::{Approvals, Approved, Call, Provider, Toolbox, lock::Lock, tool};

thread_local! {
    static DAY: Cell<u8> = const { Cell::new(1) };
}

fn today() -> String {
    format!("2030-01-{:02}", DAY.get())
}

/// Books a day.
#[tool(write, name = "book")]
async fn marked(
    _: &Approved,
    #[serde(default = "today")]
    #[schemars(extend("x-default-varies" = true))]
    day: String,
) -> String {
    day
}

/// Books a day.
#[tool(write, name = "book")]
async fn unmarked(_: &Approved, #[serde(default = "today")] day: String) -> String {
    day
}

fn built_on(day: u8, is_marked: bool) -> Toolbox<()> {
    DAY.set(day);
    let builder = Toolbox::builder().approvals(Approvals::in_memory().0);
    let builder = if is_marked { builder.tool::<marked>() } else { builder.tool::<unmarked>() };
    builder.build().unwrap()
}

#[tokio::test]
async fn the_model_is_told_no_value_and_the_approver_is_shown_that_of_the_day() {
    let toolbox = built_on(1, true);
    let told = toolbox.export(Provider::Anthropic).unwrap().to_string();
    assert!(
        told.contains("worked out for each call") && !told.contains("2030") && !told.contains("x-"),
        "{told}"
    );

    DAY.set(2);
    let outcome = toolbox.dispatch(&(), &Call::new("1", "book", r#"{"day": null}"#)).await;
    assert_eq!(outcome.proposal().unwrap().arguments(), r#"{"day":"2030-01-02"}"#);
}

#[tokio::test]
async fn a_rebuild_on_another_day_changes_neither_the_lock_file_nor_the_fingerprint() {
    let (first, second) = (built_on(1, true), built_on(2, true));
    assert_eq!(Lock::of(&first).to_string(), Lock::of(&second).to_string());

    let call = Call::new("1", "book", r#"{"day": "2030-02-01"}"#);
    let (first, second) = (first.dispatch(&(), &call).await, second.dispatch(&(), &call).await);
    assert_eq!(first.proposal().unwrap().fingerprint(), second.proposal().unwrap().fingerprint());
}

#[test]
fn a_lock_file_that_holds_one_days_value_names_the_mark_and_passes_with_it() {
    let stored = Lock::of(&built_on(1, false));
    let report = stored.compare(&Lock::of(&built_on(2, false)));
    assert!(!report.passes() && report.to_string().contains("x-default-varies"), "{report}");

    let with_mark = Lock::of(&built_on(2, true));
    assert!(stored.compare(&with_mark).passes());
    assert!(!with_mark.compare(&stored).passes());
}
