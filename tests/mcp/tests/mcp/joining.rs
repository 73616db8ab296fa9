//! The tools inside an application's own rmcp server.

use std::sync::Arc;

use contract_runtime::mcp::Server;
use mcp_tests::User;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    handler::server::{
        router::tool::{ToolRoute, ToolRouter},
        tool::ToolCallContext,
    },
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult, PaginatedRequestParams,
        Tool,
    },
    service::RequestContext,
};
use serde_json::json;
use tokio::io::duplex;

use crate::{
    client::{Client, SESSIONS, STATELESS, code},
    forms::{Asked, yes},
    rig::Rig,
};

enum Tools {
    Routed(ToolRouter<Application>),
    ByHand(Box<Server<User>>),
}

struct Application {
    user: User,
    tools: Tools,
}

impl ServerHandler for Application {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(match &self.tools {
            Tools::Routed(router) => router.list_all(),
            Tools::ByHand(server) => server.rmcp_tools(&self.user, &request),
        }))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match &self.tools {
            Tools::Routed(router) => router.call(ToolCallContext::new(self, params, request)).await,
            Tools::ByHand(server) => server.rmcp_call(&self.user, params, &request).await,
        }
    }
}

async fn connect(rig: &Rig, tools: Tools, revision: &'static str) -> Client {
    let ((to_server, input), (output, from_server)) = (duplex(4096), duplex(4096));
    let application = Application { user: rig.user("ada"), tools };
    tokio::spawn(async { rmcp::serve_server(application, (input, output)).await.unwrap().waiting().await });
    let mut client = Client::on_pipe(revision, from_server, to_server);
    client.open(json!({"elicitation": {}})).await;
    client
}

#[tokio::test]
async fn routes_work_beside_the_applications_own_and_keep_their_gates() {
    for revision in [SESSIONS, STATELESS] {
        let rig = Rig::new().with_forms();
        let own = Tool::new("own", "The application's.", Arc::default());
        let mut router = ToolRouter::new().with_route(ToolRoute::new_dyn(own, |_| {
            Box::pin(async { Ok(CallToolResult::structured(json!({"own": true})).into()) })
        }));
        router.merge(rig.server.clone().into_rmcp_router(|app: &Application, _| Ok(app.user.clone())));
        let mut client = connect(&rig, Tools::Routed(router), revision).await;

        assert_eq!(client.call("own", json!({})).await["structuredContent"], json!({"own": true}));
        assert_eq!(code(&client.call("whoami", json!({"extra": 1})).await), "invalid_arguments");
        assert_eq!(code(&Asked::by(&mut client).await.answer(&mut client, yes()).await), "ok");
        let paid = client.call("payments", json!({})).await["structuredContent"].take();
        assert_eq!(paid, json!({"result": [5]}));
        assert!(jsonschema::is_valid(&client.tool("payments").await["outputSchema"], &paid));
    }
}

#[tokio::test]
async fn a_hand_written_handler_follows_the_revision_and_the_filter() {
    for (revision, expected) in [(SESSIONS, json!({"result": []})), (STATELESS, json!([]))] {
        let rig = Rig::new().with(|server| server.with_tool_filter(|_, tool| tool.name() == "payments"));
        let mut client = connect(&rig, Tools::ByHand(Box::new(rig.server.clone())), revision).await;
        let [tool] = &client.tools().await[..] else { panic!("not one tool") };
        assert_eq!(client.call("payments", json!({})).await["structuredContent"], expected);
        assert!(jsonschema::is_valid(&tool["outputSchema"], &expected));
        assert_eq!(client.request("tools/call", json!({"name": "whoami"})).await["error"]["code"], -32602);
    }
}
