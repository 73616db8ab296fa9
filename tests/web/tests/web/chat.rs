//! The chat's stream, chunk by chunk. The real client judges it in `tests/interop/ai-sdk`.

use std::{fs, future::ready, time::Duration};

use axum::{body::Body, http::request::Parts};
use contract_runtime::{
    Approvals, Approver, Principal, ProposalState,
    agent::Agent,
    ai_sdk::Chat,
    approval::{FourEyes, Query},
};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower_service::Service;
use web_tests::{
    folder::Folder,
    puppet::Puppet,
    shop::{self, Session},
};

use crate::rig::{Answer, person, request, send};

struct Desk {
    chat: Chat<Session>,
    approver: Approver,
    world: TempDir,
}

impl Desk {
    /// Ada asks, and whoever the header `decider` names decides.
    fn new() -> Self {
        let (world, (approvals, approver)) =
            (TempDir::new().unwrap(), Approvals::builder().policy(FourEyes).in_memory());
        let agent = Agent::builder(Puppet).tools(shop::toolbox(approvals).unwrap()).build().unwrap();
        let folder = world.path().to_owned();
        let session = move |request: Parts| {
            ready(
                request
                    .extensions
                    .get::<Principal>()
                    .map(|customer| Session { customer: customer.clone(), world: folder.clone() }),
            )
        };
        let decider = async |request: Parts| Some(person(request.headers.get("decider")?.to_str().ok()?));
        Self { chat: Chat::new(agent, session).with_approver(approver.clone(), decider), approver, world }
    }

    fn stored(mut self) -> Self {
        self.chat = self.chat.with_store(Folder(self.world.path().into()));
        self
    }

    fn paid(&self) -> Vec<String> {
        Session { customer: person(""), world: self.world.path().into() }.paid()
    }

    async fn post(&self, name: &str, decider: &str, message: Value) -> Answer {
        let head = request("POST", "/", name).header("content-type", "application/json");
        let head = if decider.is_empty() { head } else { head.header("decider", decider) };
        send(&self.chat, head, json!({"id": "chat-1", "messages": [message]}).to_string()).await
    }

    async fn say(&self, text: &str) -> Vec<Value> {
        chunks(&self.post("ada", "", user(text)).await)
    }

    /// Gives the approval request.
    async fn ask_refund(&self, cents: u32) -> Value {
        let said = self.say(&json!([["refund", {"order_id": "order-1", "cents": cents}]]).to_string()).await;
        only(&said, "tool-approval-request").clone()
    }

    async fn answer(&self, decider: &str, asked: &Value, approved: bool) -> Vec<Value> {
        chunks(&self.post("ada", decider, answer(asked, approved)).await)
    }

    /// Posts, and gives the stream unread.
    async fn begin(&self, message: Value) -> Body {
        let head =
            request("POST", "/", "ada").header("content-type", "application/json").header("decider", "maria");
        let body = Body::from(json!({"id": "chat-1", "messages": [message]}).to_string());
        Body::new(self.chat.clone().call(head.body(body).unwrap()).await.unwrap().into_body())
    }
}

fn user(text: &str) -> Value {
    json!({"id": text, "role": "user", "parts": [{"type": "text", "text": text}]})
}

fn answer(asked: &Value, approved: bool) -> Value {
    let approval = json!({"id": asked["approvalId"], "descriptor": asked["approvalDescriptor"], "approved": approved, "reason": "Because"});
    let part = json!({"type": "tool-refund", "toolCallId": asked["toolCallId"], "state": "approval-responded", "approval": approval});
    json!({"id": "m", "role": "assistant", "parts": [part]})
}

fn chunks(answer: &Answer) -> Vec<Value> {
    assert_eq!(answer.header("x-vercel-ai-ui-message-stream"), "v1", "{}", answer.text);
    let events = answer.text.strip_suffix("data: [DONE]\n\n").unwrap().split_terminator("\n\n");
    events.map(|event| serde_json::from_str(event.strip_prefix("data: ").unwrap()).unwrap()).collect()
}

fn kinds(chunks: &[Value]) -> String {
    let mut kinds: Vec<_> = chunks.iter().map(|chunk| chunk["type"].as_str().unwrap()).collect();
    kinds.dedup();
    kinds.join(" ")
}

#[track_caller]
fn only<'a>(chunks: &'a [Value], kind: &str) -> &'a Value {
    let found: Vec<_> = chunks.iter().filter(|chunk| chunk["type"] == kind).collect();
    assert_eq!(found.len(), 1, "{kind} in {chunks:?}");
    found[0]
}

