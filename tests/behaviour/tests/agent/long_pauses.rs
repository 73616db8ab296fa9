//! What can happen during a pause: the user speaks, a person amends, the program is deployed, the run waits.

use std::{sync::Mutex, time::Duration};

use contract_runtime::{
    BoxFuture, Cancellation, Provider,
    agent::{Agent, Event, Paused},
    provider::{Model, ModelError, ModelErrorKind, Reply, Request, TextListener},
    testing::ScriptedModel,
};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    desk::{Desk, codes, refund_of, results, sent, status_of, through_storage},
    office::Office,
};

#[tokio::test]
async fn the_user_speaks_during_a_pause_and_the_result_comes_late() {
    let (desk, refund) = (Desk::new(), [refund_of("order-1", 5)]);
    let model = ScriptedModel::new().calls(refund.clone()).calls(refund).text("It waits.").text("Refunded.");
    let agent = desk.agent(&model);
    let first = agent.run(&desk.session, "Refund it.").await;

    let run = agent.resume(&desk.session, &through_storage(&first).with_user("Hurry!")).await;
    assert_eq!(
        (run.interim_value().unwrap().as_str(), codes(&run)),
        ("It waits.", vec!["approval_required", "rejected"])
    );
    assert!(results(&model)[0].1.contains("awaits a person"));
    let paused = through_storage(&run);
    assert_eq!(paused.proposal_ids(), first.paused().unwrap().proposal_ids());
    assert!(agent.resume(&desk.session, &paused).await.attempts().is_empty());

    desk.approve(run.proposals().next().unwrap()).await;
    let run = agent.resume(&desk.session, &paused).await;
    assert_eq!((run.value().unwrap().as_str(), desk.ran().len()), ("Refunded.", 1));
    assert_eq!(results(&model).pop().unwrap().1, "\"refunded 5\"");
    assert!(!json!(sent(&model, "user")).to_string().contains("refunded"));
}

#[tokio::test]
async fn a_late_result_is_told_while_a_newer_write_still_waits() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("order-1", 5)]).calls([refund_of("order-2", 6)]);
    let agent = desk.agent(&model.clone().text("One.").text("Two."));
    let run = agent.run(&desk.session, "Refund it.").await;
    let mut run = agent.resume(&desk.session, &through_storage(&run).with_user("That one too.")).await;

    for (text, waiting) in [("One.", 1), ("Two.", 0)] {
        desk.approve(run.proposals().next().unwrap()).await;
        run = agent.resume(&desk.session, &through_storage(&run)).await;
        assert_eq!(
            (run.text(), run.paused().map_or(0, |paused| paused.proposal_ids().len())),
            (text, waiting)
        );
    }
    assert_eq!(desk.ran(), ["refund order-1 5", "refund order-2 6"]);
}

#[tokio::test]
async fn a_failed_request_does_not_strand_the_write_and_a_new_run_still_leaves_it_behind() {
    let (desk, down) = (Desk::new(), ModelError::new(ModelErrorKind::Server, "down"));
    let model = ScriptedModel::new().calls([refund_of("order-1", 5)]).error(down).text("Fine.").forever();
    let agent = desk.agent(&model);
    let run = agent.run(&desk.session, "Refund it.").await;
    let failed = agent.resume(&desk.session, &through_storage(&run).with_user("Well?")).await;
    assert_eq!(failed.end().code(), "unavailable");
    desk.approve(run.proposals().next().unwrap()).await;

    let left = agent.run(&desk.session, failed.conversation().clone()).await;
    assert_eq!((left.end().code(), desk.ran().len()), ("accepted", 0));
    assert!(results(&model).pop().unwrap().1.contains("Do not assume that it ran"));
    assert_eq!(codes(&agent.resume(&desk.session, failed.resumable().unwrap()).await), ["ok"]);
}

