use std::{
    io::Write,
    process::{Command, Stdio},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use contract_runtime::{
    Approvals, Approved, Call, Controls, Principal, Toolbox,
    approval::{Listener, Notice},
    http::Webhook,
    tool,
};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Map, Value, json};
use sha2::Sha256;
use tokio::{sync::mpsc, time};

use crate::server::{Script, Seen, Server, Then};

/// The bytes 0 to 31.
const SECRET: &str = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
const NEXT_SECRET: &str = "whsec_bmV4dCBzZWNyZXQgb2YgMjQgYnl0ZXMh";

/// Send a letter.
#[tool(write, preview = subject.clone())]
async fn send(_: &Approved, subject: String, text: String) -> usize {
    subject.len() + text.len()
}

fn letter(subject: &str) -> Call {
    Call::new("1", "send", json!({"subject": subject, "text": "in confidence"}).to_string())
}

fn toolbox(approvals: &Approvals) -> Toolbox {
    Toolbox::builder().approvals(approvals.clone()).tool::<send>().build().unwrap()
}

async fn notice_of(subject: &str, controls: Controls) -> Notice {
    let ((approvals, _), (sender, mut notices)) = (Approvals::in_memory(), mpsc::unbounded_channel());
    let listener = move |notice| std::future::ready(sender.send(notice).map_err(Into::into));
    approvals.listen("test", listener).await.unwrap();
    let _held = toolbox(&approvals).dispatch_with(&(), &letter(subject), controls).await;
    notices.recv().await.unwrap()
}

async fn notice() -> Notice {
    notice_of("Hello", Controls::new()).await
}

async fn requests(server: &Server, count: usize) -> Vec<Seen> {
    let arrival = async {
        while server.seen().len() < count {
            time::sleep(Duration::from_millis(5)).await;
        }
    };
    time::timeout(Duration::from_secs(30), arrival).await.expect("the requests arrive");
    server.seen()
}

/// What is sent about a write that is proposed, approved and run, under both secrets.
async fn life_of_a_write() -> Vec<Seen> {
    let (server, (approvals, approver)) =
        (Server::start([Script::json(204, "")]).await, Approvals::in_memory());
    let webhook = Webhook::new(format!("{}/hooks?a=1", server.url), SECRET).unwrap();
    approvals.listen("hook", webhook.with_extra_secret(NEXT_SECRET).unwrap()).await.unwrap();

    let toolbox = toolbox(&approvals);
    let held = toolbox.dispatch(&(), &letter("Grüße, \"Zoë\" 🎉")).await;
    let proposal = held.proposal().unwrap();
    approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();
    assert!(toolbox.resume(&(), proposal.id()).await.is_ok());
    requests(&server, 4).await
}

const LIFE: [&str; 4] = ["proposal.pending", "proposal.approved", "proposal.running", "proposal.succeeded"];

fn header<'a>(request: &'a Seen, name: &str) -> &'a str {
    request.headers[name].to_str().unwrap()
}

fn signature(secret: &str, content: &str) -> String {
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
    let mac = Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update(content);
    format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
}

fn signed_content(request: &Seen) -> String {
    format!("{}.{}.{}", header(request, "webhook-id"), header(request, "webhook-timestamp"), request.text)
}

