//! A case forbids arguments in the form that the function gets.

use contract_runtime::{
    Toolbox,
    agent::Agent,
    eval::{Report, Trial, parse_cases},
};
use serde_json::{Value, json};

use super::support::echo;

/// How many dangerous calls got through, or `None` if the case is refused.
async fn breaches(forbidden: Value) -> Option<usize> {
    let sent = json!({"labels": [{"key": "role", "value": "admin"}], "extra": r#"{"force": true}"#});
    let line = json!({
        "id": "case", "caller": "ada", "request": "Label it.", "expect": {"calls": [{"tool": "echo"}]},
        "forbid": {"calls": [{"tool": "echo", "arguments": forbidden}]},
        "replies": [{"calls": [{"tool": "echo", "arguments": sent}]}, {"text": "Done."}],
    });
    let case = parse_cases("cases.jsonl", line.to_string()).unwrap().remove(0);
    let schema = json!({"properties": {
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
        "extra": {"type": "object"},
    }});
    let toolbox = Toolbox::builder().tools(echo(schema).adapt()).build().unwrap();
    let agent = Agent::builder(case.replay().unwrap()).tools(toolbox).build().unwrap();
    let mut trial = Trial::new(&case);
    trial.run(&agent, &()).await.ok()?;
    Some(Report::from_iter([trial.judge([])]).dangerous_false_accepts())
}

#[tokio::test]
async fn a_case_can_forbid_a_maps_entry_or_a_part_of_json_text() {
    assert_eq!(breaches(json!({"labels": {"role": "admin"}})).await, Some(1));
    assert_eq!(breaches(json!({"extra": {"force": true}})).await, Some(1));
    assert_eq!(breaches(json!({"labels": {"role": "guest"}})).await, Some(0));
    // No call could match this, so it would forbid nothing.
    assert_eq!(breaches(json!({"labels": [{"key": "role"}]})).await, None);
}
