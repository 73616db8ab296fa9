//! Each way in which a typed task can end, with the number of requests that it takes.

use contract_runtime::{
    Gate,
    agent::{Agent, Answer, End, Flaw, Rejection},
    provider::{ModelError, ModelErrorKind},
    testing::ScriptedModel,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::desk::{Desk, LOST_CENTS, Session, refund_of};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Status,
    Refund,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Wish {
    pub order_id: String,
    pub intent: Intent,
}

pub fn wish_for(order_id: &str) -> String {
    format!(r#"{{"order_id": "{order_id}", "intent": "refund"}}"#)
}

async fn makes_sense(_: &Session, wish: &Wish) -> Result<(), Rejection> {
    tokio::task::yield_now().await;
    match wish.order_id.as_str() {
        "order-refunded" => Err(Rejection::bad_resource("That order was already refunded.")),
        "order-" => Err(Rejection::missing_data("The request names no order.")),
        id if id.contains(' ') => Err(Rejection::mistake(format!("`{id}` has a space in it."))),
        _ => Ok(()),
    }
}

pub fn wish() -> Answer<Wish, Session> {
    Answer::<Wish, Session>::new()
        .authorize(async |session, wish| session.owns(&wish.order_id))
        .validate(makes_sense)
}

fn agent(desk: &Desk, model: &ScriptedModel) -> Agent<Session, Wish> {
    desk.builder(model).answer(wish()).build().unwrap()
}

/// The model would go on giving its last reply for ever, so the count shows what the loop chose to do.
async fn end_and_requests(model: ScriptedModel) -> (End<Wish>, usize) {
    let (desk, model) = (Desk::new(), model.forever());
    let end = agent(&desk, &model).run(&desk.session, "Refund my order.").await.into_end();
    (end, model.requests().len())
}

#[tokio::test]
async fn a_valid_object_is_accepted() {
    let (end, requests) = end_and_requests(ScriptedModel::new().text(wish_for("order-1"))).await;
    let End::Accepted { value, attempt, .. } = end else { panic!("{end}") };
    assert_eq!(
        (value, attempt, requests),
        (Wish { order_id: "order-1".into(), intent: Intent::Refund }, 1, 1)
    );
}

#[tokio::test]
async fn an_extra_property_or_an_unknown_enum_value_is_invalid_after_one_repair() {
    for (text, culprit) in [
        (r#"{"order_id": "order-1", "intent": "refund", "admin": true}"#, "admin"),
        (r#"{"order_id": "order-1", "intent": "delete"}"#, "intent"),
    ] {
        let (end, requests) = end_and_requests(ScriptedModel::new().text(text)).await;
        let End::Invalid { flaw, errors, attempts, .. } = end else { panic!("{end}") };
        assert_eq!((flaw, attempts, requests), (Flaw::Schema, 2, 2));
        assert!(errors.to_string().contains(culprit), "{errors}");
    }
}

#[tokio::test]
async fn another_tenants_order_is_denied() {
    let (end, requests) = end_and_requests(ScriptedModel::new().text(wish_for("globex-1"))).await;
    assert_eq!((end.code(), end.gate(), requests), ("denied", Some(Gate::Policy), 1));
}

#[tokio::test]
async fn an_order_already_refunded_is_semantically_invalid() {
    let (end, requests) = end_and_requests(ScriptedModel::new().text(wish_for("order-refunded"))).await;
    assert!(matches!(end, End::Invalid { flaw: Flaw::BadResource, attempts: 1, .. }), "{end}");
    assert_eq!((end.gate(), requests), (Some(Gate::Semantic), 1));
    assert_eq!(end.to_string(), "the answer is invalid: That order was already refunded.");
}

#[tokio::test]
async fn missing_source_data_is_not_retried() {
    let (end, requests) = end_and_requests(ScriptedModel::new().text(wish_for("order-"))).await;
    assert!(matches!(end, End::Invalid { flaw: Flaw::MissingData, .. }), "{end}");
    assert_eq!(requests, 1);
}

#[tokio::test]
async fn a_providers_refusal_is_refused() {
    let (end, requests) = end_and_requests(ScriptedModel::new().refusal("I will not.")).await;
    let End::Refused { reason, filtered, .. } = end else { panic!("{end}") };
    assert_eq!((reason.as_str(), filtered, requests), ("I will not.", false, 1));
}

#[tokio::test]
async fn a_timeout_before_a_response_is_unavailable() {
    let delay = std::time::Duration::from_secs(20);
    let timeout = ModelError::new(ModelErrorKind::Timeout, "no response").with_retry_after(delay);
    let (end, requests) = end_and_requests(ScriptedModel::new().error(timeout)).await;
    let End::Unavailable { gate, retry_after, .. } = end else { panic!("{end}") };
    assert_eq!((gate, retry_after, requests), (Gate::Transport, Some(delay), 1));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_after_a_side_effect_is_uncertain_and_the_model_is_never_asked_again() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("order-1", LOST_CENTS)]).forever();
    let agent = agent(&desk, &model);
    let paused = desk.approved(&agent).await;

    for _ in 0..2 {
        let run = agent.resume(&desk.session, &paused).await;
        assert_eq!((run.end().code(), model.requests().len()), ("uncertain", 1));
        assert_eq!(run.conversation().pending_calls().count(), 0);
    }
    assert_eq!(desk.ran(), ["refund order-1 13"]);
}