fn text(chunks: &[Value]) -> String {
    chunks
        .iter()
        .filter(|chunk| chunk["type"] == "text-delta")
        .map(|chunk| chunk["delta"].as_str().unwrap())
        .collect()
}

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
async fn an_answer_passes_the_policies_and_asks_again_until_enough_people_have_agreed() {
    let desk = Desk::new();
    let asked = desk.ask_refund(60_000).await;
    assert_eq!(asked["approvalDescriptor"]["preview"]["summary"], "Refund $600.00 on order-1");
    for (decider, remark) in [("", "someone else"), ("ada", "someone other than"), ("maria", "1 of the 2")] {
        let said = desk.answer(decider, &asked, true).await;
        assert_eq!(kinds(&said), "start tool-approval-request finish");
        assert!(said[1]["approvalDescriptor"]["remark"].as_str().unwrap().contains(remark), "{said:?}");
    }
    assert!(desk.paid().is_empty());

    desk.post("ada", "omar", answer(&asked, true)).await.says(r#""output":{"receipt":18446744073709551615"#);
    assert_eq!(desk.paid(), ["order-1 60000"]);
    let listed = desk.approver.list(Query::all(), &person("maria")).await.unwrap();
    assert_eq!(listed.proposals()[0].references()["chat"], "chat-1");
}

#[tokio::test]
async fn a_no_never_starts_a_write_that_someone_else_has_approved() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    let proposal = desk.approver.list(Query::all(), &person("omar")).await.unwrap().proposals()[0].clone();
    desk.approver.approve(proposal.id(), proposal.digest(), &person("omar")).await.unwrap();

    let said = desk.answer("maria", &asked, false).await;
    only(&said, "tool-output-denied");
    assert!(text(&said).contains("took the approval back: Because") && desk.paid().is_empty());
}

#[tokio::test]
async fn an_answer_counts_only_in_the_chat_that_waits_for_it() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    let said = chunks(&desk.post("bo", "maria", answer(&asked, true)).await);
    assert_eq!(kinds(&said), "start tool-output-error finish");
    assert_eq!(desk.approver.count(ProposalState::Pending, &person("maria")).await.unwrap(), 1);
}

#[tokio::test]
async fn the_user_can_talk_on_while_a_write_waits() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    let said = desk.say("Any news?").await;
    assert!(
        kinds(&said).ends_with("text-end tool-input-available tool-approval-request finish-step finish"),
        "{said:?}"
    );
    let again = only(&said, "tool-approval-request");
    assert_eq!(again["approvalDescriptor"]["proposalId"], asked["approvalId"]);

    assert!(text(&desk.answer("maria", again, true).await).contains("18446744073709551615"));
    assert_eq!(desk.paid(), ["order-1 5000"]);
}

#[tokio::test]
async fn a_write_whose_reader_has_gone_is_recorded_and_told_at_the_next_post() {
    let desk = Desk::new().stored();
    let (asked, slow) = (desk.ask_refund(5000).await, desk.world.path().join("order-1.slow"));
    fs::write(&slow, "").unwrap();
    drop(desk.begin(answer(&asked, true)).await);
    while desk.approver.count(ProposalState::Running, &person("maria")).await.unwrap() == 0 {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    fs::remove_file(slow).unwrap();

    let said = desk.answer("maria", &asked, true).await;
    assert_eq!(only(&said, "tool-output-available")["output"]["cents"], 5000);
    assert!(
        fs::read_to_string(desk.world.path().join("chat-ada-chat-1"))
            .unwrap()
            .contains("18446744073709551615")
    );
    assert_eq!(desk.paid(), ["order-1 5000"]);
}

#[tokio::test(start_paused = true)]
async fn one_post_at_a_time_carries_a_chat_on_and_a_reader_who_leaves_stops_the_model() {
    let desk = Desk::new();
    let mut stream = desk.begin(user("ramble")).await.into_data_stream();
    stream.next().await;
    assert_eq!(desk.post("ada", "", user("Hello")).await.says("still answering").status, 409);
    drop(stream);
    assert_eq!(text(&desk.say("Hello").await), "2: Hello");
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
async fn a_stored_chat_of_version_1_goes_on_and_a_later_version_is_left_alone() {
    let (desk, golden) = (Desk::new().stored(), include_str!("golden/chat-1.json"));
    let file = desk.world.path().join("chat-ada-chat-1");
    let later = format!("4\n{}", golden.replacen(r#""version":1"#, r#""version":9"#, 1));
    fs::write(&file, &later).unwrap();
    assert_eq!(desk.post("ada", "", user("Hello")).await.status, 503);
    assert_eq!(fs::read_to_string(&file).unwrap(), later);

    fs::write(&file, format!("4\n{golden}")).unwrap();
    let id = serde_json::from_str::<Value>(golden).unwrap()["endings"][0][0].take();
    let said = desk.answer("maria", &json!({"approvalId": id, "toolCallId": "c1-0"}), true).await;
    assert_eq!(only(&said, "tool-output-available")["output"]["cents"], 5000);
    assert_eq!(text(&desk.say("Hello").await), "4: Hello");
}

#[tokio::test]
async fn a_secret_is_streamed_only_to_someone_who_can_decide() {
    let iban = "DE02120300000000202051";
    for (decider, times) in [("", 0), ("maria", 1)] {
        let call = json!([["set_account", {"holder": "Ada", "iban": iban}]]);
        let answer = Desk::new().post("ada", decider, user(&call.to_string())).await;
        assert_eq!(only(&chunks(&answer), "tool-input-available")["input"]["holder"], "Ada");
        assert_eq!(answer.text.matches(iban).count(), times, "{}", answer.text);
    }
}
