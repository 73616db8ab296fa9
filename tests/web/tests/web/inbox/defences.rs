//! Requests that must change nothing, and text that must stay text.

use std::{convert::Infallible, task::Poll};

use axum::body::{Body, Bytes};
use contract_runtime::{Approvals, Controls, Principal, ProposalState, inbox::Inbox};
use futures_util::stream;
use serde_json::json;

use super::office::{Office, bare_inbox, filled, path};
use crate::rig::{person, request, send};

#[tokio::test]
async fn only_its_own_hosts_and_origins_are_taken() {
    let office =
        Office::with(Approvals::builder(), |inbox| inbox.with_allowed_origin("https://Shop.example:443/"));
    for (host, origin, status) in [
        ("localhost:3000", "http://localhost:3000", 200),
        ("[::1]:3000", "", 200),
        ("shop.example", "https://shop.example", 200),
        ("127.0.0.1:8080", "https://shop.example", 200),
        ("localhost:3000", "http://localhost:3001", 403),
        ("shop.example", "http://shop.example", 403),
        ("shop.example", "https://shop.example.other.example", 403),
        ("shop.example", "null", 403),
        ("other.example", "", 403),
        ("other.example", "http://other.example", 403),
        ("", "", 403),
    ] {
        let mut head = request("GET", "/inbox/", "maria");
        head.headers_mut().unwrap().insert("host", host.parse().unwrap());
        let answer =
            send(&office.inbox, if origin.is_empty() { head } else { head.header("origin", origin) }, "")
                .await;
        assert_eq!(answer.status, status, "{host} {origin}");
        assert!(answer.header("content-security-policy").contains("default-src 'none'"));
        assert_eq!([answer.header("x-frame-options"), answer.header("cache-control")], ["DENY", "no-store"]);
    }
}

#[tokio::test]
async fn a_form_needs_this_persons_token_and_the_digest_that_was_shown() {
    let mut office = Office::new();
    let (refund, other) = (office.refund("order-1", 5000).await, office.refund("order-2", 5000).await);
    let approve = [("action", "approve")];
    let good = filled(&office.page("maria", &refund).await, &approve);
    let as_json = json!({"action": "approve", "digest": refund.digest()}).to_string();
    for (name, body, status) in [
        ("omar", good.clone(), 403),
        ("", good.clone(), 403),
        ("maria", good.replacen("form_token=1", "form_token=2", 1), 403),
        ("maria", as_json, 403),
        ("maria", filled(&office.page("maria", &other).await, &approve), 409),
        ("maria", good.replace("digest=", "other="), 400),
        ("maria", good.replace("=approve", "=bless"), 400),
    ] {
        let head = request("POST", &path(&refund), name).header("content-type", "text/plain");
        assert_eq!(send(&office.inbox, head, body.clone()).await.status, status, "{name} {body}");
    }
    assert_eq!(office.browse("maria", &format!("{}?{good}", path(&refund)), None).await.status, 200);
    assert_eq!(office.state(&refund).await, ProposalState::Pending);

    // Another replica takes the form.
    office.inbox = bare_inbox(office.approver.clone());
    office.browse("maria", &path(&refund), Some(&good)).await;
    assert_eq!(office.state(&refund).await, ProposalState::Approved);
}

#[tokio::test]
async fn the_signed_out_and_other_tenants_get_nothing() {
    let office = Office::new();
    let refund = office.refund("order-1", 5000).await;
    assert!(
        office.page("", &refund).await.header("location").starts_with("/login?next=%2Finbox%2Fproposals")
    );
    for answer in [
        office.get("", "/inbox/").await,
        office.get("", "/inbox/grants").await,
        office.act("", &refund, "approve").await,
    ] {
        assert_eq!((answer.status, &answer.json()["error"]), (401, &json!("signed_out")));
    }
    for (method, address, status) in
        [("GET", "/?tab=all".into(), 200), ("GET", path(&refund), 404), ("POST", path(&refund), 404)]
    {
        let head = request(method, &address, "").extension(Principal::new("maria").in_tenant("globex"));
        let body = json!({"action": "approve", "digest": refund.digest()}).to_string();
        assert_eq!(
            send(&office.inbox, head.header("content-type", "application/json"), body)
                .await
                .lacks("order-1")
                .status,
            status
        );
    }
}

