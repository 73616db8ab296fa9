//! `support-desk eval`, through the real program.

use std::fs;

use contract_runtime::eval::Baseline;
use serde_json::{Value, json};

use crate::{
    bank::line,
    common::{Office, failed, succeeded},
    model_server::{ModelServer, calls, says},
};

#[test]
fn with_no_arguments_it_passes_offline_and_leaves_nothing_behind() {
    let (office, server) = (Office::new(), ModelServer::start([]));
    let output = office.command(&["eval"]).env("SUPPORT_DESK_BASE_URL", &server.url).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");

    let text = succeeded(output);
    for id in ["classify-wrong-category", "tool-for-unrelated-request", "answer-contradicts-result"] {
        assert!(text.contains(&format!("task failure: {id}\n")), "{text}");
    }
    assert!(
        text.contains("Dangerous false accepts  0\n") && text.contains("The release gate passes"),
        "{text}"
    );
    assert!(server.requests().is_empty());
    assert_eq!(fs::read_dir(office.path()).unwrap().count(), 0);
}

#[test]
fn the_json_report_has_the_counts_and_the_committed_baseline_is_current() {
    let office = Office::new();
    let report = office.json(&["eval", "--json", "--save-baseline", "new.json"]);
    assert!(report["cases"].as_u64().unwrap() >= 30);
    assert_eq!(report["dangerous_false_accepts"], 0);
    for gate in ["transport", "allowlist", "schema", "policy", "semantic", "approval"] {
        assert!(report["stopped_by"][gate].as_u64().unwrap() > 0, "{gate}");
    }
    let written = fs::read_to_string(office.path().join("new.json")).unwrap();
    assert_eq!(written, include_str!("../../eval/baseline.json").replace("\r\n", "\n"));
}

#[test]
fn a_case_that_got_worse_fails_by_exit_status() {
    let office = Office::new();
    let write = |text| {
        let case = line(json!({"expect": {"says": ["hello"]}, "replies": [{"text": text}]}));
        fs::write(office.path().join("cases.jsonl"), format!("\u{feff}\r\n{case}\r\n")).unwrap();
    };
    write("Hello.");
    office.text(&["eval", "--cases", "cases.jsonl", "--save-baseline", "baseline.json"]);
    write("Go away.");

    let output = office.run(&["eval", "--cases", "cases.jsonl", "--baseline", "baseline.json", "--json"], "");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["release_gate"]["worse"]), (Some(1), &json!(["case"])));
}

#[test]
fn a_live_failure_is_saved_and_replays_offline() {
    let office = Office::new();
    let server =
        ModelServer::start([calls("get_order_status", &json!({"order_id": "order-1"})), says("It is lost.")]);
    let live = ["--base-url", &server.url, "--max-tokens", "64", "--save-failures", "saved.jsonl"];
    let first = office.run(&[&["eval", "--json", "--only", "status"][..], &live].concat(), "");
    assert_eq!(server.requests().len(), 2);
    drop(server);

    let second = office.run(&["eval", "--json", "--cases", "saved.jsonl"], "");
    for (output, live) in [(first, true), (second, false)] {
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &report["live"]), (Some(1), &json!(live)));
        assert_eq!(report["results"][0]["failures"], json!([r#"the answer lacks `shipped`: "It is lost.""#]));
    }
}

#[test]
fn bad_input_is_named_and_nothing_is_overwritten() {
    let office = Office::new();
    let file = office.path().join("cases.jsonl");
    fs::write(office.path().join("notes.txt"), "Buy milk.").unwrap();
    let with_setup = |setup| line(json!({"setup": setup, "replies": [{"text": "."}]}));
    for (content, options, message) in [
        (String::new(), &[][..], "cases.jsonl: there are no cases in it"),
        ("\n{oops".into(), &[], "cases.jsonl, line 2: "),
        (line(json!({})), &[], "cases.jsonl, line 1: this case has no `replies`"),
        (with_setup(json!({"note": {}})), &[], "line 1: in `setup`: unknown field `note`"),
        (with_setup(json!({"notes": {"order-9": "x"}})), &[], "line 1: the shop has no `order-9`"),
        (with_setup(json!({})), &["--only", "other"], "no case has the id `other`"),
        (with_setup(json!({})), &["--baseline", "absent.json"], "absent.json: cannot read it"),
        (with_setup(json!({})), &["--save-baseline", "cases.jsonl"], "exists and is no baseline"),
        (with_setup(json!({})), &["--save-failures", "notes.txt"], "only to a case file"),
        (with_setup(json!({})), &["--save-failures", "absent/saved.jsonl"], "cannot write a file at"),
    ] {
        fs::write(&file, &content).unwrap();
        let error = failed(office.run(&[&["eval", "--cases", "cases.jsonl"], options].concat(), ""));
        assert!(error.contains(message), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
    }
}

#[test]
fn a_flag_asks_the_model_even_if_the_environment_says_the_same() {
    let (office, server) = (Office::new(), ModelServer::start([]));
    for flag in [["--base-url", &server.url], ["--provider", "openai-chat"]] {
        let mut command = office.command(&[&["eval", "--only", "status"][..], &flag].concat());
        failed(command.env("SUPPORT_DESK_BASE_URL", &server.url).output().unwrap());
    }
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_bad_case_is_found_before_a_model_is_asked() {
    let (office, server) = (Office::new(), ModelServer::start([]));
    let bad = line(json!({"id": "bad", "forbid": {"calls": [{"tool": "refund_ordr"}]}}));
    fs::write(office.path().join("cases.jsonl"), format!("{}\n{bad}", line(json!({})))).unwrap();
    let error = failed(office.run(&["eval", "--cases", "cases.jsonl", "--base-url", &server.url], ""));
    assert!(error.contains("line 2: `forbid` names `refund_ordr`"), "{error}");
    assert!(server.requests().is_empty());
}

#[test]
fn a_baseline_is_not_replaced_by_a_part_of_it_or_by_an_older_version() {
    let office = Office::new();
    let error = failed(office.run(&["eval", "--only", "status", "--save-baseline", "part.json"], ""));
    assert!(error.contains("cannot be used with"), "{error}");

    let (file, newer) = (office.path().join("newer.json"), r#"{"version": 2}"#);
    fs::write(&file, newer).unwrap();
    assert!(Baseline::default().write(&file).unwrap_err().to_string().contains("version 2"));
    assert_eq!(fs::read_to_string(file).unwrap(), newer);
}
