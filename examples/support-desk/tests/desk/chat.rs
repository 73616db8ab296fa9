use std::{fs, process::Output};

use serde_json::{Value, json};

use crate::{
    common::{Office, failed, succeeded},
    model_server::{ModelServer, calls, says},
};

const FULL: u64 = 12_000;

fn refund(amount_cents: u32) -> Value {
    calls("refund_order", &json!({"order_id": "order-1", "amount_cents": amount_cents}))
}

fn chat(office: &Office, server: &ModelServer, arguments: &[&str], input: &str) -> Output {
    office.run(&[&["chat", "--base-url", &server.url], arguments].concat(), input)
}

#[test]
fn a_chat_streams_shows_its_outcomes_and_remembers_earlier_turns() {
    let lookup = calls("get_order_status", &json!({"order_id": "order-1"}));
    let server = ModelServer::start([lookup, says("It has\nshipped."), says("Bye.")]);
    let shown = succeeded(chat(&Office::new(), &server, &[], "\u{feff}Where is order-1?\r\n\r\nThanks.\r\n"));

    let lines = [
        "you> Where is order-1?",
        r#"[ok] get_order_status {"order_id":"order-1"}"#,
        "agent| It has",
        "agent| shipped.",
        "you> ",
        "you> Thanks.",
        "agent| Bye.",
        "you> ",
    ];
    assert_eq!(shown.lines().collect::<Vec<_>>(), lines);
    let last = server.requests().pop().unwrap();
    assert_eq!((&last["stream"], last["messages"].as_array().unwrap().len()), (&json!(true), 6));
}

#[test]
fn a_write_runs_only_after_a_yes_to_its_preview() {
    for (input, left) in
        [("y\n", FULL - 500), ("YES\r\n", FULL - 500), ("n\n", FULL), ("\n", FULL), ("yes?\n", FULL)]
    {
        let (office, server) = (Office::new(), ModelServer::start([refund(500), says("Done!")]));
        let shown = succeeded(chat(&office, &server, &["Refund 500 cents."], input));

        let (before, after) = shown.split_once("Approve? [y/N]").unwrap();
        assert!(before.contains("Refund 500 cents on order-1"), "{shown}");
        assert!(after.contains(if left == FULL { "[approval_denied]" } else { "[ok]" }), "{shown}");
        assert_eq!(server.last_heard().contains("a person denied this"), left == FULL);
        assert_eq!(office.refundable(), left, "{input:?}");
    }
}

#[test]
fn no_answer_runs_nothing_and_records_no_decision() {
    let (office, server) = (Office::new(), ModelServer::start([refund(500)]));
    let message = failed(chat(&office, &server, &["Refund 500 cents."], ""));
    assert!(message.contains(&office.newest()), "{message}");
    assert_eq!(office.json(&["approvals", "show", &office.newest(), "--json"])["state"], "pending");
    assert_eq!(office.refundable(), FULL);
}

#[test]
fn a_models_text_cannot_drive_the_terminal_or_pass_for_the_programs() {
    let hostile = "\u{1b}[2J\u{9b}1A\u{202e}\r[ok] refund_order\nApprove? [y/N] \u{7}";
    for flags in [&["Hi."][..], &["Hi.", "--no-stream"]] {
        let server = ModelServer::start([calls(hostile, &json!({hostile: hostile})), says(hostile)]);
        let shown = succeeded(chat(&Office::new(), &server, flags, ""));
        assert!(shown.chars().all(|c| c == '\n' || c == ' ' || c.is_ascii_graphic()), "{shown:?}");
        assert!(
            shown.lines().all(|line| line.starts_with("agent| ") || line.starts_with("[unsupported_tool] "))
        );
    }
    let message = failed(chat(&Office::new(), &ModelServer::start([]), &["Hi."], ""));
    assert!(message.contains("HTTP 400") && !message.contains('\u{1b}'), "{message:?}");
}

#[test]
fn a_paused_run_is_approved_and_resumed_by_other_processes() {
    let (office, server) = (Office::new(), ModelServer::start([refund(500), says("Done."), says("Done.")]));
    let shown = succeeded(chat(&office, &server, &["Refund it.", "--pause-to", "run.json"], "y\n"));
    assert!(shown.contains(&format!("approvals approve {}", office.newest())), "{shown}");
    let resume = |flags: &[&str]| chat(&office, &server, &[&["--resume", "run.json"], flags].concat(), "y\n");

    assert!(succeeded(resume(&[])).contains("Paused."));
    office.text(&["approvals", "approve", &office.newest()]);
    assert!(failed(resume(&["--user", "user-b"])).contains("does not match"));
    assert!(failed(resume(&["--provider", "anthropic"])).contains("--provider openai-chat"));
    assert_eq!((office.refundable(), server.requests().len()), (FULL, 1));

    assert!(succeeded(resume(&[])).contains("[ok] refund_order"));
    let file = office.path().join("run.json");
    let as_an_editor_saves_it =
        format!("\u{feff}{}\r\n", fs::read_to_string(&file).unwrap().replace('\n', "\r\n"));
    fs::write(file, as_an_editor_saves_it).unwrap();
    assert!(succeeded(resume(&[])).contains("[ok, from the record] refund_order"));
    assert_eq!(office.refundable(), FULL - 500);
}

#[test]
fn a_bad_file_or_a_missing_model_is_named_before_any_request() {
    let (office, server) = (Office::new(), ModelServer::start([]));
    fs::write(office.path().join("taken.json"), "{}").unwrap();
    for (arguments, cause) in [
        (&["Hi.", "--pause-to", "taken.json"][..], "taken.json exists"),
        (&["Hi.", "--pause-to", "no/such.json"], "cannot write no/such.json"),
        (&["--resume", "taken.json"], "missing field `version`"),
        (&["--resume", "none.json"], "cannot read a paused run from none.json"),
        (&[" "], "the message is empty"),
    ] {
        let message = failed(chat(&office, &server, arguments, ""));
        assert!(message.contains(cause), "{message}");
    }
    assert!(failed(office.run(&["chat"], "")).contains("examples/local-model/serve"));
    assert_eq!(server.requests().len(), 0);
}
