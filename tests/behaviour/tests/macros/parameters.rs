//! Where each kind of parameter comes from.

use std::{fmt::Display, sync::Arc};

use contract_runtime::{Approvals, Invocation, Provides, Toolbox, tool};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use crate::{approve_and_run, argument_names, ask, run, toolbox_of};

struct Server {
    region: String,
    port: u16,
}

impl Provides<str> for Server {
    fn provide(&self) -> &str {
        &self.region
    }
}

impl Provides<dyn Display + Sync> for Server {
    fn provide(&self) -> &(dyn Display + Sync + 'static) {
        &self.port
    }
}

impl Provides<bool> for Server {
    fn provide(&self) -> &bool {
        panic!("no flag is set")
    }
}

/// Say where a call runs.
#[tool(read)]
async fn locate(
    #[context] region: &str,
    mut path: String,
    /// A comment for programmers.
    #[context]
    port: &(dyn Display + Sync),
    call: &contract_runtime::Invocation,
) -> String {
    path.insert(0, '/');
    format!("{region}:{port}{path} {}", call.call_id())
}

fn server() -> Server {
    Server { region: "eu".into(), port: 80 }
}

#[tokio::test]
async fn the_server_supplies_context_and_invocation_and_the_model_only_the_rest() {
    let toolbox = Toolbox::builder().tool::<locate>().build().unwrap();
    assert_eq!(argument_names(&toolbox, "locate"), ["path"]);
    assert_eq!(
        ask(&toolbox, &server(), "locate", r#"{"path":"a"}"#).await.model_text(),
        r#""eu:80/a call_1""#
    );
    let forged = ask(&toolbox, &server(), "locate", r#"{"path":"a","region":"us"}"#).await;
    assert_eq!(forged.code(), "invalid_arguments");
}

/// Give the port.
#[tool(read, authorize = *port > 0)]
async fn port_of(#[context] Server { port, .. }: &Server, _: &Invocation) -> u16 {
    *port
}

#[tokio::test]
async fn an_arc_provides_what_it_holds_and_a_tool_may_take_no_arguments() {
    let toolbox = Toolbox::builder().tool::<port_of>().build().unwrap();
    assert_eq!(ask(&toolbox, &Arc::new(server()), "port_of", "{}").await.model_text(), "80");
    assert_eq!(
        toolbox.contract("port_of").unwrap().input_schema().as_json(),
        &json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false})
    );
}

/// Read the flag.
#[tool(read)]
async fn in_body(#[context] flag: &bool) -> bool {
    *flag
}

