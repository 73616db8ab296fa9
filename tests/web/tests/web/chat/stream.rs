//! What a post may hold, and what its stream shows.

use serde_json::json;

use super::desk::{Desk, chunks, kinds, only, text, user};
use crate::rig::{request, send};

const IBAN: &str = "DE02120300000000202051";

#[tokio::test]
async fn a_run_streams_reasoning_calls_progress_and_text_and_all_of_it_stays_text() {
    let nasty = "\n\ndata: [DONE]\n\n<script>\u{202e}\u{1b}";
    let answer =
        Desk::new().post("ada", "", user(&json!([["read_ticket", {"text": nasty}]]).to_string())).await;
    let said = chunks(answer.lacks("<script").lacks("\u{202e}").lacks("\u{1b}"));
    assert_eq!(
        kinds(&said),
        "start start-step reasoning-start reasoning-delta reasoning-end tool-input-start tool-input-delta \
         tool-input-available data-progress tool-output-available finish-step start-step reasoning-start \
         reasoning-delta reasoning-end text-start text-delta text-end finish-step finish"
    );
    assert_eq!(only(&said, "tool-output-available")["output"], nasty);
    assert_eq!(only(&said, "data-progress")["data"]["message"], "Opening the ticket");
}

#[tokio::test]
async fn a_failure_keeps_its_cause_to_the_log_and_a_retry_is_not_said_twice() {
    let desk = Desk::new();
    for _ in 0..2 {
        let said = chunks(desk.post("ada", "", user("fail")).await.lacks("hunter2"));
        assert!(kinds(&said).ends_with("finish-step error finish"));
    }
    assert_eq!(text(&desk.say("Hello").await), "2: Hello");
}

#[tokio::test]
async fn a_file_is_taken_only_from_the_post_itself_and_makes_the_chat_untrusted() {
    let desk = Desk::new();
    let with_file = |url| json!({"id": "m", "role": "user", "parts": [{"type": "text", "text": "See"}, {"type": "file", "url": url}]});
    for url in ["https://files.example/a.png", "data:text/html;base64,AAAA", "data:image/png;base64,!"] {
        assert_eq!(desk.post("ada", "", with_file(url)).await.says("data URL").status, 400);
    }
    assert_eq!(
        text(&chunks(&desk.post("ada", "", with_file("data:image/png;base64,AAAA")).await)),
        "1: See and a file"
    );
    desk.ask_refund(500).await;
}

#[tokio::test]
async fn bad_requests_are_refused_in_plain_words() {
    let chat = Desk::new().chat.with_max_body_bytes(1000);
    let post = |name| request("POST", "/", name).header("content-type", "application/json");
    let body = |id: &str, message| json!({"id": id, "messages": [message]}).to_string();
    for (head, body, status) in [
        (post(""), body("a", user("Hi")), 401),
        (post("ada").header("origin", "https://other.example"), body("a", user("Hi")), 403),
        (request("POST", "/", "ada").header("content-type", "text/plain"), body("a", user("Hi")), 400),
        (post("ada"), body("a", user(&"x".repeat(1000))), 413),
        (post("ada"), body("a b", user("Hi")), 400),
        (post("ada"), body("a", user(" ")), 400),
        (post("ada"), body("a", json!({"id": "m", "role": "system", "parts": []})), 400),
        (post("ada"), r#"{"id": "a", "messages": []}"#.into(), 400),
        (post("ada"), "[".repeat(900), 400),
        (request("GET", "/a/stream", "ada"), String::new(), 204),
    ] {
        assert_eq!(send(&chat, head, body.clone()).await.status, status, "{body}");
    }
}

#[tokio::test]
async fn only_someone_who_can_decide_is_shown_a_whole_preview() {
    let call = json!([["set_account", {"holder": "Ada", "iban": IBAN}]]).to_string();
    for decider in ["", "rival"] {
        let answer = Desk::new().post("ada", decider, user(&call)).await;
        assert_eq!(only(&chunks(answer.lacks(IBAN)), "tool-input-available")["input"]["holder"], "Ada");
    }
    let said = chunks(&Desk::new().post("ada", "maria", user(&call)).await);
    let asked = only(&said, "tool-approval-request");
    let preview = &asked["approvalDescriptor"]["preview"];
    assert_eq!([&asked["reason"], &preview["summary"]], [&format!("Pay Ada on {IBAN}"); 2]);
    assert_eq!([&preview["target"], &preview["fields"][1]["value"]], [IBAN, &format!("{IBAN:?}")]);
}

#[tokio::test]
async fn a_secret_is_masked_where_progress_or_a_result_repeats_it() {
    let desk = Desk::new();
    let said = desk.say(&json!([["set_account", {"holder": "Ada", "iban": IBAN}]]).to_string()).await;
    let asked = only(&said, "tool-approval-request");
    let (ran, told_again) =
        (desk.answer("maria", asked, true).await, desk.answer("maria", asked, true).await);
    assert_eq!(only(&ran, "data-progress")["data"]["message"], "Checking [secret]");
    for said in [ran, told_again] {
        assert_eq!(only(&said, "tool-output-available")["output"], "Ada is paid on [secret]");
    }
}
