//! The desk's web site: its own sign-in, with the library's inbox and chat behind it.

mod chat;
mod error;
mod guard;
mod script;
mod session;
mod sign_in;

use std::{future::ready, net::SocketAddr, sync::Arc};

use anyhow::Result;
use axum::{
    Router,
    extract::DefaultBodyLimit,
    middleware,
    routing::{get, post},
};
use contract_runtime::{Approver, Principal, Proposal, ai_sdk::Chat, inbox::Inbox, provider::Model};
use script::Script;
use session::Sessions;
use sign_in::SignIn;

use crate::{
    desk::Desk,
    tools::{self, TENANT},
};

const LARGEST_FORM: usize = 64 * 1024;

/// The sign-in and the inbox, for a server that listens on `address`. `authenticate` turns a name and a password into an
/// approver.
pub fn router(
    approver: Approver,
    address: SocketAddr,
    authenticate: impl Fn(&str, &str) -> Option<Principal> + Send + Sync + 'static,
) -> Router {
    let sessions = Sessions::default();
    let inbox = inbox(approver, sessions.clone());
    site(SignIn { authenticate: Arc::new(authenticate), sessions, inbox }, Router::new(), address)
}

/// The same with a chat, which is also given by itself so that it can be shut down. Without a `model`, a script answers.
///
/// # Errors
/// When the model's provider cannot take the tools.
pub fn router_with_chat(
    desk: &Desk,
    model: Option<Box<dyn Model>>,
    address: SocketAddr,
    authenticate: impl Fn(&str, &str) -> Option<Principal> + Send + Sync + 'static,
) -> Result<(Router, Chat<tools::Session>)> {
    let (sessions, shop) = (Sessions::default(), desk.clone());
    let (pages, chat) = chat::routes(desk, model.unwrap_or(Box::new(Script)), sessions.clone())?;
    let inbox = inbox(desk.approver.clone(), sessions.clone())
        .with_link("Try the chat", "/chat")
        .with_toolbox(desk.toolbox.clone(), move |proposal: Proposal| {
            let asker = proposal.principal();
            ready((asker.tenant() == Some(TENANT)).then(|| shop.session(asker.id())))
        })
        // An MCP client starts its own write, by calling again.
        .run_on_approval_if(|proposal| proposal.references().contains_key("chat"))?;
    Ok((site(SignIn { authenticate: Arc::new(authenticate), sessions, inbox }, pages, address), chat))
}

fn site(sign_in: SignIn, pages: Router, address: SocketAddr) -> Router {
    let hosts = Arc::new([address.to_string(), format!("localhost:{}", address.port())]);
    let inbox = sign_in.inbox.clone();
    Router::new()
        .route("/sign-in", get(sign_in::form).post(sign_in::submit))
        .route("/sign-out", post(sign_in::sign_out))
        .with_state(sign_in)
        .merge(pages)
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
        .layer(middleware::from_fn_with_state(hosts, guard::own_site_only))
        .fallback_service(inbox)
}

fn inbox(approver: Approver, sessions: Sessions) -> Inbox {
    Inbox::new("/", approver, move |request| ready(sessions.find(&request.headers)))
        .with_name("Support desk")
        .with_sign_in("/sign-in?next=")
        .with_sign_out("/sign-out")
}
