//! The other ways from argument text to result text.

use std::{convert::Infallible, marker::PhantomData};

use anyhow::{Context, Result, bail, ensure};
use contract_benchmarks::{rmcp_server::RmcpServer, tools::Arguments};
use jsonschema::Validator;
use rig_agent::tool::{Tool, ToolContext, ToolSet};
use rmcp::{
    RoleServer,
    handler::server::tool::ToolCallContext,
    model::{CallToolRequestParams, CallToolResponse, ContentBlock, RequestId},
    service::{RequestContext, RunningService, serve_directly},
};
use serde_json::Value;
use tokio::io::{self, DuplexStream};

/// Checks the arguments, though not the result.
pub async fn validated<A: Arguments>(validator: &Validator, text: &str) -> Result<String> {
    let value: Value = serde_json::from_str(text)?;
    ensure!(validator.is_valid(&value), "the arguments are outside the schema");
    Ok(serde_json::to_string(&serde_json::from_value::<A>(value)?.call().await)?)
}

/// rmcp's router. It wants a peer, so a server runs on a stream that stays silent.
pub struct Rmcp {
    running: RunningService<RoleServer, RmcpServer>,
    request: RequestContext<RoleServer>,
    _client: DuplexStream,
}

impl Rmcp {
    pub fn start() -> Self {
        let (client, server) = io::duplex(1);
        let running = serve_directly(RmcpServer::default(), server, None);
        let request = RequestContext::new(RequestId::Number(1), running.peer().clone());
        Self { running, request, _client: client }
    }

    pub async fn call(&self, tool: &'static str, text: &str) -> Result<String> {
        let server = self.running.service();
        let params = CallToolRequestParams::new(tool).with_arguments(serde_json::from_str(text)?);
        let response = server.router.call(ToolCallContext::new(server, params, self.request.clone())).await?;
        let CallToolResponse::Complete(mut result) = response else { bail!("the call is not complete") };
        match result.content.pop().context("the result is empty")? {
            ContentBlock::Text(block) => Ok(block.text),
            other => bail!("the result is no text: {other:?}"),
        }
    }
}

/// rig's tool set, with one tool.
pub struct Rig(ToolSet);

impl Rig {
    pub fn of<A: Arguments>() -> Self {
        Self(ToolSet::from_tools(vec![RigTool::<A>(PhantomData)]))
    }

    pub async fn call(&self, tool: &str, text: &str) -> String {
        self.0.execute(tool, text, &mut ToolContext::default()).await.output().render()
    }
}

struct RigTool<A>(PhantomData<A>);

impl<A: Arguments> Tool for RigTool<A> {
    const NAME: &str = A::TOOL;
    type Args = A;
    type Output = A::Output;
    type Error = Infallible;

    fn description(&self) -> String {
        A::TOOL.into()
    }

    fn parameters(&self) -> Value {
        schemars::schema_for!(A).to_value()
    }

    async fn call(&self, _: &mut ToolContext, arguments: A) -> Result<A::Output, Infallible> {
        Ok(arguments.call().await)
    }
}
