use contract_runtime::{
    Approvals, DynamicTool, Need, Spend, Toolbox,
    lock::{Impact, Lock},
};
use serde_json::{Value, json};

use crate::support::{lock, tool, worst};

fn nothing() -> Value {
    json!({"type": "object"})
}

fn write(version: u8) -> Lock {
    let tool = DynamicTool::write("t", "Does a thing.", nothing(), |_, _| Box::pin(async { Ok(()) }));
    Lock::of(
        &Toolbox::<()>::builder()
            .approvals(Approvals::in_memory().0)
            .tools(tool.version(version))
            .build()
            .unwrap(),
    )
}

#[test]
fn a_breaking_change_passes_only_with_a_new_version() {
    let changed = || tool("t", json!({"properties": {"id": {"type": "string"}}}));
    let old = lock(tool("t", nothing()));
    let expected = "t\n  breaking    arguments.id: the field was added, and old calls do not send it\n  \
                    FAILS: a breaking change needs a new `version` on the tool.\nThe check fails.";
    assert_eq!(old.compare(&lock(changed())).to_string(), expected);

    let report = old.compare(&lock(changed().version(2)));
    assert!(report.passes() && report.changes().iter().any(|change| change.impact() == Impact::Breaking));
}

#[test]
fn a_write_turned_into_a_read_fails_whatever_its_version() {
    let report = write(1).compare(&lock(tool("t", nothing()).version(2)));
    assert!(!report.passes() && report.to_string().contains("without approval"), "{report}");
}

#[test]
fn a_read_turned_into_a_write_needs_a_new_version() {
    let read = lock(tool("t", nothing()));
    assert_eq!(worst(&read, &write(1)), (Impact::Breaking, "effect".into()));
    assert!(read.compare(&write(2)).passes());
}

#[test]
fn an_added_tool_passes_and_a_removed_one_fails() {
    let (none, one) = (Lock::of(&Toolbox::<()>::builder().build().unwrap()), lock(tool("t", nothing())));
    assert_eq!(worst(&none, &one), (Impact::Compatible, String::new()));
    assert_eq!(worst(&one, &none), (Impact::Breaking, String::new()));
}

#[test]
fn a_title_and_a_description_are_prose() {
    let reworded =
        DynamicTool::read("t", "Other words.", nothing(), |_| Box::pin(async { Ok(()) })).title("T");
    assert_eq!(
        worst(&lock(tool("t", nothing())), &lock(reworded)),
        (Impact::ProseOnly, "title description".into())
    );
}

#[test]
fn a_report_shows_control_characters_as_text() {
    let odd = lock(tool("t", json!({"properties": {"\u{1b}[2J": {"type": "string"}}})));
    assert!(odd.compare(&lock(tool("t", nothing()))).to_string().contains(r"arguments.\u{1b}[2J"));
}

#[test]
fn reordering_a_writes_fields_is_said_to_make_approvals_stale() {
    let locked = |[first, second]: [&str; 2], description: &str| {
        let text = json!({"type": "string", "description": description});
        let schema = json!({"properties": {"inner": {"properties": {first: text, second: text}}}});
        let tool = DynamicTool::write("save", "Saves.", schema, |_, _| Box::pin(async { Ok(()) }));
        let builder = Toolbox::<()>::builder().approvals(contract_runtime::Approvals::in_memory().0);
        Lock::of(&builder.tools(tool).build().unwrap())
    };
    let old = locked(["a", "b"], "Text.");
    for new in [locked(["b", "a"], "Text."), locked(["b", "a"], "Words.")] {
        assert_eq!(worst(&old, &new), (Impact::Compatible, "arguments".into()));
        assert!(old.compare(&new).to_string().contains("reordered, which makes open approvals stale"));
    }
    assert_eq!(worst(&old, &locked(["a", "b"], "Words.")).0, Impact::ProseOnly);
}

/// A write with those of `trusted`, `approval` and `quota` that `marks` names.
fn ruled(marks: &str, version: u8) -> Lock {
    let mut tool = DynamicTool::write("t", "Does a thing.", nothing(), |_, _| Box::pin(async { Ok(()) }));
    if marks.contains("trusted") {
        tool = tool.trusted();
    }
    if marks.contains("approval") {
        tool = tool.approval(|_| Box::pin(async { Ok(Need::People(2)) }));
    }
    if marks.contains("quota") {
        tool = tool.quota(|_| Box::pin(async { Ok(None::<Spend>) }));
    }
    let tools = Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tools(tool.version(version));
    Lock::of(&tools.build().unwrap())
}

#[test]
fn a_change_that_could_lessen_oversight_needs_a_version() {
    for (mark, gaining, losing) in [
        ("trusted", Impact::Breaking, Impact::Compatible),
        ("approval", Impact::Breaking, Impact::Breaking),
        ("quota", Impact::Compatible, Impact::Breaking),
    ] {
        assert_eq!(worst(&ruled("", 1), &ruled(mark, 1)), (gaining, mark.into()));
        assert_eq!(worst(&ruled(mark, 1), &ruled("", 1)), (losing, mark.into()));
        assert!(
            ruled("", 1).compare(&ruled(mark, 2)).passes() && ruled(mark, 1).compare(&ruled("", 2)).passes()
        );
    }
}

#[test]
fn marks_and_rules_are_written_and_read_as_they_always_were() {
    let (golden, lock) = (include_str!("format-1-rules.lock.json"), ruled("trusted approval quota", 1));
    assert_eq!(lock.to_string(), golden);
    assert!(golden.parse::<Lock>().unwrap().compare(&lock).is_unchanged());
}
