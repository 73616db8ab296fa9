use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use contract_runtime::{Approvals, Content, DynamicTool, Principal, ToolError, Toolbox};
use serde_json::{Value, json};

use crate::call;

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"path": {"type": "string", "maxLength": 8}, "lines": {"type": "integer", "minimum": 1}},
        "required": ["path"],
    })
}

fn echo(name: &str, description: &str, schema: Value) -> DynamicTool {
    DynamicTool::read(name, description, schema, |call| Box::pin(async move { Ok(call.arguments().clone()) }))
}

#[tokio::test]
async fn a_run_time_schema_is_made_strict_and_enforced() {
    let toolbox = Toolbox::builder().tools(echo("echo", "Echo.", schema())).build().unwrap();
    let strict = toolbox.contract("echo").unwrap().input_schema().as_json();
    assert_eq!(
        (&strict["required"], &strict["additionalProperties"]),
        (&json!(["path", "lines"]), &json!(false))
    );

    assert_eq!(
        call(&toolbox, &(), "echo", r#"{"path":"a","lines":2.0}"#).await.model_text(),
        r#"{"path":"a","lines":2}"#
    );
    assert_eq!(
        call(&toolbox, &(), "echo", r#"{"path":"a","lines":null}"#).await.model_text(),
        r#"{"path":"a"}"#
    );
    for arguments in
        [r#"{"path":"a"}"#, r#"{"path":"a","lines":0}"#, r#"{"path":"too long a path","lines":1}"#]
    {
        assert_eq!(call(&toolbox, &(), "echo", arguments).await.code(), "invalid_arguments", "{arguments}");
    }
}

#[test]
fn build_names_every_tool_at_fault() {
    let long = "n".repeat(65);
    let error = Toolbox::builder()
        .tools(echo("files.read", "Echo.", schema()))
        .tools(echo(&long, "Echo.", schema()))
        .tools(echo("fine", "Echo.", schema()))
        .tools(echo("silent", " ", schema()))
        .tools(echo("list", "Echo.", json!({"type": "array"})))
        .tools(echo("hasty", "Echo.", schema()).timeout(Duration::ZERO))
        .tools(echo("odd", "Echo.", schema()).output_schema(json!({"type": "integr"})))
        .build()
        .unwrap_err();
    assert_eq!(error.tools().collect::<Vec<_>>(), ["files.read", &long, "silent", "list", "hasty", "odd"]);
}

#[tokio::test]
async fn a_result_is_checked_against_a_run_time_schema() {
    let only_one_line = json!({"type": "object", "properties": {"lines": {"const": 1}}});
    let prose = DynamicTool::read("prose", "Talk.", json!({"type": "object", "properties": {}}), |_| {
        Box::pin(async { Ok(Content::new().text("hello")) })
    });
    let toolbox = Toolbox::builder()
        .tools(echo("echo", "Echo.", schema()).output_schema(only_one_line.clone()))
        .tools(prose.output_schema(only_one_line))
        .build()
        .unwrap();
    assert_eq!(call(&toolbox, &(), "echo", r#"{"path":"a","lines":1}"#).await.code(), "ok");
    assert_eq!(call(&toolbox, &(), "echo", r#"{"path":"a","lines":2}"#).await.code(), "invalid_output");
    assert_eq!(call(&toolbox, &(), "prose", "").await.model_text(), "hello");
}

#[tokio::test]
async fn a_closure_that_panics_before_its_future_is_caught() {
    let tool = echo("echo", "Echo.", schema()).authorize(|_| panic!("early"));
    let toolbox = Toolbox::builder().tools(tool).build().unwrap();
    assert_eq!(call(&toolbox, &(), "echo", r#"{"path":"a","lines":1}"#).await.code(), "unavailable");
}

#[tokio::test]
async fn a_run_time_write_passes_the_same_gates() {
    let erased = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&erased);
    let erase = DynamicTool::write("erase", "Erase a file.", schema(), move |call, approved| {
        log.lock().unwrap().push(call.arguments().clone());
        Box::pin(async move { Ok(approved.approver().id().to_owned()) })
    })
    .authorize(|call| Box::pin(async move { Ok(call.arguments()["path"] != "/etc") }))
    .validate(|call| {
        let missing = call.arguments()["path"] == "gone";
        Box::pin(async move { if missing { Err(ToolError::new("no such file.")) } else { Ok(()) } })
    })
    .preview(|call| Box::pin(async move { Ok(format!("Erase {}", call.arguments()["path"])) }))
    .target(|call| Box::pin(async move { Ok(call.arguments()["path"].to_string()) }));
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder().approvals(approvals).tools(erase).build().unwrap();

    assert_eq!(
        call(&toolbox, &(), "erase", r#"{"path":"/etc","lines":null}"#).await.code(),
        "not_authorized"
    );
    assert_eq!(call(&toolbox, &(), "erase", r#"{"path":"gone","lines":null}"#).await.code(), "rejected");
    let held = call(&toolbox, &(), "erase", r#"{"path":"a","lines":null}"#).await;
    let proposal = held.proposal().unwrap();
    assert!(proposal.preview().to_string().contains(r#"Erase "a""#));
    assert!(erased.lock().unwrap().is_empty());

    approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();
    for _ in 0..2 {
        assert_eq!(toolbox.resume(&(), proposal.id()).await.model_text(), r#""boss""#);
    }
    assert_eq!(*erased.lock().unwrap(), [json!({"path": "a"})]);
}
