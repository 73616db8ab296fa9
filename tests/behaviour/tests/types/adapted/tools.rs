//! Adapted tools in a toolbox: approvals, lenient mode and structured output.

use std::collections::{BTreeMap, HashMap};

use behaviour_tests::Trace;
use contract_runtime::{
    Approvals, Approved, Call, Controls, DynamicTool, Patch, Principal, Toolbox,
    agent::{Agent, Answer},
    testing::{Harness, ScriptedModel, assert_contracts},
    tool, tools,
};
use serde_json::{Value, json};
use tracing::Level;

use super::support::echo;
use crate::support::{Argument, types};

/// Update a customer.
#[tool(write, adapt, target = id)]
async fn update(
    _: &Approved,
    id: String,
    phone: Patch<String>,
    labels: HashMap<String, u32>,
    extra: Value,
) -> String {
    format!("{id} {phone:?} {:?} {extra}", labels.into_iter().collect::<BTreeMap<_, _>>())
}

fn update_with(phone: &Value) -> Value {
    let labels = json!([{"key": "b", "value": 2}, {"key": "a", "value": 1}]);
    json!({"id": "c-1", "phone": phone, "labels": labels, "extra": r#"{"n": 9007199254740993}"#})
}

fn harness() -> Harness {
    Harness::new((), |approvals| Toolbox::builder().approvals(approvals).tool::<update>().build())
}

#[tokio::test]
async fn the_approver_sees_what_the_function_gets() {
    let harness = harness();
    assert_contracts(harness.toolbox());
    for (phone, stored, received) in [
        (json!(null), "", "Keep"),
        (json!({"clear": true}), r#","phone":null"#, "Clear"),
        (json!("5"), r#","phone":"5""#, r#"Set("5")"#),
    ] {
        let held = harness.call("update", update_with(&phone)).await;
        let expected =
            format!(r#"{{"extra":{{"n":9007199254740993}},"id":"c-1","labels":{{"a":1,"b":2}}{stored}}}"#);
        assert_eq!(held.proposal().unwrap().arguments(), expected);
        assert_eq!(held.proposal().unwrap().preview().to_string().contains("phone"), !stored.is_empty());

        harness.approve(&held).await;
        let ran: String = serde_json::from_str(harness.resume(&held).await.json().unwrap()).unwrap();
        assert_eq!(ran, format!(r#"c-1 {received} {{"a": 1, "b": 2}} {{"n":9007199254740993}}"#));
    }
}

#[tokio::test]
async fn a_token_is_for_one_meaning_however_it_is_spelt() {
    let harness = harness();
    let token = harness.approve(&harness.call("update", update_with(&json!(null))).await).await;
    let execute = async |arguments: Value| {
        harness.toolbox().execute(&(), &Call::new("2", "update", arguments.to_string()), &token).await.code()
    };
    assert_eq!(execute(update_with(&json!({"clear": true}))).await, "approval_invalid");

    let mut respelt = update_with(&json!(null));
    respelt["labels"].as_array_mut().unwrap().reverse();
    respelt["extra"] = r#" { "\u006e":9007199254740993 } "#.into();
    assert_eq!(execute(respelt).await, "ok");
}

#[tokio::test]
async fn a_row_recognises_its_call_after_the_tool_is_gone() {
    let harness = harness();
    let sent = update_with(&json!({"clear": true}));
    let held = harness.call("update", &sent).await;
    harness.approve(&held).await;
    assert!(harness.resume(&held).await.is_ok());

    let (without, id) = (harness.toolbox().filter(|_| false), held.proposal().unwrap().id());
    let recall = async |arguments: &Value| {
        without
            .resume_call(&(), &Call::new("2", "update", arguments.to_string()), id, Controls::new())
            .await
            .code()
    };
    assert_eq!(recall(&sent).await, "output_withheld");
    for (field, other) in [
        ("phone", json!({"clear": false})),
        ("labels", json!([{"key": "a", "value": 1}, {"key": "a", "value": 1}])),
        ("extra", json!(r#"{"n": 9007199254740992}"#)),
        ("extra", json!(r#"{"n": null}"#)),
    ] {
        let mut changed = sent.clone();
        changed[field] = other;
        assert_eq!(recall(&changed).await, "approval_invalid", "{changed}");
    }
}

#[tokio::test]
async fn a_change_that_only_the_original_schema_shows_makes_an_approval_stale() {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = |most: u8, description: &str| {
        let schema = json!({"properties": {"v": {"type": "object", "maxProperties": most, "description": description}}});
        let tool = DynamicTool::write("set", "Set.", schema, |_, _| Box::pin(async { Ok(()) })).adapt();
        Toolbox::<()>::builder().approvals(approvals.clone()).tools(tool).build().unwrap()
    };
    for (later, code) in [(toolbox(1, "Reworded."), "ok"), (toolbox(2, "Some."), "approval_stale")] {
        let call = Call::new("1", "set", r#"{"v": "{}"}"#);
        let held = toolbox(1, "Some.").dispatch(&(), &call).await;
        let proposal = held.proposal().unwrap();
        let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("ada")).await.unwrap();
        assert_eq!(later.execute(&(), &call, &token).await.code(), code);
    }
}

fn customer() -> Value {
    json!({"type": "object", "required": ["owner"], "properties": {
        "owner": {"type": ["string", "null"]},
        "name": {"type": "string"},
        "phone": {"type": ["string", "null"]},
        "limit": {"type": "integer", "default": 10},
    }})
}

async fn lenient(tool: DynamicTool, sent: Value) -> Option<Value> {
    let toolbox = Toolbox::builder().tools(tool).lenient(true).build().unwrap();
    let outcome = toolbox.dispatch(&(), &Call::new("1", "echo", sent.to_string())).await;
    outcome.json().map(|json| serde_json::from_str(json).unwrap())
}

#[tokio::test]
async fn in_lenient_mode_a_property_that_is_left_out_stays_out() {
    let only_name = json!({"owner": null, "name": "Ada"});
    assert_eq!(lenient(echo(customer()).adapt(), only_name.clone()).await, Some(only_name));
    assert_eq!(lenient(echo(customer()).adapt(), json!({"name": "Ada"})).await, None);
    let repaired = lenient(echo(customer()).adapt(), json!({"owner": "a", "limit": "7"})).await;
    assert_eq!(repaired, Some(json!({"owner": "a", "limit": 7})));
}

#[tokio::test]
async fn lenient_mode_neither_makes_up_a_null_nor_guesses_a_branch_of_a_union() {
    let union = |branches: Value| echo(json!({"required": ["v"], "properties": {"v": {"anyOf": branches}}}));
    let text = json!({"type": "string"});

    // This is the second branch with `a` left out. The first would send the null.
    let branches = json!([
        {"required": ["a"], "properties": {"a": {"type": ["string", "null"]}, "b": text}},
        {"properties": {"a": text}},
    ]);
    assert_eq!(lenient(union(branches).adapt(), json!({"v": {"a": null}})).await, Some(json!({"v": {}})));

    // One branch would read the string as JSON text, and the other as it is.
    let branches = json!([
        {"required": ["x"], "properties": {"x": {"type": "object"}, "y": text}},
        {"required": ["x"], "properties": {"x": text, "y": text, "z": text}},
    ]);
    assert_eq!(lenient(union(branches.clone()).adapt(), json!({"v": {"x": "{}"}})).await, None);
    let second = json!({"v": {"x": "{}", "z": "a"}});
    assert_eq!(lenient(union(branches).adapt(), second.clone()).await, Some(second));

    // Without `adapt` too, a call that is right as it stands keeps its own branch's default.
    let count = |default: u8| json!({"type": "integer", "default": default});
    let branches = json!([
        {"properties": {"n": count(1), "note": {"type": ["string", "null"]}}},
        {"properties": {"n": count(2)}},
    ]);
    assert_eq!(lenient(union(branches), json!({"v": {"n": null}})).await, Some(json!({"v": {"n": 2}})));
}

#[test]
fn build_warns_of_rules_that_are_not_checked() {
    let trace = Trace::capture();
    let password = json!({"properties": {"password": {"type": "string", "pattern": "(?=.*[0-9])"}}});
    Toolbox::builder().tools(echo(password).adapt()).build().unwrap();
    Toolbox::builder().tools(echo(customer()).adapt()).build().unwrap();
    let warnings = trace.events(Level::WARN);
    assert!(
        matches!(&warnings[..], [only] if only.contains("password") && only.contains("not checked")),
        "{warnings:?}"
    );
}

#[tokio::test]
async fn an_imported_default_is_part_of_the_fingerprint() {
    let mut fingerprints = Vec::new();
    for dry_run in [true, false] {
        let schema = json!({"properties": {"dry_run": {"type": "boolean", "default": dry_run}}});
        let tool = DynamicTool::write("set", "Set.", schema, |_, _| Box::pin(async { Ok(()) })).adapt();
        let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tools(tool).build().unwrap();
        let held = toolbox.dispatch(&(), &Call::new("1", "set", r#"{"dry_run": null}"#)).await;
        fingerprints.push(held.proposal().unwrap().fingerprint());
    }
    assert_ne!(fingerprints[0], fingerprints[1]);
}

#[tokio::test]
async fn without_adapt_build_warns_and_lenient_mode_makes_up_no_null() {
    let trace = Trace::capture();
    let received = lenient(echo(customer()), json!({"name": "Ada"})).await;
    assert_eq!(received, Some(json!({"owner": null, "name": "Ada", "limit": 10})));
    let warnings = trace.events(Level::WARN);
    assert!(
        matches!(&warnings[..], [only] if only.contains("phone") && only.contains("adapt")),
        "{warnings:?}"
    );

    let sent_null = lenient(echo(customer()), json!({"phone": null})).await.unwrap();
    assert_eq!(sent_null.get("phone"), Some(&Value::Null));
}

struct Store;

#[tools]
impl Store {
    /// Count the labels.
    #[tool(read, adapt)]
    async fn count(&self, labels: HashMap<String, u32>, note: Patch<String>) -> (usize, bool) {
        (labels.len(), note.is_keep())
    }
}

#[tokio::test]
async fn a_method_adapts_and_lenient_mode_keeps_a_patch_that_is_left_out() {
    let toolbox = Toolbox::builder().tools(Store).lenient(true).build().unwrap();
    let call = Call::new("1", "count", r#"{"labels": [{"key": "a", "value": "1"}]}"#);
    assert_eq!(toolbox.dispatch(&(), &call).await.model_text(), "[1,true]");
}

types! {
    struct Scores {
        by_name: BTreeMap<String, u8>,
    }

    #[serde(tag = "kind")]
    enum Finding {
        Nothing,
        Some { details: Value },
    }
}

async fn answer<T: Argument + Send + Sync>(text: Value) -> T {
    let agent = Agent::builder(ScriptedModel::new().text(text.to_string())).answer(Answer::new().adapt());
    agent.build().unwrap().run(&(), "Go.").await.into_value().unwrap_or_else(|_| panic!("{text} was refused"))
}

#[tokio::test]
async fn structured_output_adapts_and_wraps_what_is_no_struct() {
    let (entries, map) = (json!([{"key": "a", "value": 1}]), BTreeMap::from([("a".to_owned(), 1)]));
    assert_eq!(answer::<Scores>(json!({"by_name": entries})).await.by_name, map);
    assert_eq!(answer::<BTreeMap<String, u8>>(json!({"value": entries})).await, map);
    assert_eq!(answer::<Value>(json!({"value": "[1]"})).await, json!([1]));
    let finding = answer::<Finding>(json!({"value": {"kind": "Some", "details": "1"}})).await;
    assert_eq!(finding, Finding::Some { details: json!(1) });

    let refusal = Agent::builder(ScriptedModel::new()).answer(Answer::<Scores>::new()).build().unwrap_err();
    assert!(refusal.to_string().contains("`adapt`"), "{refusal}");
}
