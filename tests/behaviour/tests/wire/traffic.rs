//! Recorded replies of real servers, against an independent reading of each.

use std::{env, fs, path::Path};

use contract_runtime::{
    Provider,
    provider::{Reply, StopReason},
};
use serde_json::{Map, Value, json};

fn compare(reply: &Reply, expected: &Value, body: &str) {
    if expected.get("library_gives").is_some() {
        assert_eq!((reply.stop_reason(), reply.calls().len()), (StopReason::Unsupported, 0));
        let feature = if body.contains("partialArgs") { "partialArgs" } else { "programmatic tool calling" };
        assert!(reply.stop_explanation().unwrap().contains(feature));
        return;
    }
    // The reading takes a gateway at its word, and notes where the server behind it says otherwise.
    if expected["note"].as_str().is_some_and(|note| note.contains("Truncated would be truer")) {
        assert_eq!((reply.stop_reason(), reply.calls().len()), (StopReason::Truncated, 0));
        return;
    }
    assert_eq!([reply.stop_reason().code(), reply.text()], [&expected["stop"], &expected["text"]]);
    let calls = expected["calls"].as_array().unwrap();
    assert_eq!(reply.calls().len(), calls.len());
    for (call, expected) in reply.calls().iter().zip(calls) {
        let arguments =
            serde_json::from_str(call.arguments()).unwrap_or(json!({"$unparsed": call.arguments()}));
        assert_eq!((call.name(), &arguments), (expected["name"].as_str().unwrap(), &expected["arguments"]));
        assert!(expected["id"].is_null() || expected["id"] == call.id());
    }
}

#[test]
#[ignore = "needs the public test data in CONTRACT_TEST_DATA"]
fn each_recorded_body_gives_what_is_expected() {
    let root = env::var_os("CONTRACT_TEST_DATA").expect("CONTRACT_TEST_DATA names the public test data");
    let read = |name: &str| fs::read_to_string(Path::new(&root).join("traffic").join(name)).expect(name);
    let all: Map<String, Value> = serde_json::from_str(&read("expected.json")).unwrap();
    assert!(!all.is_empty());
    for (name, expected) in &all {
        println!("{name}");
        let (provider, body): (Provider, _) = (name.split('/').next().unwrap().parse().unwrap(), read(name));
        let is_stream = Path::new(name).extension().is_some_and(|extension| extension == "sse");
        match if is_stream { provider.parse_stream(&body) } else { provider.parse_reply(&body) } {
            Ok(reply) => compare(&reply, expected, &body),
            Err(error) => assert_eq!(expected["error"], true, "{error}"),
        }
    }
}
