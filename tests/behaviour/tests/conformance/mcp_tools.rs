//! The tools of real MCP servers, adapted, against their own schemas.

use std::fs;

use contract_runtime::{
    Call, DynamicTool, ExportOptions, Provider, Toolbox,
    lock::Lock,
    testing::{assert_contracts, sample_arguments},
};
use serde_json::Value;

#[tokio::test]
#[ignore = "needs CONTRACT_TEST_DATA"]
async fn every_tool_builds_and_exports_and_gets_only_valid_calls() {
    let (mut tools, mut calls, mut not_strict) = (0, 0, 0);
    for file in crate::json_files("mcp-tools") {
        for listed in serde_json::from_str::<Vec<Value>>(&fs::read_to_string(file).unwrap()).unwrap() {
            let (name, schema) = (listed["name"].as_str().unwrap(), &listed["inputSchema"]);
            let echo =
                DynamicTool::read(name, listed["description"].as_str().unwrap(), schema.clone(), |call| {
                    Box::pin(async move { Ok(call.arguments().clone()) })
                });
            let toolbox = Toolbox::builder().tools(echo.adapt()).build().unwrap();
            for &provider in Provider::ALL {
                // A request to Claude may have 16 strict unions, and each optional property is one.
                if let Err(error) = toolbox.export(provider) {
                    assert!(matches!(provider, Provider::Anthropic | Provider::Bedrock), "{error}");
                    toolbox.export_with(provider, &ExportOptions::new().with_non_strict([name])).unwrap();
                    println!("{error}");
                    not_strict += 1;
                }
            }
            let lock = Lock::of(&toolbox);
            assert!(lock.to_string().parse::<Lock>().unwrap().compare(&lock).is_unchanged(), "{name}");
            assert_contracts(&toolbox);

            let oracle = jsonschema::options().should_validate_formats(true).build(schema).unwrap();
            let before = calls;
            for sample in sample_arguments(toolbox.contract(name).unwrap().input_schema(), 1) {
                let outcome = toolbox.dispatch(&(), &Call::new("1", name, sample.to_string())).await;
                let Some(received) = outcome.json() else { continue };
                assert!(oracle.is_valid(&serde_json::from_str(received).unwrap()), "{name} got {received}");
                calls += 1;
            }
            assert!(calls > before, "no call reached {name}");
            tools += 1;
        }
    }
    assert_eq!(tools, 238);
    println!("{tools} tools got {calls} calls; {not_strict} exports were not strict");
}