/// Read the flag.
#[tool(read, authorize = *flag)]
async fn in_hook(#[context] flag: &bool) {}

#[tokio::test]
async fn a_panic_while_providing_ends_in_an_outcome() {
    let toolbox = Toolbox::builder().tool::<in_body>().tool::<in_hook>().build().unwrap();
    assert_eq!(ask(&toolbox, &server(), "in_body", "{}").await.code(), "tool_failed");
    assert_eq!(ask(&toolbox, &server(), "in_hook", "{}").await.code(), "unavailable");
}

/// Say who approved.
#[tool(write)]
async fn sign(text: String, proof: &contract_runtime::Approved) -> String {
    format!("{text} {}", proof.approver().id())
}

#[tokio::test]
async fn a_write_is_given_its_approval() {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder().approvals(approvals).tool::<sign>().build().unwrap();
    let held = ask(&toolbox, &(), "sign", r#"{"text":"signed by"}"#).await;
    assert_eq!(approve_and_run(&toolbox, &approver, &held).await.model_text(), r#""signed by manager""#);
}

/// Search.
#[tool(read)]
async fn search(
    /// What to look for.
    #[schemars(length(min = 1))]
    search: String,
    #[schemars(range(max = 9))] page: Option<u8>,
) -> (String, Option<u8>) {
    (search, page)
}

#[tokio::test]
async fn comments_and_constraints_reach_the_schema_and_a_parameter_may_share_its_functions_name() {
    let toolbox = toolbox_of::<search>();
    let schema = toolbox.contract("search").unwrap().input_schema().as_json();
    assert_eq!(schema["properties"]["search"]["description"], "What to look for.");
    assert_eq!(run::<search>(r#"{"page":9,"search":"tea"}"#).await.model_text(), r#"["tea",9]"#);
    assert_eq!(run::<search>(r#"{"search":"tea","page":null}"#).await.model_text(), r#"["tea",null]"#);
    for refused in [
        r#"{"search":"","page":1}"#,
        r#"{"search":"tea","page":10}"#,
        r#"{"search":"tea"}"#,
        r#"{"search":"tea","page":1,"page":2}"#,
        r#"["tea",1]"#,
    ] {
        assert_eq!(run::<search>(refused).await.code(), "invalid_arguments", "{refused}");
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Paging {
    page: u8,
}

/// It has neither derive.
struct Shouted(String);

fn shout<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shouted, D::Error> {
    String::deserialize(deserializer).map(|text| Shouted(text.to_uppercase()))
}

fn ten() -> u32 {
    10
}

/// List.
#[tool(read)]
async fn list(
    #[serde(rename = "q", deserialize_with = "shout")]
    #[schemars(with = "String")]
    query: Shouted,
    #[serde(default = "ten")] limit: u32,
    #[serde(default)] offset: u32,
    #[serde(flatten)] paging: Paging,
    #[serde(skip)] seen: Vec<std::time::Instant>,
) -> String {
    format!("{} {limit} {offset} {} {}", query.0, paging.page, seen.len())
}

#[tokio::test]
async fn serde_attributes_work_as_on_a_field() {
    let toolbox = toolbox_of::<list>();
    let mut names = argument_names(&toolbox, "list");
    names.sort_unstable();
    assert_eq!(names, ["limit", "offset", "page", "q"]);
    let outcome = run::<list>(r#"{"q":"tea","limit":null,"offset":null,"page":2}"#).await;
    assert_eq!(outcome.model_text(), r#""TEA 10 0 2 0""#);
}

/// Export.
#[tool(write)]
async fn export(_: &contract_runtime::Approved, #[serde(default = "ten")] rows: u32) -> u32 {
    rows
}

#[tokio::test]
async fn a_write_runs_with_its_default() {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder().approvals(approvals).tool::<export>().build().unwrap();
    let held = ask(&toolbox, &(), "export", r#"{"rows":null}"#).await;
    assert_eq!(approve_and_run(&toolbox, &approver, &held).await.model_text(), "10");
}

macro_rules! echoes {
    ($tool:ident: $($parameter:ident)*) => {{
        /// Echo.
        #[tool(read)]
        async fn $tool($($parameter: usize),*) -> Vec<usize> {
            vec![$($parameter),*]
        }
        let names = [$(stringify!($parameter)),*];
        let reversed: serde_json::Map<_, _> =
            names.iter().enumerate().rev().map(|(index, name)| ((*name).into(), index.into())).collect();
        let outcome = run::<$tool>(&json!(reversed).to_string()).await;
        assert_eq!(outcome.model_text(), json!((0..names.len()).collect::<Vec<_>>()).to_string());
    }};
}

#[tokio::test]
async fn each_of_many_arguments_reaches_its_own_parameter_in_any_order() {
    echoes!(sixteen: p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p12 p13 p14 p15);
    echoes!(seventeen: p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p12 p13 p14 p15 p16);
}

/// Schemars would drop a range on text.
#[tool(read)]
async fn range_on_text(#[schemars(range(min = 1))] text: String) -> String {
    text
}

/// It would drop a pattern on a list's numbers too.
#[tool(read)]
async fn pattern_on_numbers(#[schemars(length(max = 2), inner(pattern("^1")))] ids: Vec<u8>) -> Vec<u8> {
    ids
}

/// These constraints suit their types.
#[tool(read)]
async fn tag(
    #[schemars(length(max = 2), inner(length(min = 1), contains(pattern = "a")))] tags: Vec<String>,
) -> usize {
    tags.len()
}

#[tokio::test]
async fn a_constraint_is_enforced_or_refused_and_never_dropped() {
    let builder = Toolbox::<()>::builder().tool::<range_on_text>().tool::<pattern_on_numbers>().tool::<tag>();
    assert_eq!(
        builder.build().unwrap_err().tools().collect::<Vec<_>>(),
        ["range_on_text", "pattern_on_numbers"]
    );
    assert_eq!(run::<tag>(r#"{"tags":["tea"]}"#).await.model_text(), "1");
    assert_eq!(run::<tag>(r#"{"tags":["milk"]}"#).await.code(), "invalid_arguments");
    assert!(
        !toolbox_of::<tag>().contract("tag").unwrap().input_schema().as_json().to_string().contains("x-")
    );
}
