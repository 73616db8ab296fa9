//! Serves the fixture's tools to other MCP clients.

mod as_client;

use std::{future::ready, net::Ipv4Addr, sync::Arc};

use anyhow::Result;
use axum::{
    Router,
    extract::{Path, State},
    http::StatusCode,
    routing::post,
};
use clap::Parser;
use contract_runtime::{Approvals, Approver, Principal, ProposalId, mcp::Server};
use mcp_tests::{Bank, User};
use tokio::net::TcpListener;

#[derive(Parser)]
struct Options {
    /// Serve HTTP on a free loopback port and print its URL, in place of stdio
    #[arg(long)]
    http: bool,
    /// Take the client's form as approval
    #[arg(long)]
    form: bool,
    /// Be a client of this server instead
    #[arg(long, value_name = "URL")]
    client: Option<String>,
}

#[tokio::main]
async fn main() -> Result<()> {
    let (options, (approvals, approver)) = (Options::parse(), Approvals::in_memory());
    if let Some(url) = &options.client {
        return as_client::run(url).await;
    }
    let mut server = Server::new("fixture", "1.0.0", mcp_tests::tools(approvals).build()?);
    if options.form {
        server = server.with_form_approval(approver.clone());
    }
    let guest = User { name: "guest".into(), bank: Arc::<Bank>::default() };
    if !options.http {
        return Ok(server.serve_stdio(guest).await?);
    }

    // The conformance suite sends no credential.
    let service = server.into_http_service(move |request| {
        ready(Ok(User::of_request(&request, &guest.bank).unwrap_or_else(|| guest.clone())))
    });
    let app = Router::new().route("/approve/{id}", post(approve)).route_service("/mcp", service);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app.with_state(approver)).await?)
}

async fn approve(State(approver): State<Approver>, Path(id): Path<ProposalId>) -> StatusCode {
    let manager = Principal::new("manager");
    let decision = async { approver.approve(id, approver.get(id, &manager).await?.digest(), &manager).await };
    decision.await.map_or(StatusCode::CONFLICT, |_| StatusCode::NO_CONTENT)
}
