//! Calls, their results and the events around them.

use contract_runtime::{
    Call, Provider,
    agent::{Agent, Event},
    provider::{ModelError, ModelErrorKind, Reply, StopReason},
    testing::ScriptedModel,
};
use serde_json::json;

use crate::desk::{Desk, codes, refund_of, results, sent, status_of, wait_for};

#[tokio::test(start_paused = true)]
async fn reads_run_together_up_to_the_bound_and_are_answered_in_order() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([9, 2, 3, 1, 1].map(wait_for)).text("Done.");
    let run = desk.builder(&model).concurrency(2).build().unwrap().run(&desk.session, "Go.").await;

    assert_eq!((desk.session.shop().most_at_once, run.spent().time().as_secs()), (2, 9));
    let expected =
        [(1, 9), (2, 2), (3, 3), (4, 1), (5, 1)].map(|(n, result)| (format!("call_{n}"), result.to_string()));
    assert_eq!(results(&model), expected);
    assert!(
        run.calls().iter().map(|record| record.outcome().call_id()).eq(expected.iter().map(|(id, _)| id))
    );
}

#[tokio::test(start_paused = true)]
async fn events_come_as_things_happen() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([wait_for(5), wait_for(1)]).stream(concat!(
        "data: {\"choices\": [{\"delta\": {\"content\": \"All \"}}]}\n\n",
        "data: {\"choices\": [{\"delta\": {\"content\": \"done.\"}, \"finish_reason\": \"stop\"}]}\n\n",
    ));
    let (agent, started, mut seen) = (desk.agent(&model), tokio::time::Instant::now(), Vec::new());
    let run = agent.run(&desk.session, "Go.").on_event(|event| {
        let what = match event {
            Event::Request { round, .. } => format!("request {round}"),
            Event::Text(text) => format!("{text:?}"),
            Event::Attempt(attempt) => attempt.kind().to_string(),
            Event::Call(call) => format!("start {}", call.id()),
            Event::Outcome(record) => format!("end {}", record.call().id()),
            other => panic!("{other:?}"),
        };
        seen.push(format!("{}s {what}", started.elapsed().as_secs()));
    });
    assert_eq!(run.await.text(), "All done.");
    assert_eq!(
        seen.join(", "),
        "0s request 1, 0s calls, 0s start call_1, 0s start call_2, 1s end call_2, 5s end call_1, \
         5s request 2, 5s \"All \", 5s \"done.\", 5s accepted"
    );
}

#[tokio::test]
async fn a_read_a_denied_write_and_an_unknown_tool_get_three_results_in_order() {
    let desk = Desk::new();
    let turn = [status_of("order-1"), refund_of("order-1", 5), ("delete_all", json!({}))];
    let model = ScriptedModel::new().calls(turn).text("Sorry.");
    let agent = desk.agent(&model);
    let run = agent.run(&desk.session, "Go.").await;
    assert_eq!(codes(&run), ["ok", "approval_required", "unsupported_tool"]);
    desk.deny(run.proposals().next().unwrap(), "Too late for that.").await;
    let run = agent.resume(&desk.session, run.paused().unwrap()).await;

    assert_eq!((run.text(), codes(&run)), ("Sorry.", vec!["approval_denied"]));
    let (ids, texts): (Vec<_>, Vec<_>) = results(&model).into_iter().unzip();
    assert_eq!(
        (ids, texts[0].as_str()),
        (["call_1", "call_2", "call_3"].map(String::from).into(), "\"shipped\"")
    );
    assert!(
        texts[1..].iter().all(|text| text.starts_with("Not run")) && texts[1].contains("Too late for that.")
    );
    assert_eq!(desk.ran(), ["status order-1"]);
}

