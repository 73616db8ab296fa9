//! Calls that stay open, and hosts that are sent to the inbox.

use std::time::Duration;

use contract_runtime::ProposalState;
use serde_json::{Value, json};

use crate::{
    client::{Client, SESSIONS, STATELESS, code, soon, text},
    forms::{answer_to, yes},
    rig::{EVERY_WAY, Rig, Way, manager, payment},
    rules::{cents, rig_with_rules},
};

const BOTH_ERAS: [Way; 4] =
    [Way::Pipe(SESSIONS), Way::Pipe(STATELESS), Way::Http(SESSIONS), Way::Http(STATELESS)];

fn patient(rig: Rig) -> Rig {
    rig.with(|server| server.with_wait(Duration::from_secs(50)))
}

fn with_inbox(rig: Rig) -> Rig {
    rig.with(|server| server.with_approval_url(|proposal| format!("https://shop.example/{}", proposal.id())))
}

/// Starts a call, and returns once the server says that it waits.
async fn start_waiting(client: &mut Client, mut params: Value) {
    params["_meta"] = json!({"progressToken": "p"});
    let report = client.request("tools/call", params).await;
    assert!(report["params"]["message"].as_str().unwrap().starts_with("Waiting"), "{report}");
}

/// The result, and the notifications before it.
async fn finish(client: &mut Client) -> (Value, Vec<Value>) {
    let mut notifications = Vec::new();
    loop {
        let mut message = client.receive().await;
        if message.get("method").is_none() {
            return (message["result"].take(), notifications);
        }
        notifications.push(message);
    }
}

fn pay() -> Value {
    json!({"name": "pay", "arguments": payment(5)})
}

#[tokio::test]
async fn an_open_call_ends_with_the_decision() {
    for way in EVERY_WAY {
        for approves in [true, false] {
            let rig = patient(Rig::new());
            let mut client = rig.connect(way, "ada").await;
            start_waiting(&mut client, pay()).await;
            let proposal = rig.only_proposal().await;
            if approves {
                rig.approve().await;
            } else {
                rig.approver.deny(proposal.id(), proposal.digest(), &manager(), "").await.unwrap();
            }
            assert_eq!(code(&finish(&mut client).await.0), if approves { "ok" } else { "approval_denied" });
            assert_eq!(rig.bank.payments().len(), usize::from(approves));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_open_call_reports_progress_until_its_limit_and_can_be_made_again() {
    let rig = patient(Rig::new());
    let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
    start_waiting(&mut client, pay()).await;
    let (result, reports) = finish(&mut client).await;
    assert_eq!(code(&result), "approval_required");
    assert!((24..=25).contains(&reports.len()), "{}", reports.len());

    rig.approve().await;
    assert_eq!(code(&client.call("pay", payment(5)).await), "ok");
}

#[tokio::test(start_paused = true)]
async fn a_call_that_was_cancelled_or_left_runs_nothing_when_the_approval_comes() {
    for cancels in [true, false] {
        let rig = Rig::new().with(|server| server.with_wait(Duration::MAX));
        let (mut client, serving) = rig.pipe(STATELESS, "ada");
        start_waiting(&mut client, pay()).await;
        if cancels {
            client.cancel().await;
        }
        client.end_input();
        soon(serving).await.unwrap().unwrap();
        rig.approve().await;
        tokio::time::sleep(Duration::from_secs(5)).await;
        assert_eq!(rig.only_proposal().await.state(), ProposalState::Approved);
    }
}

#[tokio::test]
async fn an_open_call_follows_an_amendment() {
    let (rig, toolbox) = rig_with_rules();
    let rig = patient(rig);
    let mut client = rig.connect(Way::Pipe(SESSIONS), "ada").await;
    start_waiting(&mut client, json!({"name": "tip", "arguments": cents(900)})).await;
    let old = rig.only_proposal().await;
    let new = toolbox
        .amend(&rig.user("ada"), old.id(), old.digest(), &manager(), r#"{"cents":300}"#)
        .await
        .unwrap();
    tokio::time::sleep(Duration::from_millis(20)).await;
    rig.approver.approve(new.id(), new.digest(), &manager()).await.unwrap();
    assert_eq!((code(&finish(&mut client).await.0), rig.bank.payments()), ("ok", vec![300]));
}

/// Calls, checks the question, and sends `answer` to it.
async fn answer_url(rig: &Rig, way: Way, answer: Value) -> Client {
    let mut client = rig.reach(way, "ada").await;
    client.open(json!({"elicitation": {"url": {}}})).await;
    let message = client.request("tools/call", pay()).await;
    let is_stateless = client.revision == STATELESS;
    let question = if is_stateless { &message["result"]["inputRequests"]["approval"] } else { &message };
    let url = format!("https://shop.example/{}", rig.only_proposal().await.id());
    assert_eq!((&question["params"]["mode"], &question["params"]["url"]), (&json!("url"), &json!(url)));

    let mut params = pay();
    params["requestState"] = message["result"]["requestState"].clone();
    params["inputResponses"] = json!({"approval": answer});
    let reply = if is_stateless {
        client.message("tools/call", params)
    } else {
        json!({"jsonrpc": "2.0", "id": message["id"], "result": answer})
    };
    client.send(reply).await;
    client
}

#[tokio::test]
async fn a_host_that_opens_urls_is_sent_to_the_inbox_and_gets_the_result() {
    for way in BOTH_ERAS {
        let rig = with_inbox(patient(Rig::new()));
        let mut client = answer_url(&rig, way, json!({"action": "accept"})).await;
        rig.approve().await;
        assert_eq!((code(&finish(&mut client).await.0), rig.bank.payments()), ("ok", vec![5]));
    }
}

#[tokio::test]
async fn no_answer_about_a_url_decides_anything() {
    for way in BOTH_ERAS {
        let eager = with_inbox(Rig::new().with_forms());
        for (rig, answer) in [(eager, yes()), (with_inbox(patient(Rig::new())), json!({"action": "decline"}))]
        {
            let result = answer_url(&rig, way, answer).await.result().await;
            assert!(text(&result).contains("It can be approved at https://shop.example/"), "{result}");
            assert_eq!(rig.only_proposal().await.state(), ProposalState::Pending);
        }
    }
}

#[tokio::test]
async fn nobody_waits_on_or_runs_another_callers_proposal() {
    let rig = with_inbox(Rig::new());
    let waiting = rig.connect(Way::Pipe(STATELESS), "ada").await.call("pay", payment(5)).await;
    assert_eq!(code(&waiting), "approval_required");
    let state = json!(format!("inbox:{}", rig.approve().await.proposal_id()));
    let rig = patient(rig);
    let mut eve = rig.connect(Way::Pipe(STATELESS), "eve").await;
    assert_eq!(code(&answer_to(&mut eve, "pay", payment(5), &state, yes()).await), "approval_invalid");
    assert!(rig.bank.payments().is_empty());
}
