//! `support-desk serve`

use std::{future::ready, net::Ipv4Addr, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use axum::http::{header::AUTHORIZATION, request::Parts};
use contract_runtime::mcp::Refusal;
use tokio::net::TcpListener;

use crate::{
    accounts::Accounts,
    desk::{Desk, Storage},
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
}

/// Serves MCP at `/mcp` and the approval page at `/`, until it is interrupted.
pub async fn run(Args { port, accounts: file }: Args, storage: &Storage) -> Result<()> {
    let accounts = Arc::new(Accounts::load(&file).with_context(|| format!("cannot use {}", file.display()))?);
    let desk = Desk::open(storage).await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    let address = listener.local_addr()?;

    let approvers = Arc::clone(&accounts);
    let page = page::router(desk.approver.clone(), address, move |name, password| {
        approvers.approver(name, password)
    });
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
    say(format_args!("Credentials:   {}", file.display()))?;
    let app = page.route_service("/mcp", mcp.clone());
    tokio::select! {
        ended = axum::serve(listener, app) => ended?,
        () = stop.cancelled() => {}
    }
    // This waits for writes. Waiting for connections too would let one stalled client hold the process.
    mcp.shut_down().await;
    Ok(())
}

fn bearer(request: &Parts) -> Option<&str> {
    let (scheme, token) = request.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
