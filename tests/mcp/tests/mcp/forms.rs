//! The client's form as approval.

use std::time::Duration;

use contract_runtime::{
    Approvals, Principal, ProposalState,
    approval::{FourEyes, ManualClock},
};
use serde_json::{Value, json};

use crate::{
    client::{Client, SESSIONS, STATELESS, code, text},
    rig::{EVERY_WAY, Rig, Way, payment},
};

pub fn yes() -> Value {
    json!({"action": "accept", "content": {"approve": true}})
}

fn no() -> Value {
    json!({"action": "decline"})
}

pub async fn answer_to(
    client: &mut Client,
    tool: &str,
    arguments: Value,
    state: &Value,
    answer: Value,
) -> Value {
    let params = json!({
        "name": tool, "arguments": arguments, "requestState": state, "inputResponses": {"approval": answer},
    });
    client.request("tools/call", params).await["result"].take()
}

/// A form for a payment of 5 cents, in either era.
pub struct Asked {
    params: Value,
    /// The `requestState`, or the id of the server's request.
    handle: Value,
}

impl Asked {
    pub async fn by(client: &mut Client) -> Self {
        client.start("pay", payment(5)).await;
        let message = client.receive().await;
        let (question, handle) = if client.revision == STATELESS {
            assert_eq!(message["result"]["resultType"], "input_required");
            (&message["result"]["inputRequests"]["approval"], &message["result"]["requestState"])
        } else {
            (&message, &message["id"])
        };
        assert_eq!(question["method"], "elicitation/create");
        Self { params: question["params"].clone(), handle: handle.clone() }
    }

    pub fn response(&self, answer: &Value) -> Value {
        json!({"jsonrpc": "2.0", "id": self.handle, "result": answer})
    }

    pub async fn answer(&self, client: &mut Client, answer: Value) -> Value {
        if client.revision == STATELESS {
            return answer_to(client, "pay", payment(5), &self.handle, answer).await;
        }
        client.send(self.response(&answer)).await;
        client.result().await
    }
}

async fn asked(rig: &Rig, way: Way) -> (Client, Asked) {
    let mut client = rig.connect(way, "ada").await;
    let asked = Asked::by(&mut client).await;
    (client, asked)
}

#[tokio::test]
async fn the_form_shows_the_preview_and_a_yes_runs_the_write_as_the_callers_approval() {
    for way in EVERY_WAY {
        let rig = Rig::new().with_forms();
        let (mut client, form) = asked(&rig, way).await;
        assert_eq!(form.params["message"], rig.only_proposal().await.preview().to_string());
        let field = json!({"type": "boolean", "title": "Approve and run this"});
        assert_eq!(form.params["requestedSchema"]["properties"], json!({"approve": field}));
        assert!(rig.bank.payments().is_empty());

        assert_eq!(form.answer(&mut client, yes()).await["structuredContent"], json!({"paid": 5}));
        assert_eq!(rig.bank.payments(), [5]);
        assert_eq!(rig.only_proposal().await.approver(), Some(&Principal::new("ada")));
    }
}

#[tokio::test]
async fn a_decline_or_a_no_is_recorded_as_a_denial() {
    for way in EVERY_WAY {
        for answer in [no(), json!({"action": "accept", "content": {"approve": false}})] {
            let rig = Rig::new().with_forms();
            let (mut client, form) = asked(&rig, way).await;
            assert_eq!(code(&form.answer(&mut client, answer).await), "approval_denied");
            assert_eq!(rig.only_proposal().await.state(), ProposalState::Denied);
            assert_eq!(code(&client.call("pay", payment(5)).await), "approval_denied");
            assert!(rig.bank.payments().is_empty());
        }
    }
}

#[tokio::test]
async fn a_decline_takes_back_an_approval_that_was_given_meanwhile() {
    for way in EVERY_WAY {
        let rig = Rig::new().with_forms();
        let (mut client, form) = asked(&rig, way).await;
        rig.approve().await;
        assert_eq!(code(&form.answer(&mut client, no()).await), "approval_denied");
        assert_eq!(rig.only_proposal().await.state(), ProposalState::Revoked);
        assert!(rig.bank.payments().is_empty());
    }
}

#[tokio::test]
async fn a_dismissed_form_decides_nothing_and_is_asked_again() {
    for way in EVERY_WAY {
        let rig = Rig::new().with_forms();
        let (mut client, form) = asked(&rig, way).await;
        assert_eq!(code(&form.answer(&mut client, json!({"action": "cancel"})).await), "approval_required");
        assert!(rig.bank.payments().is_empty());
        assert_eq!(code(&Asked::by(&mut client).await.answer(&mut client, yes()).await), "ok");
    }
}

