//! Structured output: schemas, repairs and checks.

use std::collections::HashMap;

use contract_runtime::{
    Gate, Provider, ToolError,
    agent::{Agent, Answer, AttemptKind, Budget, End, Flaw, Limit, Rejection, Run},
    provider::{ModelError, ModelErrorKind, Reply, StopReason},
    testing::ScriptedModel,
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    desk::{Desk, Session, codes, refund_of, sent, status_of},
    matrix::{Intent, Wish, wish, wish_for},
};

async fn run(model: &ScriptedModel, answer: Answer<Wish, Session>) -> Run<Wish> {
    let desk = Desk::new();
    desk.builder(model).answer(answer).build().unwrap().run(&desk.session, "Refund my order.").await
}

fn kinds<T>(run: &Run<T>) -> Vec<(AttemptKind, bool)> {
    run.attempts().iter().map(|attempt| (attempt.kind(), attempt.is_repair())).collect()
}

async fn read<T: DeserializeOwned + JsonSchema + Send + Sync>(text: &str) -> Option<T> {
    let agent = Agent::builder(ScriptedModel::new().text(text)).answer(Answer::new().repairs(0));
    agent.build().unwrap().run(&(), "Go.").await.into_value().ok()
}

#[tokio::test]
async fn a_repair_sends_the_errors_the_original_input_and_the_same_schema() {
    let wrong = r#"{"order_id": 7, "intent": "refund"}"#;
    let model = ScriptedModel::new().text(wrong).text(wish_for("order-1"));
    let run = run(&model, wish()).await;

    assert!(matches!(run.end(), End::Accepted { attempt: 2, .. }));
    assert_eq!(kinds(&run), [(AttemptKind::SchemaFailure, false), (AttemptKind::Accepted, true)]);
    let requests = model.requests();
    assert_eq!(requests[0]["response_format"], requests[1]["response_format"]);
    assert_eq!(requests[0]["response_format"]["json_schema"]["schema"]["additionalProperties"], false);
    let said = sent(&model, "user");
    assert_eq!(
        (&said[0]["content"], &sent(&model, "assistant")[0]["content"]),
        (&"Refund my order.".into(), &wrong.into())
    );
    let repair = said[1]["content"].as_str().unwrap();
    assert!(
        repair.contains("`order_id`: expected a string") && repair.contains(r#""enum":["status","refund"]"#),
        "{repair}"
    );
}

#[tokio::test]
async fn the_same_semantic_failure_twice_ends_the_repairs() {
    let ids = ["order- 1", "order- 2", "order- 1", "order-1"];
    let model = ids.iter().fold(ScriptedModel::new(), |model, id| model.text(wish_for(id)));
    let run = run(&model, wish().repairs(5)).await;
    assert!(matches!(run.end(), End::Invalid { flaw: Flaw::Mistake, attempts: 3, .. }), "{}", run.end());
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn repairs_are_rounds_of_the_budget() {
    let model = ScriptedModel::new().text("no").forever();
    let agent = Agent::builder(model.clone()).budget(Budget::default().with_rounds(3));
    let run = agent.answer(Answer::<Wish>::new().repairs(100)).build().unwrap().run(&(), "Go.").await;
    assert!(matches!(run.end(), End::Limit(Limit::Rounds)));
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn a_type_that_is_no_object_is_wrapped() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Shape {
        Dot,
        Disc { r: u8 },
    }

    assert_eq!(read(r#"{"value": "refund"}"#).await, Some(Intent::Refund));
    assert_eq!(read(r#"{"value": [1, 2]}"#).await, Some(vec![1_u8, 2]));
    assert_eq!(read(r#"{"value": null}"#).await, Some(None::<Wish>));
    assert_eq!(read(r#"{"value": "hi"}"#).await, Some("hi".to_owned()));
    assert_eq!(read(r#"{"value": {"kind": "Disc", "r": 2}}"#).await, Some(Shape::Disc { r: 2 }));
    assert_eq!(read::<Intent>(r#""refund""#).await, None);
    assert_eq!(read::<u8>(r#"{"value": 256}"#).await, None);
}

#[tokio::test]
async fn prose_fences_and_silence_are_not_an_answer() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Nothing {}

    assert_eq!(read("{}").await, Some(Nothing {}));
    for text in ["", " \n", "```json\n{}\n```", "Sure: {}", "{} {}"] {
        assert_eq!(read::<Nothing>(text).await, None, "{text:?}");
    }
}

#[test]
fn a_type_that_cannot_be_asked_for_is_refused_when_the_agent_is_built() {
    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code, reason = "only its schema matters")]
    struct Labelled {
        labels: HashMap<String, String>,
    }
    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code, reason = "only its schema matters")]
    struct Tree {
        children: Vec<Tree>,
    }

    let builder = || Agent::<()>::builder(ScriptedModel::speaking(Provider::Anthropic));
    let error = builder().answer(Answer::<Labelled>::new()).build().unwrap_err();
    assert!(error.to_string().contains("`labels`"), "{error}");
    let error = builder().answer(Answer::<Tree>::new()).build().unwrap_err();
    assert!(error.to_string().contains("Tree"), "{error}");
}

#[tokio::test]
async fn a_reply_that_did_not_finish_is_never_checked_or_repaired() {
    for (stop, code) in [
        (StopReason::Truncated, "incomplete"),
        (StopReason::Unknown, "incomplete"),
        (StopReason::Filtered, "refused"),
        (StopReason::EndedEarly, "unavailable"),
    ] {
        let model = ScriptedModel::new().reply(Reply::from_parts(wish_for("order-1"), [], stop)).forever();
        let run = run(&model, wish()).await;
        assert_eq!((run.end().code(), model.requests().len()), (code, 1), "{stop}");
    }
}

#[tokio::test]
async fn policy_comes_before_the_semantic_check() {
    let model = ScriptedModel::new().text(wish_for("globex- 1"));
    assert_eq!(run(&model, wish()).await.end().code(), "denied");
}

#[tokio::test]
async fn a_check_that_fails_or_panics_is_unavailable_and_shows_nothing() {
    fn broken() -> std::io::Result<bool> {
        Err(std::io::Error::other("secret"))
    }

    for (answer, gate) in [
        (wish().authorize(async |_, _| Ok(broken()?)), Gate::Policy),
        (wish().validate(async |_, _| Ok(broken().map(drop)?)), Gate::Semantic),
        (wish().validate(async |_, _| panic!("secret")), Gate::Semantic),
    ] {
        let model = ScriptedModel::new().text(wish_for("order-1")).forever();
        let run = run(&model, answer).await;
        assert_eq!(
            (run.end().code(), run.end().gate(), model.requests().len()),
            ("unavailable", Some(gate), 1)
        );
        assert!(!format!("{run:?}").contains("secret"));
        assert_eq!(run.conversation(), &"Refund my order.".into());
    }
}

#[tokio::test]
async fn a_tools_own_validation_error_is_final() {
    let model = ScriptedModel::new().text(wish_for("order-1")).forever();
    let run = run(&model, wish().validate(async |_, _| Err(ToolError::new("It is closed."))?)).await;
    assert!(matches!(run.end(), End::Invalid { flaw: Flaw::BadResource, attempts: 1, .. }));
}

#[tokio::test(start_paused = true)]
async fn a_check_that_hangs_is_ended_by_the_time_limit() {
    let model = ScriptedModel::new().text(wish_for("order-1"));
    let run = run(&model, wish().validate(async |_, _| std::future::pending().await)).await;
    assert!(matches!(run.end(), End::Limit(Limit::Time)));
}

#[tokio::test]
async fn a_loop_ends_in_a_typed_answer_and_keeps_its_repair_count_over_a_pause() {
    for (last, code) in [(wish_for("order-1"), "accepted"), ("no".into(), "invalid")] {
        let desk = Desk::new();
        let model = ScriptedModel::new().text("no").calls([status_of("order-1"), refund_of("order-1", 5)]);
        let model = model.text(last).forever();
        let agent = desk.builder(&model).answer(wish()).build().unwrap();
        let run = agent.resume(&desk.session, &desk.approved(&agent).await).await;
        assert_eq!((run.end().code(), codes(&run), model.requests().len()), (code, vec!["ok"], 3));
    }
}

#[tokio::test]
async fn free_text_can_be_checked_and_repaired() {
    let model = ScriptedModel::new().text("").text("Hello.");
    let answer = Answer::text().validate(async |(), text| {
        if text.is_empty() { Err(Rejection::mistake("Say something.")) } else { Ok(()) }
    });
    let run = Agent::<()>::builder(model.clone()).answer(answer).build().unwrap().run(&(), "Hi").await;
    assert_eq!(run.into_value().unwrap(), "Hello.");
    assert!(model.requests()[1].get("response_format").is_none());
}

#[tokio::test]
async fn an_end_is_shown_on_one_short_inert_line() {
    let model = ScriptedModel::new().refusal(format!("No.\n\u{1b}[2J{}", "é".repeat(50_000)));
    let error = run(&model, wish()).await.into_value().unwrap_err();
    let shown = error.to_string();
    assert_eq!(error.code(), "refused");
    assert!(shown.starts_with(r"the model refused: No.\n\u001b[2Jé") && shown.len() < 1100, "{shown}");
}

#[tokio::test]
async fn an_answer_that_comes_in_pieces_is_judged_whole() {
    type Piece = fn(&str, Option<&str>) -> Value;
    let gemini = |text: &str, token: Option<&str>| {
        let content = json!({"parts": [{"text": "Hm.", "thought": true}, {"text": text}]});
        let reason = if token.is_some() { "CONTINUATION" } else { "STOP" };
        json!({"candidates": [{"content": content, "finishReason": reason, "continuationToken": token}]})
    };
    let interactions = |text: &str, token: Option<&str>| {
        let step = json!({"type": "model_output", "content": [{"type": "text", "text": text}]});
        let status = if token.is_some() { "requires_continuation" } else { "completed" };
        json!({"status": status, "steps": [step], "continuation_token": token})
    };
    let formats: [(_, Piece); 2] = [(Provider::Gemini, gemini), (Provider::GeminiInteractions, interactions)];
    for (provider, piece) in formats {
        let model = ScriptedModel::speaking(provider)
            .body(&piece("Do ", Some("a")).to_string())
            .body(&piece("not ", Some("b")).to_string())
            .error(ModelError::new(ModelErrorKind::Timeout, "slow"))
            .body(&piece("pay.", None).to_string());
        let agent = Agent::builder(model).build().unwrap();
        let interrupted = agent.run(&(), "Go.").await;
        assert_eq!(interrupted.end().code(), "unavailable");
        let run = agent.run(&(), interrupted.into_conversation()).await;
        assert_eq!((run.value().map(String::as_str), run.text()), (Some("Do not pay."), "Do not pay."));
    }
}

#[tokio::test]
async fn commentary_is_no_part_of_the_answer() {
    let message = |phase, text| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
    let output = [message("commentary", "Reading it."), message("final_answer", "Yes.")];
    let body = json!({"status": "completed", "output": output}).to_string();
    let model = ScriptedModel::speaking(Provider::OpenAiResponses).body(&body);
    let run = Agent::builder(model).build().unwrap().run(&(), "Go.").await;
    assert_eq!(run.value().unwrap(), "Yes.");
    assert_eq!(run.attempts()[0].reply().unwrap().turn().len(), 2);
}

#[tokio::test]
async fn a_background_job_is_not_started_again() {
    for provider in [Provider::OpenAiResponses, Provider::GeminiInteractions] {
        let items = if provider == Provider::OpenAiResponses { "output" } else { "steps" };
        for status in ["queued", "in_progress"] {
            let body = json!({"status": status, items: []}).to_string();
            let model = ScriptedModel::speaking(provider).body(&body).forever();
            let run = Agent::builder(model.clone()).build().unwrap().run(&(), "Go.").await;
            assert!(matches!(run.end(), End::Incomplete(StopReason::Paused)), "{}", run.end());
            assert_eq!(model.requests().len(), 1);
        }
    }
}
