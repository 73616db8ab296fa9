use std::fs;

use contract_runtime::{
    Approvals, Approved, Toolbox,
    lock::{self, Lock},
    tool,
};

const FORMAT_1: &str = include_str!("format-1.lock.json");

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Receipt {
    cents: u32,
}

/// Refund an order.
#[tool(write, version = "2", title = "Refund")]
async fn refund(
    _approved: &Approved,
    /// The amount.
    #[schemars(range(min = 1))]
    cents: u32,
    #[serde(default)] notify: bool,
) -> Receipt {
    Receipt { cents: cents + u32::from(notify) }
}

/// Scale a number.
#[tool(read)]
async fn multiply(count: i128, factor: f32) -> bool {
    count > 0 && factor > 0.0
}

fn toolbox() -> Toolbox {
    Toolbox::builder()
        .approvals(Approvals::in_memory().0)
        .tool::<refund>()
        .tool::<multiply>()
        .build()
        .unwrap()
}

#[test]
fn format_1_is_written_and_read_as_it_always_was() {
    assert_eq!(Lock::of(&toolbox()).to_string(), FORMAT_1.replace('\r', ""));
    assert!(FORMAT_1.parse::<Lock>().unwrap().compare(&Lock::of(&toolbox())).is_unchanged());
}

#[test]
fn writing_replaces_the_file_and_leaves_no_other() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("contracts.lock.json");
    fs::write(&path, "old").unwrap();
    lock::write(&toolbox(), &path).unwrap();
    lock::assert_compatible(&toolbox(), &path);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
#[should_panic(expected = "the tool was removed")]
fn the_one_line_form_fails_with_the_report() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lock/format-1.lock.json");
    lock::assert_compatible(&toolbox().only(["refund"]).unwrap(), path);
}

#[test]
fn crlf_a_byte_order_mark_and_blank_lines_read_the_same() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("\u{feff}\r\n{}", FORMAT_1.replace('\n', "\r\n\r\n"))).unwrap();
    assert!(lock::check(&toolbox(), &file).unwrap().is_unchanged());
}

#[test]
fn a_bad_line_is_named_by_file_and_number() {
    for (good, bad, words) in [
        (r#""effect": "write""#, r#""effect": "delete""#, "delete"),
        (r#""title": "Refund""#, r#""titel": "Refund""#, "titel"),
        (r#""version": "2""#, "<<<<<<< HEAD", "key must be a string"),
        (r#""refund": {"#, r#""multiply": {"#, "listed twice"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, FORMAT_1.replace(good, bad)).unwrap();
        let line = FORMAT_1.lines().position(|line| line.contains(good)).unwrap() + 1;
        let error = Lock::read(&file).unwrap_err();
        assert_eq!(error.line(), Some(line), "{error}");
        for expected in [file.path().to_str().unwrap(), &format!("line {line}"), words] {
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}

#[test]
fn a_newer_format_is_refused_whatever_it_holds() {
    let error = r#"{"services": [], "contract_lock": 2}"#.parse::<Lock>().unwrap_err();
    assert!(error.to_string().contains("lock format 2") && error.to_string().contains("upgrade"), "{error}");
}

#[test]
fn a_missing_file_or_directory_is_named() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("absent/contracts.lock.json");
    assert!(
        lock::check(&toolbox(), &path)
            .unwrap_err()
            .to_string()
            .contains("contracts.lock.json does not exist")
    );
    assert!(lock::write(&toolbox(), &path).unwrap_err().to_string().starts_with("cannot write"));
}

#[test]
fn a_schema_that_was_edited_into_nonsense_fails_the_check() {
    for nonsense in [r##""$ref": "#""##, r##""$ref": "#/nowhere""##, r#""type": 7"#, r#""anyOf": [false]"#] {
        let edited: Lock = FORMAT_1.replacen(r#""type": "object""#, nonsense, 1).parse().unwrap();
        assert!(!Lock::of(&toolbox()).compare(&edited).passes(), "{nonsense}");
    }
}

#[test]
fn a_file_in_a_newer_format_is_never_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let (path, newer) = (directory.path().join("contracts.lock.json"), r#"{"contract_lock": 2}"#);
    std::fs::write(&path, newer).unwrap();
    assert!(lock::write(&toolbox(), &path).unwrap_err().to_string().contains("lock format 2"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), newer);
}