#[tokio::test]
async fn only_a_plain_yes_approves() {
    let unclear = [
        json!({"action": "accept"}),
        json!({"action": "accept", "content": {}}),
        json!({"action": "accept", "content": {"approve": "true"}}),
        json!({"action": "agree", "content": {"approve": true}}),
        json!({}),
    ];
    let rig = Rig::new().with_forms();
    for revision in [SESSIONS, STATELESS] {
        for answer in unclear.clone() {
            let (mut client, form) = asked(&rig, Way::Pipe(revision)).await;
            let result = form.answer(&mut client, answer).await;
            assert!(result["resultType"] == "input_required" || code(&result) == "approval_required");
            assert_eq!(rig.only_proposal().await.state(), ProposalState::Pending);
        }
    }
}

#[tokio::test]
async fn a_replayed_state_gives_the_record_and_runs_nothing() {
    for (first, expected, paid) in [(yes(), "ok", &[5][..]), (no(), "approval_denied", &[])] {
        let rig = Rig::new().with_forms();
        let (mut client, form) = asked(&rig, Way::Http(STATELESS)).await;
        for answer in [first, yes(), no(), yes()] {
            assert_eq!(code(&form.answer(&mut client, answer).await), expected);
        }
        assert_eq!(rig.bank.payments(), paid);
    }
}

#[tokio::test]
async fn a_state_is_worth_nothing_with_other_arguments_another_tool_or_another_caller() {
    let (rig, way) = (Rig::new().with_forms(), Way::Http(STATELESS));
    let (mut ada, form) = asked(&rig, way).await;
    let moves = [
        ("ada", "pay", payment(500), form.handle.clone()),
        ("ada", "pay_slowly", json!({"cents": 5}), form.handle.clone()),
        ("eve", "pay", payment(5), form.handle.clone()),
        ("ada@elsewhere", "pay", payment(5), form.handle.clone()),
        ("ada", "pay", payment(5), json!("0".repeat(32))),
        ("ada", "pay", payment(5), json!("nonsense")),
    ];
    for (state, paid) in [(ProposalState::Pending, &[][..]), (ProposalState::Succeeded, &[5])] {
        for (user, tool, arguments, handle) in &moves {
            let mut client = rig.connect(way, user).await;
            for answer in [yes(), no(), json!({})] {
                let result = answer_to(&mut client, tool, arguments.clone(), handle, answer).await;
                assert_eq!(code(&result), "approval_invalid", "{user} {tool} {arguments}");
            }
        }
        assert_eq!((rig.only_proposal().await.state(), &*rig.bank.payments()), (state, paid));
        assert_eq!(code(&form.answer(&mut ada, yes()).await), "ok");
    }
}

#[tokio::test]
async fn an_answer_without_a_state_is_ignored() {
    let rig = Rig::new().with_forms();
    let (mut client, _) = asked(&rig, Way::Pipe(STATELESS)).await;
    let params = json!({"name": "pay", "arguments": payment(5), "inputResponses": {"approval": yes()}});
    assert_eq!(client.request("tools/call", params).await["result"]["resultType"], "input_required");
    assert!(rig.bank.payments().is_empty());
}

#[tokio::test]
async fn a_yes_that_comes_too_late_runs_nothing() {
    for way in EVERY_WAY {
        let clock = ManualClock::new();
        let rig = Rig::on(Approvals::builder().in_memory_with_clock(clock.clone())).with_forms();
        let (mut client, form) = asked(&rig, way).await;
        clock.advance(Duration::from_hours(25));
        assert_eq!(code(&form.answer(&mut client, yes()).await), "approval_expired");
        assert!(rig.bank.payments().is_empty());
    }
}

#[tokio::test]
async fn a_policy_can_demand_someone_else() {
    for way in EVERY_WAY {
        let rig = Rig::on(Approvals::builder().policy(FourEyes).in_memory()).with_forms();
        let (mut client, form) = asked(&rig, way).await;
        let result = form.answer(&mut client, yes()).await;
        assert_eq!(code(&result), "approval_required");
        assert!(text(&result).contains("someone other than") && rig.bank.payments().is_empty());
        rig.approve().await;
        assert_eq!(code(&client.call("pay", payment(5)).await), "ok");
    }
}

#[tokio::test]
async fn a_client_without_forms_is_never_asked() {
    let rig = Rig::new().with_forms();
    for way in EVERY_WAY {
        for capabilities in [json!({}), json!({"elicitation": {"url": {}}})] {
            let mut client = rig.reach(way, "ada").await;
            client.open(capabilities).await;
            assert_eq!(code(&client.call("pay", payment(5)).await), "approval_required");
        }
    }
}

#[tokio::test]
async fn cancelling_the_call_withdraws_its_form() {
    let rig = Rig::new().with_forms();
    let (mut client, form) = asked(&rig, Way::Pipe(SESSIONS)).await;
    client.cancel().await;
    let withdrawal = client.receive().await;
    assert_eq!(withdrawal["method"], "notifications/cancelled");
    assert_eq!(withdrawal["params"]["requestId"], form.handle);
    client.send(form.response(&yes())).await;
    assert_eq!(client.call("payments", json!({})).await["structuredContent"], json!({"result": []}));
    assert_eq!(rig.only_proposal().await.state(), ProposalState::Pending);
}
