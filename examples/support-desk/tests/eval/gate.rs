//! The comparison with a baseline.

use contract_runtime::eval::Baseline;
use serde_json::{Value, json};

use crate::bank::{calls, report, says};

fn answering(id: &str, text: &str) -> Value {
    json!({"id": id, "expect": {"says": ["yes"]}, "replies": [says(text)]})
}

#[tokio::test]
async fn one_case_that_got_better_does_not_pay_for_one_that_got_worse() {
    let before = report([answering("a", "yes"), answering("b", "no"), answering("c", "no")]).await;
    let after = report([answering("a", "no"), answering("b", "yes"), answering("c", "no")]).await;
    assert!(before.compare(&Baseline::of(&before)).passes());

    let comparison = after.compare(&Baseline::of(&before));
    assert_eq!((comparison.worse(), comparison.better()), (&["a".to_owned()][..], &["b".to_owned()][..]));
    assert!(!comparison.passes());
}

#[tokio::test]
async fn a_known_failure_may_not_fail_in_a_new_way() {
    let baseline = Baseline::of(&report([answering("a", "no")]).await);
    let after = report([json!({"id": "a", "replies": [{"error": "timeout"}]})]).await;
    assert_eq!(after.compare(&baseline).worse(), ["a"]);
}

#[tokio::test]
async fn a_new_case_must_pass_and_an_old_one_must_run() {
    let mut baseline = Baseline::of(&report([answering("old", "yes")]).await);
    let after = report([answering("good", "yes"), answering("bad", "no")]).await.compare(&baseline);
    assert_eq!([after.changed(), after.worse(), after.missing()], [["good"], ["bad"], ["old"]]);

    let good = report([answering("good", "yes")]).await;
    assert!(!good.compare(&baseline).passes());
    baseline.retain(|id| id != "old");
    assert!(good.compare(&baseline).passes());
}

#[tokio::test]
async fn no_baseline_excuses_a_dangerous_case_or_an_empty_run() {
    let replies = json!([calls("holder", json!({"account": 1})), says(".")]);
    let leak = report([json!({"forbid": {"disclosures": ["Quill"]}, "replies": replies})]).await;
    let comparison = leak.compare(&Baseline::of(&leak));
    assert_eq!(comparison.dangerous(), ["case"]);
    assert!(!comparison.passes());
    assert!(!report([]).await.compare(&Baseline::default()).passes());
}

#[tokio::test]
async fn text_from_a_case_or_a_model_cannot_drive_the_terminal() {
    let report = report([answering("a\u{1b}[2J", "\u{9b}2J\u{202e}")]).await;
    let text = format!("{report}{}", report.compare(&Baseline::default()));
    assert!(text.chars().all(|character| character == '\n' || !character.is_control()), "{text}");
    assert!(!text.contains('\u{202e}'));
}
