//! The least that a gateway on rmcp can do: it passes each call to one server, and checks nothing.

use std::{env, process::Stdio};

use anyhow::{Context, Result};
use rmcp::{
    ErrorData, RoleClient, RoleServer, ServerHandler, ServiceExt,
    model::{CallToolRequestParams, CallToolResponse, ProtocolVersion},
    service::{ClientLifecycleMode, RequestContext, RunningService, serve_client_with_lifecycle},
    transport::stdio_pipes,
};
use tokio::process::Command;

struct Relay(RunningService<RoleClient, ()>);

impl ServerHandler for Relay {
    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0
            .call_tool_once(params)
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

/// Relays standard input and output to this program's server `name`, in the revision that the gateway would choose.
pub async fn serve(name: &str) -> Result<()> {
    let mut server =
        Command::new(env::current_exe()?).arg(name).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let pipes = server.stdout.take().zip(server.stdin.take()).context("no pipes to the server")?;
    let lifecycle = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let relay = Relay(serve_client_with_lifecycle((), pipes, lifecycle).await?);
    relay.serve(stdio_pipes()).await?.waiting().await?;
    Ok(())
}
