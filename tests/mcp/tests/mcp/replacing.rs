//! A toolbox that is replaced while it is served, and the trace that a call comes with.

use contract_runtime::{Invocation, Toolbox, tool};
use mcp_tests::User;
use serde_json::json;

use crate::{
    client::STATELESS,
    rig::{EVERY_WAY, Rig, Way},
};

/// Give the call's trace.
#[tool(read)]
async fn trace(invocation: &Invocation) -> Option<String> {
    invocation.trace_parent().map(str::to_owned)
}

fn only_trace() -> Toolbox<User> {
    Toolbox::builder().tool::<trace>().build().unwrap()
}

#[tokio::test]
async fn clients_are_told_when_the_toolbox_is_replaced() {
    // A session on HTTP would be told on a stream that this client does not open.
    for way in EVERY_WAY.into_iter().filter(|way| matches!(way, Way::Pipe(_) | Way::Http(STATELESS))) {
        let mut rig = Rig::new();
        let replacer;
        (rig.server, replacer) = rig.server.replaceable();
        let mut client = rig.reach(way, "ada").await;
        assert_eq!(client.open(json!({})).await["capabilities"]["tools"]["listChanged"], true);
        if client.revision == STATELESS {
            client
                .request("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}))
                .await;
        }
        assert!(client.tools().await.len() > 1);

        replacer.replace(only_trace());
        assert_eq!(client.receive().await["method"], "notifications/tools/list_changed");
        assert_eq!(client.tools().await.len(), 1);
    }
}

#[tokio::test]
async fn a_well_formed_traceparent_reaches_the_tool() {
    let rig = Rig::new().with(|_| contract_runtime::mcp::Server::new("bank", "1", only_trace()));
    let good = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let mut client = rig.connect(Way::Http(STATELESS), "ada").await;
    for (sent, expected) in [(good, json!(good)), ("00-x\r\nevil: 1", json!(null))] {
        let params = json!({"name": "trace", "_meta": {"traceparent": sent}});
        assert_eq!(client.request("tools/call", params).await["result"]["structuredContent"], expected);
    }
    let message = client.message("tools/call", json!({"name": "trace"}));
    let response =
        client.endpoint().post(STATELESS, &message).header("traceparent", good).send().await.unwrap();
    assert!(response.text().await.unwrap().contains(good));
}
