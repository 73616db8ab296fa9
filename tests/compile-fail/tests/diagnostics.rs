//! Each file in `fail/` holds one mistake and is named after it. Each in `pass/` comes close to one and builds.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the diff.

use std::{fs, path::PathBuf};

#[test]
fn the_compiler_says_what_is_recorded() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/fail/*.rs");
    cases.pass("tests/pass/*.rs");
}

fn recorded() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir("tests/fail").unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|case| (case.clone(), fs::read_to_string(case.with_extension("stderr")).unwrap()))
        .collect();
    assert!(cases.len() >= 25);
    cases
}

#[test]
fn one_mistake_gives_one_error_in_the_users_file() {
    for (case, output) in recorded() {
        let reports = output.lines().filter(|line| line.starts_with("error") || line.starts_with("warning"));
        assert_eq!(reports.count(), 1, "{}:\n{output}", case.display());
        let location = output.lines().find(|line| line.contains("-->")).unwrap();
        assert!(location.contains("tests/fail/"), "{}:\n{output}", case.display());
    }
}

/// Such lines differ with the machine: the standard library's source may not be installed.
#[test]
fn no_recording_quotes_code_from_outside_the_workspace() {
    for (case, output) in recorded() {
        for outside in ["$RUST", "$CARGO", "--> /", "::: /"] {
            assert!(!output.contains(outside), "{}:\n{output}", case.display());
        }
    }
}