#[tokio::test]
async fn a_stored_pause_with_a_conversation_of_version_2_resumes() {
    let (desk, model) = (Desk::new(), ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    let agent = desk.agent(&model);
    let mut state = json!(desk.approved(&agent).await);
    state["conversation"] = serde_json::from_str(include_str!("../wire/golden/conversation-2.json")).unwrap();
    let run = agent.resume(&desk.session, &serde_json::from_value(state).unwrap()).await;
    assert_eq!((run.text(), codes(&run)), ("Done.", vec!["ok"]));
}

/// Binds its thinking to the instructions and tools that it was written under, as the newest Claude models do.
struct Claude(&'static Mutex<Vec<Value>>);

impl Model for Claude {
    fn provider(&self) -> Provider {
        Provider::Anthropic
    }

    fn name(&self) -> &'static str {
        "claude"
    }

    fn send<'a>(
        &'a self,
        request: Request<'a>,
        _: TextListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        let body: Value = serde_json::from_str(&request.body(Provider::Anthropic, "m").unwrap()).unwrap();
        self.0.lock().unwrap().push(body.clone());
        let prefix = json!([body["system"], body["tools"]]).to_string();
        let signature = &body["messages"][1]["content"][0]["signature"];
        let reply = |content| {
            Provider::Anthropic
                .parse_reply(&json!({"stop_reason": "end_turn", "content": content}).to_string())
        };
        Box::pin(std::future::ready(if body["messages"][1].is_null() {
            let call =
                json!({"type": "tool_use", "id": "t", "name": "refund", "input": refund_of("order-1", 5).1});
            reply(json!([{"type": "thinking", "thinking": "Hm.", "signature": prefix}, call]))
        } else if signature.is_string() && *signature != prefix {
            let message = "messages.1.content.0: The `thinking` block is bound to a different conversation.";
            Err(Provider::Anthropic.parse_error(400, [], &json!({"error": {"message": message}}).to_string()))
        } else {
            reply(json!([{"type": "text", "text": "Done."}]))
        }))
    }
}

#[tokio::test]
async fn a_paused_run_on_claude_finishes_after_a_deploy_and_keeps_its_thinking_without_one() {
    static SEEN: Mutex<Vec<Value>> = Mutex::new(Vec::new());
    for deploys in [false, true] {
        let desk = Desk::new();
        let agent = |toolbox| Agent::builder(Claude(&SEEN)).tools(toolbox).build().unwrap();
        let paused = desk.approved(&agent(desk.toolbox.clone())).await;
        let after = agent(desk.toolbox.filter(|tool| !deploys || tool.name() != "wait"));
        let run = after.resume(&desk.session, &paused).await;

        assert_eq!((run.text(), desk.ran().len(), run.spent().rounds()), ("Done.", 1, 2));
        let last = SEEN.lock().unwrap().pop().unwrap().to_string();
        assert_eq!((last.contains("Hm."), last.contains("refunded 5")), (!deploys, true));
    }
}

#[tokio::test]
async fn a_paused_run_resumes_on_another_provider() {
    let desk = Desk::new();
    let paused = desk
        .approved(&desk.agent(&ScriptedModel::new().calls([status_of("order-1"), refund_of("order-1", 5)])))
        .await;
    let done = r#"{"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "Done."}]}}]}"#;
    let run = desk
        .agent(&ScriptedModel::speaking(Provider::Gemini).body(done))
        .resume(&desk.session, &paused)
        .await;
    assert_eq!((run.text(), desk.ran().len()), ("Done.", 2));
}

#[tokio::test(start_paused = true)]
async fn a_run_waits_through_an_amendment_and_finishes_by_itself() {
    let office = Office::new();
    let agent = office.agent(&ScriptedModel::new().call("pay", r#"{"cents":5}"#).text("Paid."));
    let first = agent.run(&(), "Pay.").await;
    let mut stored = Vec::new();
    let waiting = agent.resume(&(), first.paused().unwrap()).wait_for_decisions().on_event(|event| {
        if let Event::Waiting(paused) = event {
            stored.push(paused.proposal_ids()[0]);
        }
    });
    let person = async {
        // Longer than the run's budget of time.
        sleep(Duration::from_mins(6)).await;
        let amended = office.amend(first.proposals().next().unwrap(), r#"{"cents":3}"#).await;
        sleep(Duration::from_secs(1)).await;
        office.approve(&amended).await;
        amended.id()
    };
    let (run, amended) = tokio::join!(waiting.into_future(), person);

    assert_eq!((run.text(), codes(&run)), ("Paid.", vec!["ok"]));
    assert!(run.calls()[0].outcome().model_text().contains("paid 3"));
    assert_eq!(stored, [first.paused().unwrap().proposal_ids()[0], amended]);
}

#[tokio::test(start_paused = true)]
async fn a_waiting_run_backs_off_during_an_outage_and_is_paused_when_cancelled() {
    let desk = Desk::new();
    let agent = desk.agent(&ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    let (paused, stop, mut tries) = (desk.approved(&agent).await, Cancellation::new(), 0);
    desk.session.shop().policy_is_down = true;
    let waiting = agent.resume(&desk.session, &paused).wait_for_decisions().cancel_on(stop.clone());
    let waiting = waiting.on_event(|event| tries += usize::from(matches!(event, Event::Call(_))));
    let (run, ()) = tokio::join!(waiting.into_future(), async {
        sleep(Duration::from_mins(2)).await;
        stop.cancel();
    });
    assert!((5..15).contains(&tries), "{tries}");

    desk.session.shop().policy_is_down = false;
    let paused: Paused = through_storage(&run);
    assert_eq!(agent.resume(&desk.session, &paused).await.text(), "Done.");
}
