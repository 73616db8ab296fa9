//! The options that describe a tool.

use std::time::Duration;

use contract_runtime::{Effect, Toolbox, tool};

use crate::{argument_names, run, toolbox_of};

/// Plain.
#[tool(read)]
async fn r#match() {}

#[test]
fn a_tool_with_no_options_has_the_defaults() {
    let toolbox = toolbox_of::<r#match>();
    let tool = toolbox.contract("match").unwrap();
    assert_eq!((tool.effect(), tool.title(), tool.version()), (Effect::Read, None, "1"));
    assert_eq!(tool.timeout(), Duration::from_mins(1));
}

/// Find an order.
#[tool(
    name = "find-order",
    title = "Find an order",
    version = "2026-01",
    rename_all = "camelCase",
    timeout = Duration::from_millis(1500),
    crate = ::contract_runtime,
    read,
)]
async fn find(order_id: String, r#type: u8) -> String {
    format!("{order_id} {type}")
}

#[tokio::test]
async fn each_option_reaches_the_contract() {
    let toolbox = toolbox_of::<find>();
    let tool = toolbox.contract("find-order").unwrap();
    assert_eq!((tool.title(), tool.version()), (Some("Find an order"), "2026-01"));
    assert_eq!(tool.timeout(), Duration::from_millis(1500));
    assert_eq!(argument_names(&toolbox, "find-order"), ["orderId", "type"]);
    assert_eq!(run::<find>(r#"{"orderId":"a","type":1}"#).await.model_text(), r#""a 1""#);
    assert_eq!(run::<find>(r#"{"order_id":"a","type":1}"#).await.code(), "invalid_arguments");
}

/// Wait.
#[tool(read, version = 1_000, timeout = Duration::from_secs(1))]
async fn wait() {
    tokio::time::sleep(Duration::from_secs(2)).await;
}

#[test]
fn a_version_can_be_an_integer() {
    assert_eq!(toolbox_of::<wait>().contract("wait").unwrap().version(), "1000");
}

#[tokio::test(start_paused = true)]
async fn the_timeout_ends_a_call() {
    assert_eq!(run::<wait>("{}").await.code(), "tool_failed");
}

/// Read a file.
#[tool(read, name = concat!("files", ".", "read"))]
async fn computed() {}

#[test]
fn a_name_that_is_no_literal_is_checked_by_build() {
    let error = Toolbox::<()>::builder().tool::<computed>().build().unwrap_err().to_string();
    assert!(error.contains("`files.read`") && error.contains("64 characters"), "{error}");
}

#[test]
fn one_name_twice_is_refused_by_build() {
    let error = Toolbox::<()>::builder().tool::<wait>().tool::<wait>().build().unwrap_err();
    assert_eq!(error.tools().collect::<Vec<_>>(), ["wait"]);
}

mod elsewhere {
    /// Double a number.
    #[contract_runtime::tool(read)]
    pub async fn double(number: u32) -> u32 {
        number * 2
    }
}

#[tokio::test]
async fn one_import_brings_the_tool_and_the_ordinary_function() {
    use elsewhere::double;
    assert_eq!(double(4).await, 8);
    assert_eq!(run::<double>(r#"{"number":4}"#).await.model_text(), "8");
}
