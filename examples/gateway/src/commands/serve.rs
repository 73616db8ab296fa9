//! `gateway serve`

use std::{future::ready, net::Ipv4Addr, sync::Arc};

use anyhow::{Context, Result, ensure};
use approvals_cli::{stop, terminal::say};
use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header::WWW_AUTHENTICATE},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
    routing::get,
    serve::ListenerExt,
};
use contract_runtime::{Principal, inbox::Inbox, mcp::Refusal};
use tokio::net::TcpListener;

use crate::{
    accounts::Accounts,
    files::{Agent, Files},
    running::{Gateway, Options},
};

const INBOX: &str = "/inbox";

/// Far more than one person's hosts need. A client that never ends its sessions is stopped here.
const MOST_SESSIONS: usize = 128;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// The port on 127.0.0.1, or 0 for any free one
    #[arg(long, default_value_t = 8788)]
    port: u16,
}

/// Serves MCP at `/mcp` and the inbox at `/inbox`, until it is interrupted.
pub async fn run(Args { options, port }: Args, files: Files) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    let (address, file) = (listener.local_addr()?, files.accounts());
    // A mistyped path must not leave credentials behind.
    ensure!(files.config.is_file(), "there is no file {}", files.config.display());
    let accounts = Arc::new(Accounts::load(&file).with_context(|| format!("cannot use {}", file.display()))?);
    let (mut gateway, server, replacer) = Gateway::start(files, &options).await?;

    let inbox =
        Inbox::new(INBOX, gateway.approver.clone(), |request| ready(request.extensions.get().cloned()));
    let pages = Router::new()
        .nest_service(INBOX, inbox.with_name("Gateway"))
        .layer(middleware::from_fn_with_state(Arc::clone(&accounts), sign_in));
    let mcp = server
        .with_approval_url(move |proposal| format!("http://{address}{INBOX}/proposals/{}", proposal.id()))
        .into_http_service(move |request| {
            ready(if accounts.admits_client(&request.headers) {
                Ok(Agent)
            } else {
                Err(Refusal::unauthorized())
            })
        })
        .with_max_sessions_per_caller(MOST_SESSIONS);
    let app =
        Router::new().merge(pages).route("/", get(Redirect::to(INBOX))).route_service("/mcp", mcp.clone());

    let stop = stop::on_signal()?;
    say(format_args!("Inbox:        http://{address}{INBOX}\nMCP endpoint: http://{address}/mcp"))?;
    say(format_args!("Credentials:  {}", file.display()))?;
    // Events are small writes, which Nagle's algorithm would hold back.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let ended = tokio::select! {
        ended = axum::serve(listener, app) => ended.map_err(Into::into),
        ended = gateway.follow_changes(&replacer) => ended,
        () = stop.cancelled() => Ok(()),
    };
    mcp.shut_down().await;
    gateway.shut_down().await;
    ended
}

async fn sign_in(State(accounts): State<Arc<Accounts>>, mut request: Request, inbox: Next) -> Response {
    let Some(person) = accounts.approver(request.headers()) else {
        let challenge = [(WWW_AUTHENTICATE, r#"Basic realm="Gateway inbox", charset="UTF-8""#)];
        let text = "Sign in with a name and password from the gateway's accounts file.";
        return (StatusCode::UNAUTHORIZED, challenge, text).into_response();
    };
    request.extensions_mut().insert::<Principal>(person);
    inbox.run(request).await
}