#[tokio::test]
async fn each_change_is_sent_in_order_and_signed_with_each_secret() {
    let known = signature(SECRET, r#"msg_1.1767225600.{"type":"proposal.created"}"#);
    assert_eq!(known, "v1,0gBKxHy9T9WPvJPm7jR8tOwF63uTOF2aJoasiZZv3/4=");

    let sent = life_of_a_write().await;
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    for (request, kind) in sent.iter().zip(LIFE) {
        let (body, content) = (&request.body, signed_content(request));
        let both = format!("{} {}", signature(SECRET, &content), signature(NEXT_SECRET, &content));
        assert_eq!(header(request, "webhook-signature"), both);
        assert_eq!(
            (request.uri.as_str(), header(request, "content-type")),
            ("/hooks?a=1", "application/json")
        );
        assert!(now.abs_diff(header(request, "webhook-timestamp").parse().unwrap()) < 300);
        assert!(!header(request, "webhook-id").contains('.'));

        assert_eq!(body["type"], kind);
        assert_eq!(body["timestamp"], body["data"]["at"]);
        assert_eq!(body["data"]["id"], header(request, "webhook-id"));
        assert_eq!(body["data"]["summary"], "Grüße, \"Zoë\" 🎉");
        assert!(!request.text.contains("in confidence") && !request.text.contains("truncated"));
    }
}

#[tokio::test]
#[ignore = "needs Python with standardwebhooks: tests/interop/run sdks"]
async fn the_reference_library_verifies_what_is_sent() {
    let sent = life_of_a_write().await;
    let verdicts = |secret: &str, suffix: &str| {
        let as_json = |request: &Seen| {
            let headers =
                request.headers.keys().map(|name| (name.to_string(), header(request, name.as_str()).into()));
            json!({"headers": headers.collect::<Map<_, _>>(), "body": request.text.clone() + suffix})
        };
        let mut python = Command::new("python")
            .args(["-B", concat!(env!("CARGO_MANIFEST_DIR"), "/../interop/sdks/webhooks.py"), secret])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        write!(python.stdin.take().unwrap(), "{}", sent.iter().map(as_json).collect::<Value>()).unwrap();
        let printed = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
        printed.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(verdicts(SECRET, ""), LIFE);
    assert_eq!(verdicts(NEXT_SECRET, ""), LIFE);
    assert_eq!(verdicts(SECRET, " "), ["refused"; 4]);
    assert_eq!(verdicts(&SECRET.replace("AAEC", "BBEC"), ""), ["refused"; 4]);
}

#[tokio::test]
async fn a_retry_keeps_its_id_and_waits_as_long_as_it_was_told() {
    let server =
        Server::start([Script::json(503, "").header("retry-after", "2"), Script::json(200, "")]).await;
    let (approvals, _) = Approvals::in_memory();
    approvals.listen("hook", Webhook::new(&server.url, SECRET).unwrap()).await.unwrap();
    let _held = toolbox(&approvals).dispatch(&(), &letter("Hello")).await;

    let [first, second] = &requests(&server, 2).await[..] else { panic!("expected two requests") };
    assert_eq!((header(first, "webhook-id"), &first.text), (header(second, "webhook-id"), &second.text));
    assert_ne!(header(first, "webhook-timestamp"), header(second, "webhook-timestamp"));
    assert_eq!(header(second, "webhook-signature"), signature(SECRET, &signed_content(second)));
    assert!(second.at - first.at >= Duration::from_secs(2));
}

#[tokio::test]
async fn only_some_failures_keep_the_next_notice_from_being_sent() {
    let answer = |status| Script::json(status, "");
    let until =
        |date| answer(503).header("date", "Tue, 01 Jan 2002 10:00:00 GMT").header("retry-after", date);
    let answers = [
        (answer(400), true),
        (answer(500), true),
        (Script::json(500, "endless").then(Then::Repeat), true),
        (answer(500).header("retry-after", "soon"), true),
        (answer(429).header("retry-after", "0"), true),
        (until("Tue, 01 Jan 2002 09:00:00 GMT"), true),
        (until("Tue, 01 Jan 2002 11:00:00 GMT"), false),
        (answer(503).header("retry-after", &u64::MAX.to_string()), false),
        (answer(410), false),
        (answer(429), false),
        (answer(502), false),
        (answer(504), false),
    ];
    let notice = notice().await;
    for (row, (script, goes_on)) in answers.into_iter().enumerate() {
        let server = Server::start([script, Script::json(200, "unfinished").then(Then::Stall)]).await;
        let webhook = Webhook::new(&server.url, SECRET).unwrap();
        assert!(webhook.clone().hear(notice.clone()).await.is_err(), "row {row}");
        assert_eq!(webhook.hear(notice.clone()).await.is_ok(), goes_on, "row {row}");
        assert_eq!(server.seen().len(), 1 + usize::from(goes_on), "row {row}");
    }
}

#[tokio::test]
async fn no_redirect_is_followed() {
    let notice = notice().await;
    for status in [301, 302, 303, 307, 308] {
        let server =
            Server::start([Script::json(status, "").header("location", "/moved"), Script::json(200, "")])
                .await;
        let error = Webhook::new(&server.url, SECRET).unwrap().hear(notice.clone()).await.unwrap_err();
        assert!(error.to_string().contains("no redirect is followed"), "{error}");
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn a_failure_names_its_cause_and_no_secret() {
    let server =
        Server::start([Script::json(401, SECRET), Script::json(200, "").then(Then::NeverBegin)]).await;
    let webhook = Webhook::new(format!("{}/in-the-path?token=in-the-query", server.url), SECRET).unwrap();
    assert_eq!(format!("{webhook:?}"), format!("Webhook {{ origin: {:?}, .. }}", server.url));

    let refused = webhook.hear(notice().await).await.unwrap_err();
    assert_eq!(refused.to_string(), format!("the webhook at {} answered 401 Unauthorized", server.url));
    let silent = webhook.with_timeout(Duration::from_millis(50)).hear(notice().await).await.unwrap_err();
    assert_eq!(silent.to_string(), format!("the webhook at {} gave no answer within 50ms", server.url));
}

#[tokio::test]
async fn a_body_stays_under_20_kb() {
    let server = Server::start([Script::json(200, "")]).await;
    let webhook = Webhook::new(&server.url, SECRET).unwrap();
    for (subject, reference, keeps_references) in [
        ("é".repeat(30_000), "7".into(), true),
        ("\"\u{202e}".repeat(9_000), "7".repeat(4_000), true),
        ("Hello".into(), "\u{1}".repeat(4_000), false),
    ] {
        let notice = notice_of(&subject, Controls::new().reference("chat", reference)).await;
        webhook.hear(notice.clone()).await.unwrap();

        let request = server.seen().pop().unwrap();
        let data = &request.body["data"];
        assert!(request.text.len() < 20_000);
        assert_eq!((&data["id"], &data["truncated"]), (&json!(notice.id()), &json!(true)));
        assert_eq!(data["references"].is_object(), keeps_references);
        assert!(
            notice.summary().unwrap().starts_with(data["summary"].as_str().unwrap().trim_end_matches('…'))
        );
    }
}

#[test]
fn bad_settings_are_refused_without_being_quoted() {
    let of_bytes = |count| format!("whsec_{}", BASE64_STANDARD.encode(vec![7; count]));
    let url = "http://127.0.0.1/hooks";
    for secret in
        [String::new(), "hunter2!".into(), of_bytes(23), of_bytes(65), SECRET.replace("whsec", "whsk")]
    {
        let error = Webhook::new(url, secret).unwrap_err();
        assert_eq!(error.to_string(), "a webhook's secret is `whsec_` and the base64 of 24 to 64 bytes");
    }
    for secret in [of_bytes(24), of_bytes(64), format!("\u{feff}{SECRET}\r\n"), SECRET.replace("whsec_", "")]
    {
        assert!(Webhook::new(url, secret).is_ok());
    }
    for url in ["", "127.0.0.1/hunter2", "ftp://127.0.0.1/hunter2"] {
        let error = Webhook::new(url, SECRET).unwrap_err().to_string();
        assert!(error.starts_with("the webhook's URL") && !error.contains("hunter2"), "{error}");
    }
}
