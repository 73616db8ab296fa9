use contract_runtime::{Effect, mcp::Server};
use serde_json::{Value, json};

use crate::{
    client::{OLDEST, SESSIONS, STATELESS, code, opening, text},
    rig::{EVERY_WAY, Rig, Way, payment},
};

#[tokio::test]
async fn the_server_introduces_itself_in_the_clients_revision() {
    let rig = Rig::new().with(|server| server.with_title("The bank").with_instructions("Be careful."));
    let identity = json!({"name": "bank", "title": "The bank", "version": "1.2.3"});
    for way in EVERY_WAY {
        let mut client = rig.reach(way, "ada").await;
        let said = client.open(json!({})).await;
        assert_eq!(
            (&said["instructions"], &said["capabilities"]),
            (&json!("Be careful."), &json!({"tools": {}}))
        );
        if client.revision == STATELESS {
            assert_eq!(said["supportedVersions"], json!([OLDEST, SESSIONS, STATELESS]));
            assert_eq!(said["_meta"]["io.modelcontextprotocol/serverInfo"], identity);
        } else {
            assert_eq!((&said["protocolVersion"], &said["serverInfo"]), (&json!(client.revision), &identity));
        }
    }
}

#[tokio::test]
async fn an_older_client_is_offered_a_revision_that_is_served() {
    let (mut client, _) = Rig::new().pipe(OLDEST, "ada");
    let said = client.request("initialize", opening("2024-11-05", &json!({}))).await;
    assert_eq!(said["result"]["protocolVersion"], SESSIONS);
}

#[tokio::test]
async fn every_tool_is_listed_in_order_and_says_whether_it_only_reads() {
    let rig = Rig::new();
    let toolbox = mcp_tests::tools(rig.approvals.clone()).build().unwrap();
    for way in EVERY_WAY {
        let tools = rig.connect(way, "ada").await.tools().await;
        assert_eq!(tools.len(), toolbox.contracts().len());
        for (tool, contract) in tools.iter().zip(toolbox.contracts()) {
            let reads = contract.effect() == Effect::Read;
            assert_eq!((&tool["name"], &tool["title"]), (&json!(contract.name()), &json!(contract.title())));
            assert_eq!(tool["description"], contract.description());
            assert_eq!(
                tool["annotations"],
                json!({"readOnlyHint": reads, "destructiveHint": !reads, "idempotentHint": reads})
            );
            assert_eq!(tool.get("outputSchema").is_some(), contract.output_schema().is_some());
        }
    }
}

#[tokio::test]
async fn the_input_schema_is_strict_and_has_no_bound_that_a_double_cannot_hold() {
    let mut client = Rig::new().connect(Way::Pipe(STATELESS), "ada").await;
    let expected = json!({
        "type": "object",
        "properties": {"to": {"type": "string"}, "cents": {"type": "integer", "minimum": 0}},
        "required": ["to", "cents"],
        "additionalProperties": false,
    });
    assert_eq!(client.tool("pay").await["inputSchema"], expected);
    assert_eq!(client.tool("numbers").await["inputSchema"]["required"], json!(["long", "wide", "real"]));
}

#[tokio::test]
async fn an_exclusive_bound_that_a_double_cannot_hold_is_left_out_too() {
    let mut client = Rig::new().connect(Way::Pipe(STATELESS), "ada").await;
    let wide = &client.tool("numbers").await["inputSchema"]["properties"]["wide"];
    assert_eq!(wide["anyOf"][0], json!({"type": "integer", "minimum": 0}));
}

#[tokio::test]
async fn older_revisions_get_only_object_schemas_with_object_properties() {
    for revision in [OLDEST, SESSIONS] {
        let tools = Rig::new().connect(Way::Pipe(revision), "ada").await.tools().await;
        for schema in
            tools.iter().flat_map(|tool| [tool.get("inputSchema"), tool.get("outputSchema")]).flatten()
        {
            assert_eq!(schema["type"], "object");
            let mut properties = schema["properties"].as_object().into_iter().flat_map(|map| map.values());
            assert!(properties.all(Value::is_object), "{schema}");
        }
    }
}

#[tokio::test]
async fn a_wrapped_schema_still_follows_its_references() {
    let mut client = Rig::new().connect(Way::Pipe(OLDEST), "ada").await;
    let cases = [
        ("forest", json!([{"children": [{"children": []}]}]), json!([{"children": [7]}])),
        ("chain", json!([[[]]]), json!([{"result": []}])),
    ];
    for (tool, good, bad) in cases {
        let validator = jsonschema::validator_for(&client.tool(tool).await["outputSchema"]).unwrap();
        assert!(validator.is_valid(&json!({"result": good})), "{tool}");
        assert!(!validator.is_valid(&json!({"result": bad})), "{tool}");
        assert!(!validator.is_valid(&good), "{tool}");
    }
}

#[tokio::test]
async fn a_cursor_is_refused_since_none_is_ever_given() {
    let mut client = Rig::new().connect(Way::Pipe(SESSIONS), "ada").await;
    assert_eq!(client.request("tools/list", json!({"cursor": "2"})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_filtered_tool_does_not_exist_for_that_caller() {
    let rig = Rig::new().with(|server| {
        server.with_tool_filter(|user, tool| user.name == "ada" || !["pay", "whoami"].contains(&tool.name()))
    });
    for way in EVERY_WAY {
        let (mut ada, mut guest) = (rig.connect(way, "ada").await, rig.connect(way, "guest").await);
        assert_eq!(ada.tools().await.len(), guest.tools().await.len() + 2);
        assert_eq!(code(&ada.call("whoami", json!({})).await), "ok");

        let missing = guest.request("tools/call", json!({"name": "no_such_thing"})).await["error"].take();
        assert_eq!(missing["code"], -32602);
        for name in ["pay", "whoami", "whoamy"] {
            let refused = guest.request("tools/call", json!({"name": name, "arguments": payment(5)})).await;
            assert_eq!(refused["error"], missing);
        }
    }
}

#[tokio::test]
async fn a_panic_in_the_filter_hides_the_tool_and_one_in_the_hint_loses_only_the_hint() {
    let panicky = |server: Server<_>| {
        server
            .with_tool_filter(|_, tool| tool.name() != "whoami" || panic!("no idea"))
            .with_approval_hint(|_| panic!("no idea"))
    };
    let mut client = Rig::new().with(panicky).connect(Way::Pipe(STATELESS), "ada").await;
    assert_eq!(client.request("tools/call", json!({"name": "whoami"})).await["error"]["code"], -32602);
    assert!(text(&client.call("pay", payment(5)).await).contains("It can be approved in the application"));
}