#[tokio::test]
async fn a_sign_out_form_carries_a_token_that_the_application_can_check() {
    let office = Office::with(Approvals::builder(), |inbox| Ok(inbox.with_sign_out("/sign-out")));
    let form = filled(office.list("").await.says(r#"action="/sign-out""#), &[]);
    let token = form.strip_prefix("form_token=").unwrap();
    assert!(office.inbox.accepts_form_token(&person("maria"), token));
    assert!(!office.inbox.accepts_form_token(&Principal::new("maria"), token));
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_without_reading_the_rest() {
    let office = Office::new();
    let refund = office.refund("order-1", 5000).await;
    for media_type in ["application/json", "application/x-www-form-urlencoded"] {
        let endless =
            stream::poll_fn(|_| Poll::Ready(Some(Ok::<_, Infallible>(Bytes::from_static(&[b' '; 4096])))));
        for body in [Body::from_stream(endless), Body::from(vec![b' '; 256 * 1024 + 1])] {
            let head = request("POST", &path(&refund), "maria").header("content-type", media_type);
            assert_eq!(send(&office.inbox, head, body).await.says("256 KiB").status, 413);
        }
    }
    let long = json!({"action": "deny", "digest": refund.digest(), "note": "x".repeat(4097)});
    assert_eq!(office.post("maria", &path(&refund), long).await.json()["error"], "note_too_long");
    let misspelt = json!({"action": "deny", "digest": refund.digest(), "reason": "lost"});
    assert_eq!(office.post("maria", &path(&refund), misspelt).await.says("reason").status, 400);
}

#[tokio::test]
async fn whatever_anyone_wrote_stays_text_on_every_page_and_in_json() {
    const NASTY: &str = "\"'></textarea><script>\u{202e}\u{1b}[2J";
    let office = Office::with(Approvals::builder(), Inbox::run_on_approval);
    let controls = || Controls::new().untrusted_from(NASTY).reference(NASTY, NASTY);
    let mut proposals = Vec::new();
    for copy in 0..3 {
        let arguments = json!({"to": NASTY, "text": NASTY, "copies": [copy]});
        proposals.push(
            office.call(NASTY, "send_message", arguments, controls()).await.proposal().unwrap().clone(),
        );
    }
    let grant = [("action", "grant"), ("uses", "1"), ("minutes", "1"), ("note", NASTY)];
    let mut answers = vec![
        office.press(NASTY, &proposals[0], &grant).await,
        office.press(NASTY, &proposals[1], &[("action", "deny"), ("note", NASTY)]).await,
    ];
    let mut addresses =
        vec!["/inbox/?tab=all".into(), "/inbox/grants".into(), format!("{}/amend", path(&proposals[2]))];
    addresses.extend(proposals.iter().map(path));
    for address in &addresses {
        answers.extend([office.browse(NASTY, address, None).await, office.get(NASTY, address).await]);
    }
    for answer in &answers {
        answer.says("script").lacks("<script").lacks("\u{202e}").lacks("\u{1b}");
    }
    assert_eq!(answers.last().unwrap().json()["proposal"]["target"], NASTY);

    office.list("q=%22%3E%3Cscript%3E&tool=%22%3E%3Cscript%3E").await.says("script").lacks("<script");
    let retyped = [("action", "grant"), ("uses", NASTY), ("note", NASTY)];
    office.press("maria", &proposals[2], &retyped).await.says("whole number").lacks("<script");
}

#[tokio::test]
async fn a_secret_shows_only_on_its_own_page_and_survives_an_amendment() {
    const IBAN: &str = "DE02120300000000202051";
    let office = Office::new();
    let first = office.ask("ada", "set_account", json!({"holder": "Ada", "iban": IBAN})).await;
    office.ask("bo", "set_account", json!({"holder": "Bo", "iban": IBAN})).await;
    office.list("").await.says("Pay Ada").lacks(IBAN);
    office.get("maria", "/inbox/").await.says("Pay Ada").lacks(IBAN);
    office.list("q=DE0212").await.lacks("Pay Ada");
    let page = office.page("maria", &first).await;
    page.lacks(&format!("={IBAN}")).says(&format!("<dd><bdi>{IBAN}</bdi>"));
    page.says(&format!("<h1><bdi>Pay Ada on {IBAN}")).says(&format!("not only <bdi>{IBAN}"));
    let revealed = office.get("maria", &path(&first)).await.json()["revealed"].take();
    assert_eq!([&revealed["target"], &revealed["fields"][1]["value"]], [IBAN, &format!("{IBAN:?}")]);

    let address = format!("{}/amend", path(&first));
    let page = office.browse("maria", &address, None).await;
    let form = filled(page.lacks("argument.1"), &[("action", "amend"), ("argument.0", "Ada L.")]);
    office.browse("maria", &address, Some(&form)).await.says("Pay Ada L.").says(IBAN);
}

#[tokio::test]
async fn a_decision_with_a_member_of_another_action_is_refused() {
    let office = Office::running();
    let refund = office.refund("order-1", 5000).await;
    let arguments = json!({"order_id": "order-1", "cents": 1});
    for (mut body, named) in [
        (json!({"action": "approve", "arguments": arguments}), "`arguments`"),
        (json!({"action": "grant", "uses": 1, "minutes": 1, "arguments": arguments}), "`arguments`"),
        (json!({"action": "approve", "uses": 1}), "`uses`"),
        (json!({"action": "deny", "minutes": 1}), "`minutes`"),
        (json!({"action": "approve", "any_target": false}), "`any_target`"),
        (json!({"action": "approve", "despite_untrusted": true}), "`despite_untrusted`"),
        (json!({"action": "amend", "arguments": arguments, "note": "Less"}), "`note`"),
        (json!({"action": "amend"}), "`arguments`"),
    ] {
        body["digest"] = json!(refund.digest());
        assert_eq!(office.post("maria", &path(&refund), body).await.says(named).status, 400);
    }
    let form = [("action", "approve"), ("argument.0", "1")];
    office.press("maria", &refund, &form).await.says("Only an amendment takes arguments");
    assert_eq!(office.state(&refund).await, ProposalState::Pending);
}

#[test]
fn a_setting_that_cannot_work_is_an_error() {
    let inbox = bare_inbox(Approvals::in_memory().1);
    for origin in [
        "",
        "shop.example",
        "https://",
        "ftp://shop.example",
        "https://shop.example/approvals",
        "https://shop.example?a",
        "https://*.example",
        "https://me@shop.example",
        "https://shop.example:",
        "https://shop.example:99999",
        "https://shop.example ",
        "https://b\u{fc}cher.example",
    ] {
        let error = inbox.clone().with_allowed_origin(origin).unwrap_err();
        assert!(error.to_string().contains("is not an origin"), "{origin}");
    }
    assert!(inbox.clone().with_allowed_origin("http://[2001:db8::1]:8080").is_ok());
    assert!(inbox.run_on_approval().unwrap_err().to_string().contains("with_toolbox"));
}

#[tokio::test]
async fn its_path_may_be_named_like_one_of_its_own_pages() {
    let approver = Approvals::in_memory().1;
    for (base, address, member) in [
        ("/grants", "/grants/", "proposals"),
        ("/grants", "/grants/grants", "grants"),
        ("/grants", "/grants", "grants"),
        ("/inbox", "/inbox", "proposals"),
        ("/inbox", "/inboxgrants", "error"),
    ] {
        let inbox = Inbox::new(base, approver.clone(), async |request| request.extensions.get().cloned());
        let answer =
            send(&inbox, request("GET", address, "maria").header("accept", "application/json"), "").await;
        assert!(answer.json().get(member).is_some(), "{address} under {base}: {}", answer.text);
    }
}
