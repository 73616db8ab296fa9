//! `support-desk serve`

use std::{future::ready, net::Ipv4Addr, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use axum::http::{header::AUTHORIZATION, request::Parts};
use contract_runtime::{mcp::Refusal, provider::Model};
use tokio::net::TcpListener;

use crate::{
    accounts::Accounts,
    desk::{Desk, Storage},
    model::ModelChoice,
    page, stop,
    terminal::say,
};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1, or 0 for any free one
    #[arg(long, default_value_t = 8787)]
    port: u16,
    /// Bearer tokens of MCP clients, and passwords of approvers. It is generated if it is missing
    #[arg(long, value_name = "FILE", default_value = "support-desk-accounts.json")]
    accounts: PathBuf,
    /// Have the model below answer in the chat page, in place of a script. Its flags imply this
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    /// Turns `--live` on if the command line names a model. One that is only in the environment is left alone.
    #[must_use]
    pub fn live_if(self, names_model: bool) -> Self {
        Self { live: self.live || names_model, ..self }
    }
}

/// Serves MCP at `/mcp`, the inbox at `/` and a chat at `/chat`, until it is interrupted.
pub async fn run(Args { port, accounts: file, live, model }: Args, storage: &Storage) -> Result<()> {
    let accounts = Arc::new(Accounts::load(&file).with_context(|| format!("cannot use {}", file.display()))?);
    let model: Option<Box<dyn Model>> = if live { Some(Box::new(model.connect()?)) } else { None };
    let desk = Desk::open(storage).await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    let address = listener.local_addr()?;

    let approvers = Arc::clone(&accounts);
    let (page, chat) = page::router_with_chat(&desk, model, address, move |name, password| {
        approvers.approver(name, password)
    })?;
    let approvals = desk.approvals.clone();
    let mcp = super::mcp::server(&desk)
        .with_approval_hint(move |proposal| {
            format!("A member of staff can approve it at http://{address}/proposals/{}", proposal.id())
        })
        .into_http_service(move |request| {
            let customer = bearer(&request).and_then(|bearer| accounts.customer(bearer));
            ready(customer.map(|customer| desk.session(customer)).ok_or_else(Refusal::unauthorized))
        });

    let stop = stop::on_signal()?;
    say(format_args!("Approval page: http://{address}/\nMCP endpoint:  http://{address}/mcp"))?;
    say(format_args!("Chat:          http://{address}/chat\nCredentials:   {}", file.display()))?;
    let app = page.route_service("/mcp", mcp.clone());
    tokio::select! {
        ended = axum::serve(listener, app) => ended?,
        () = stop.cancelled() => {}
    }
    // These wait for writes. Waiting for connections too would let one stalled client hold the process.
    tokio::join!(mcp.shut_down(), chat.shut_down());
    approvals.shut_down().await;
    Ok(())
}

fn bearer(request: &Parts) -> Option<&str> {
    let (scheme, token) = request.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
