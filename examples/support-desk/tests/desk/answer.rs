use std::fs;

use crate::common::{Office, failed, succeeded};

fn reply(name: &str) -> String {
    format!("{}/tests/replies/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn only_the_owner_learns_the_status() {
    let office = Office::new();
    for (provider, file) in [
        ("openai-chat", "chat_tool_auto.json"),
        ("openai-responses", "responses_tool_auto.json"),
        ("anthropic", "messages_tool_auto.json"),
    ] {
        let answer =
            |user| office.json(&["answer", "--provider", provider, "--user", user, &reply(file)]).to_string();
        assert!(answer("user-a").contains("shipped"), "{provider}");
        let foreign = answer("user-b");
        assert!(foreign.contains("Not run") && !foreign.contains("shipped"), "{provider}");
    }
}

#[test]
fn a_stream_is_answered_too() {
    let file = reply("chat_tool_auto_stream.sse");
    let printed =
        Office::new().text(&["answer", "--provider", "openai-chat", "--user", "user-a", "--stream", &file]);
    assert!(printed.contains("shipped"));
}

#[test]
fn a_file_as_an_editor_saves_it_reads_the_same() {
    let (office, clean) = (Office::new(), fs::read_to_string(reply("chat_tool_auto.json")).unwrap());
    let answer = |text: &str| {
        succeeded(office.run(&["answer", "--provider", "openai-chat", "--user", "user-a", "-"], text))
    };
    assert_eq!(answer(&format!("\u{feff}\r\n{}\r\n\r\n", clean.replace('\n', "\r\n"))), answer(&clean));
}

#[test]
fn a_reply_that_was_cut_off_runs_nothing() {
    let file = reply("messages_tool_truncated.json");
    let output = Office::new().run(&["answer", "--provider", "anthropic", "--user", "user-a", &file], "");
    assert!(String::from_utf8_lossy(&output.stderr).contains("truncated"));
    assert_eq!(succeeded(output).trim(), "[]");
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let (office, foreign) = (Office::new(), fs::read(reply("messages_tool_auto.json")).unwrap());
    let answer = |file, input: &[u8]| {
        failed(office.run(&["answer", "--provider", "openai-chat", "--user", "u", file], input))
    };
    assert!(answer("missing.json", b"").contains("missing.json"));
    for (input, cause) in [
        (&b""[..], "empty"),
        (b"{\"choices\": [", "line 1"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (&foreign, "anthropic"),
    ] {
        let message = answer("-", input);
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(fs::read_dir(office.path()).unwrap().count(), 0);
}
