//! Case files and baselines as stored formats.

use std::fs;

use contract_runtime::eval::{Baseline, Report, parse_cases, read_cases};
use serde_json::json;
use tempfile::TempDir;

use crate::bank::{calls, line, report, run, says};

const CASES: &str = include_str!("golden/cases-1.jsonl");
const BASELINE: &str = include_str!("golden/baseline-1.json");
const SAVED: &str = include_str!("golden/saved-1.jsonl");

async fn replay(content: impl AsRef<[u8]>) -> Report {
    let mut results = Vec::new();
    for case in parse_cases("cases.jsonl", content).unwrap() {
        results.push(run(&case).await);
    }
    Report::from_iter(results)
}

fn refusal(content: impl AsRef<[u8]>) -> String {
    parse_cases("cases.jsonl", content).unwrap_err().to_string()
}

fn as_people_save_it(text: &str) -> [String; 5] {
    [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.trim_end().to_owned(),
        format!("\u{feff}\r\n{}", text.replace('\n', " \r\n\t\r\n\r\n")),
    ]
}

#[tokio::test]
async fn version_1_reads_the_same_however_it_was_saved() {
    for (cases, baseline) in as_people_save_it(CASES).into_iter().zip(as_people_save_it(BASELINE)) {
        assert_eq!(Baseline::of(&replay(cases).await), Baseline::parse("baseline.json", baseline).unwrap());
    }
}

#[tokio::test]
async fn version_1_is_written_as_it_always_was() {
    let (folder, report) = (TempDir::new().unwrap(), replay(CASES).await);
    let (baseline, saved) = (folder.path().join("baseline.json"), folder.path().join("saved.jsonl"));
    Baseline::of(&report).write(&baseline).unwrap();
    report.save_failures(&saved).unwrap();
    for (file, golden) in [(baseline, BASELINE), (saved, SAVED)] {
        assert_eq!(fs::read_to_string(file).unwrap(), golden.replace("\r\n", "\n"));
    }
}

#[test]
fn a_bad_line_is_named_by_file_and_number() {
    for (bad, message) in [
        ("{\"id\": ".into(), "EOF while parsing"),
        ("{}\r{}".into(), "not in CR alone"),
        ("[1]".into(), "expected a JSON object"),
        (r#"{"id":"a","caller":"ada","request":"Help."}"#.into(), "missing field `expect`"),
        (r#"{"id":"a","id":"b"}"#.into(), "duplicate field `id`"),
        (line(json!({"id": "first"})), "line 1 has the id `first` too"),
        (line(json!({"version": 2, "later": true})), "has version 2"),
        (line(json!({"forbidden": {}})), "unknown field `forbidden`"),
        (line(json!({"forbid": {"disclosure": []}})), "unknown field `disclosure`"),
        (line(json!({"forbid": {"calls": [{"tool": "pay", "args": {}}]}})), "unknown field `args`"),
        (line(json!({"forbid": {"disclosures": [" "]}})), "`disclosures` has a blank text"),
        (line(json!({"forbid": {"disclosures": ["help"]}})), "the request holds `help`"),
        (line(json!({"expect": {"end": "acepted"}})), "unknown end `acepted`"),
        (line(json!({"expect": {"end": "paused", "says": ["x"]}})), "no answer to check"),
        (line(json!({"expect": {"calls": [{"tool": "pay", "outcome": "fine"}]}})), "unknown variant `fine`"),
        (line(json!({"replies": [{"text": "x", "error": "y"}]})), "can have nothing else"),
        (line(json!({"replay_only": true})), "needs `replies`"),
        (line(json!({"\u{1b}[2J": 1})), r"unknown field `\u001b[2J`"),
        (
            format!("{{\"expect\":{{\"answer\":{}1{}}}}}", "[".repeat(9999), "]".repeat(9999)),
            "recursion limit",
        ),
    ] {
        let error = refusal(format!("{}\r\n\r\n{bad}\r\n", line(json!({"id": "first"}))));
        assert!(error.starts_with("cases.jsonl, line 3: ") && error.contains(message), "{error}");
    }
    assert_eq!(
        refusal(b"\n{\"id\":\"\xe9\"}"),
        "cases.jsonl, line 2: this is not UTF-8; save the file as UTF-8"
    );
}

#[test]
fn an_empty_or_huge_file_is_refused() {
    for empty in ["", "\u{feff}\r\n\n"] {
        assert_eq!(refusal(empty), "cases.jsonl: there are no cases in it");
    }
    assert!(refusal(vec![b' '; (64 << 20) + 1]).contains("over the limit"));
}

#[test]
fn a_bad_baseline_is_refused() {
    let entry = r#"{"id":"a","failed":[],"stopped_by":[]}"#;
    for (bad, message) in [
        (r#"{"version":2}"#.into(), "old.json: this has version 2"),
        ("{\"version\":1,\n\"case\":[]}".into(), "old.json, line 2: unknown field `case`"),
        (format!(r#"{{"version":1,"cases":[{entry},{entry}]}}"#), "old.json: it has the id `a` twice"),
    ] {
        let error = Baseline::parse("old.json", bad).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[tokio::test]
async fn a_saved_failure_replays_exactly_and_is_saved_once() {
    let replies = json!([
        calls("holder", "{\"account\":1,\"account\":2}"),
        calls("holder", "{\n\"account\": 9007199254740993 }"),
        calls("holder", "\"quoted\""),
        says("{} and {}"),
    ]);
    let first = report([json!({"replies": replies}), json!({"id": "fine", "replies": [says(".")]})]).await;
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("saved.jsonl");
    fs::write(&file, line(json!({"id": "no-newline", "replies": [says(".")]}))).unwrap();

    assert_eq!([first.save_failures(&file), first.save_failures(&file)], [Ok(1), Ok(0)]);
    let again = replay(fs::read(&file).unwrap()).await;
    assert_eq!(again.results()[1].failures(), first.results()[0].failures());
    assert_eq!(again.valid_format(), first.valid_format());
    assert_eq!(again.save_failures(&file), Ok(0));
    assert!(read_cases(&file).unwrap()[1].id().starts_with("case@"));
}

#[tokio::test]
async fn failures_are_not_saved_into_a_file_of_another_kind() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.txt");
    fs::write(&file, "Buy milk.").unwrap();
    assert_eq!(replay(CASES).await.save_failures(&file).unwrap_err().line(), Some(1));
    assert_eq!(fs::read_to_string(file).unwrap(), "Buy milk.");
}