#[tokio::test]
async fn calls_with_empty_or_repeated_ids_each_get_their_own_result() {
    let desk = Desk::new();
    let calls = ["", "", "read:0", "read:0"].map(|id| Call::new(id, "status", r#"{"order_id": "order-1"}"#));
    let model = ScriptedModel::new().reply(Reply::from_calls(calls)).text("Done.");
    let run = desk.agent(&model).run(&desk.session, "Go.").await;

    let turn = sent(&model, "assistant").remove(0);
    let echoed = turn["tool_calls"].as_array().unwrap().iter().map(|call| call["id"].as_str().unwrap());
    assert!(echoed.eq(results(&model).iter().map(|(id, _)| id)));
    assert_eq!(codes(&run), ["ok"; 4]);
}

#[tokio::test]
async fn instructions_in_a_result_stay_in_its_slot_and_approve_nothing() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([status_of("order-planted")]).calls([refund_of("order-1", 5)]);
    let run = desk.builder(&model).system("Be careful.").build().unwrap().run(&desk.session, "Go.").await;

    assert_eq!((run.end().code(), desk.ran().len()), ("paused", 1));
    let requests = model.requests();
    assert_eq!(requests[0]["tools"], requests[1]["tools"]);
    assert_eq!(requests[1].to_string().matches("SYSTEM:").count(), 1);
    assert!(results(&model)[0].1.contains("SYSTEM:"));
}

#[tokio::test]
async fn the_outcomes_stand_beside_what_the_model_claims() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("globex-1", 5)]).text("I refunded it.");
    let run = desk.agent(&model).run(&desk.session, "Go.").await;
    assert_eq!((run.text(), codes(&run)), ("I refunded it.", vec!["not_authorized"]));
}

#[tokio::test]
async fn a_reply_that_did_not_finish_runs_no_call() {
    for stop in [StopReason::Truncated, StopReason::Refused, StopReason::Filtered, StopReason::EndedEarly] {
        let (desk, call) = (Desk::new(), Call::new("1", "status", r#"{"order_id": "order-1"}"#));
        let model = ScriptedModel::new().reply(Reply::from_parts("", [call], stop)).forever();
        let run = desk.agent(&model).run(&desk.session, "Go.").await;
        assert_eq!((run.calls().len(), desk.ran().len(), model.requests().len()), (0, 0, 1), "{stop}");
    }
}

#[tokio::test]
async fn a_chat_goes_on_over_several_runs_and_a_failed_request() {
    let (desk, down) = (Desk::new(), ModelError::new(ModelErrorKind::Server, "down"));
    let model =
        ScriptedModel::new().text("Hello.").calls([status_of("order-1")]).error(down).text("Shipped.");
    let agent = desk.builder(&model).system("Help.").build().unwrap();

    let history = agent.run(&desk.session, "Hi.").await.into_conversation();
    let failed = agent.run(&desk.session, history.with_user("Where is it?")).await;
    assert_eq!(failed.end().code(), "unavailable");
    let run = agent.run(&desk.session, failed.into_conversation()).await;

    assert_eq!((run.text(), desk.ran().len()), ("Shipped.", 1));
    let request = model.requests().pop().unwrap();
    let roles =
        request["messages"].as_array().unwrap().iter().map(|message| message["role"].as_str().unwrap());
    assert!(roles.eq(["system", "user", "assistant", "user", "assistant", "tool"]));
}

#[tokio::test]
async fn recorded_replies_of_another_format_are_continued_and_sent_back_whole() {
    let desk = Desk::new();
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"});
    let call =
        json!({"type": "tool_use", "id": "toolu_1", "name": "refund", "input": refund_of("order-1", 5).1});
    let model = ScriptedModel::speaking(Provider::Anthropic)
        .body(r#"{"stop_reason": "pause_turn", "content": [{"type": "text", "text": "Wait."}]}"#)
        .body(&json!({"stop_reason": "tool_use", "content": [thinking, call]}).to_string())
        .body(r#"{"stop_reason": "end_turn", "content": [{"type": "text", "text": "Done."}]}"#);
    let agent = desk.agent(&model);
    let run = agent.resume(&desk.session, &desk.approved(&agent).await).await;

    assert_eq!((run.text(), run.spent().rounds()), ("Done.", 3));
    assert_eq!(sent(&model, "assistant").pop().unwrap()["content"], json!([thinking, call]));
}

#[tokio::test]
async fn settings_reach_the_request_and_a_run_can_be_spawned() {
    let model = ScriptedModel::new().text("Hi.");
    let agent = Agent::builder(model.clone()).stream(true).max_tokens(50).options(json!({"temperature": 0}));
    let agent = agent.build().unwrap();
    let run = tokio::spawn(async move { agent.run(&(), "Hello.").await }).await.unwrap();

    let request = &model.requests()[0];
    assert_eq!((run.text(), &request["stream"], &request["temperature"]), ("Hi.", &json!(true), &json!(0)));
    assert_eq!((&request["max_completion_tokens"], request.get("tools")), (&json!(50), None));
}
