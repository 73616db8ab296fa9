use std::sync::Mutex;

use contract_runtime::{Call, Gate, Limits, Outcome, OutcomeKind, ToolError, Toolbox, tool};

use crate::call;

struct Session {
    user: &'static str,
    steps: Mutex<Vec<&'static str>>,
}

const ORDERS: [(&str, &str, &str); 3] = [
    ("order-1", "user-a", "shipped"),
    ("order-2", "user-b", "processing"),
    ("order-3", "user-b", "archived"),
];

impl Session {
    fn of(user: &'static str) -> Self {
        Self { user, steps: Mutex::default() }
    }

    fn status(&self, step: &'static str, order_id: &str) -> Option<&'static str> {
        self.steps.lock().unwrap().push(step);
        ORDERS.iter().find(|(id, owner, _)| *id == order_id && *owner == self.user).map(|order| order.2)
    }

    fn steps(&self) -> Vec<&'static str> {
        self.steps.lock().unwrap().clone()
    }
}

/// Look up the status of an order.
#[tool(
    read,
    rename_all = "camelCase",
    authorize = session.status("authorize", order_id).is_some(),
    validate = match session.status("validate", order_id) {
        Some("archived") => Err(ToolError::new("the order is archived.")),
        _ => Ok(()),
    },
)]
async fn get_order_status(
    #[context] session: &Session,
    #[schemars(pattern(r"\S"))] order_id: String,
) -> Option<&'static str> {
    session.status("body", &order_id)
}

fn toolbox() -> Toolbox<Session> {
    Toolbox::builder().tool::<get_order_status>().build().unwrap()
}

async fn status(session: &Session, arguments: &str) -> Outcome {
    call(&toolbox(), session, "get_order_status", arguments).await
}

#[tokio::test]
async fn an_owner_passes_every_gate_in_order() {
    let session = Session::of("user-a");
    let outcome = status(&session, r#"{"orderId":"order-1"}"#).await;
    assert_eq!((outcome.code(), outcome.model_text(), outcome.gate()), ("ok", r#""shipped""#, None));
    assert_eq!((outcome.kind(), outcome.call_id()), (OutcomeKind::Ok, "call_1"));
    assert_eq!(session.steps(), ["authorize", "validate", "body"]);
}

#[tokio::test]
async fn foreign_and_unknown_orders_look_the_same() {
    let session = Session::of("user-a");
    let unknown = status(&session, r#"{"orderId":"order-999"}"#).await;
    for foreign in [r#"{"orderId":"order-2"}"#, r#"{"orderId":"order-3"}"#] {
        let foreign = status(&session, foreign).await;
        assert_eq!((foreign.code(), foreign.gate()), ("not_authorized", Some(Gate::Policy)));
        assert_eq!((foreign.code(), foreign.model_text()), (unknown.code(), unknown.model_text()));
    }
    assert_eq!(session.steps(), ["authorize"; 3]);
}

#[tokio::test]
async fn validate_rejects_with_its_reason() {
    let session = Session::of("user-b");
    let outcome = status(&session, r#"{"orderId":"order-3"}"#).await;
    assert_eq!((outcome.code(), outcome.gate()), ("rejected", Some(Gate::Semantic)));
    assert!(outcome.model_text().starts_with("Not run: the order is archived."));
    assert_eq!(session.steps(), ["authorize", "validate"]);
}

#[tokio::test]
async fn an_unlisted_tool_is_unsupported_and_only_a_near_miss_gets_a_suggestion() {
    let session = Session::of("user-a");
    for (name, suggests) in
        [("delete_order", false), ("", false), ("get_order_stats", true), ("GET_ORDER_STATUS", true)]
    {
        let outcome = call(&toolbox(), &session, name, r#"{"orderId":"order-1"}"#).await;
        assert_eq!((outcome.code(), outcome.gate()), ("unsupported_tool", Some(Gate::Allowlist)));
        assert_eq!(outcome.model_text().contains("get_order_status"), suggests, "{name}");
    }
    assert!(call(&toolbox(), &session, &"x".repeat(100_000), "{}").await.model_text().len() < 200);
    assert!(session.steps().is_empty());
}

#[tokio::test]
async fn arguments_outside_the_schema_reach_no_hook() {
    let session = Session::of("user-a");
    for arguments in [
        "{",
        r#"{"orderId":""}"#,
        r#"{"orderId":"  "}"#,
        r#"["order-1"]"#,
        r#"{"orderId":"order-1","user":"user-b"}"#,
        "{}",
        "",
        r#"{"order_id":"order-1"}"#,
        r#"{"orderId":"order-1","orderId":"order-2"}"#,
    ] {
        let outcome = status(&session, arguments).await;
        assert_eq!(
            (outcome.code(), outcome.gate()),
            ("invalid_arguments", Some(Gate::Schema)),
            "{arguments}"
        );
        assert!(!outcome.problems().unwrap().listed().is_empty());
    }
    assert!(session.steps().is_empty());
}

#[tokio::test]
async fn the_builders_limits_apply() {
    let limits = Limits::default().with_input_bytes(30);
    let toolbox = Toolbox::builder().limits(limits).tool::<get_order_status>().build().unwrap();
    let padded = |width| format!("{:width$}", r#"{"orderId":"order-1"}"#);
    let session = Session::of("user-a");
    assert_eq!(call(&toolbox, &session, "get_order_status", &padded(30)).await.code(), "ok");
    assert_eq!(call(&toolbox, &session, "get_order_status", &padded(31)).await.code(), "invalid_arguments");
}

#[tokio::test]
async fn a_dispatch_can_move_to_another_task() {
    let call = Call::new("", "get_order_status", r#"{"orderId":"order-1"}"#);
    let task = tokio::spawn(async move { toolbox().dispatch(&Session::of("user-a"), &call).await });
    assert_eq!(task.await.unwrap().json(), Some(r#""shipped""#));
}
