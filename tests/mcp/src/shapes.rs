//! Arguments and results of every shape.

use std::collections::BTreeMap;

use contract_runtime::{
    Content, DynamicTool, Image, Invocation, Progress, ToolboxBuilder, marker::WithApprovals, tool,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::User;

pub(crate) fn add_to(builder: ToolboxBuilder<User, WithApprovals>) -> ToolboxBuilder<User, WithApprovals> {
    let promise = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let nothing = json!({"type": "object", "properties": {}});
    let broken = DynamicTool::read("break_promise", "Return the wrong type.", nothing.clone(), |_| {
        Box::pin(async { Ok(Content::data(json!({"n": "seven"})).text("Seven.")) })
    });
    let prose = DynamicTool::read("only_prose", "Return no data, despite a schema.", nothing, |_| {
        Box::pin(async { Ok(Content::new().text("Seven.")) })
    });
    builder
        .tool::<numbers>()
        .tool::<maybe>()
        .tool::<anything>()
        .tool::<labels>()
        .tool::<forest>()
        .tool::<chain>()
        .tool::<chart>()
        .tool::<not_a_number>()
        .tool::<count>()
        .tools(broken.output_schema(promise.clone()))
        .tools(prose.output_schema(promise))
}

#[derive(Serialize, JsonSchema)]
struct Numbers {
    long: Option<u64>,
    wide: Option<String>,
    real: Option<f64>,
}

/// Give numbers back.
#[tool(read)]
async fn numbers(long: Option<u64>, wide: Option<u128>, real: Option<f64>) -> Numbers {
    Numbers { long, wide: wide.map(|wide| wide.to_string()), real }
}

#[derive(Serialize, JsonSchema)]
struct Row {
    extra: Value,
}

/// Give a row, or none.
#[tool(read)]
async fn maybe(some: bool) -> Option<Row> {
    some.then(|| Row { extra: json!([1]) })
}

/// Give back any JSON.
#[tool(read)]
async fn anything(json: String) -> serde_json::Result<Value> {
    serde_json::from_str(&json)
}

/// Give a map with these keys.
#[tool(read)]
async fn labels(keys: Vec<String>) -> BTreeMap<String, String> {
    keys.into_iter().map(|key| (key, "[1]".into())).collect()
}

#[derive(Serialize, JsonSchema)]
struct Tree {
    children: Vec<Tree>,
}

/// Give a list whose schema has definitions.
#[tool(read)]
async fn forest() -> Vec<Tree> {
    vec![Tree { children: vec![Tree { children: Vec::new() }] }]
}

#[derive(Serialize, JsonSchema)]
struct Chain(Vec<Chain>);

/// Give a list whose schema refers to its own root.
#[tool(read)]
async fn chain() -> Chain {
    Chain(vec![Chain(vec![Chain(Vec::new())])])
}

/// Give data, text and an image.
#[tool(read)]
async fn chart() -> Content<Row> {
    Content::data(Row { extra: json!(1) }).text("One.").image(Image::new("image/png", b"png"))
}

/// Give what JSON cannot hold.
#[tool(read)]
async fn not_a_number() -> Vec<f64> {
    vec![f64::NAN]
}

/// Report progress, some of it out of order.
#[tool(read)]
async fn count(invocation: &Invocation) {
    for done in [1.0, 2.0, 2.0, f64::NAN, 1.0, 3.0] {
        invocation.report(Progress::new(done).with_total(3).with_message("counting"));
    }
}
