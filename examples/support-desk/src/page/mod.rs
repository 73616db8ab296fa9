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
use contract_runtime::{Principal, Proposal, inbox::Inbox, provider::Model};
use script::Script;
use session::Sessions;
use sign_in::SignIn;

use crate::{desk::Desk, tools::TENANT};

const LARGEST_FORM: usize = 64 * 1024;

/// The site, for a server that listens on `address`. `authenticate` turns a name and a password into an approver.
///
/// Without a `model`, a script answers in the chat.
///
/// # Errors
/// When the model's provider cannot take the tools.
pub fn router(
    desk: &Desk,
    model: Option<Box<dyn Model>>,
    address: SocketAddr,
    authenticate: impl Fn(&str, &str) -> Option<Principal> + Send + Sync + 'static,
) -> Result<Router> {
    let sessions = Sessions::default();
    let chat = chat::routes(desk, model.unwrap_or(Box::new(Script)), sessions.clone())?;
    let inbox = inbox(desk.clone(), sessions.clone());
    let hosts = Arc::new([address.to_string(), format!("localhost:{}", address.port())]);
    Ok(Router::new()
        .route("/sign-in", get(sign_in::form).post(sign_in::submit))
        .route("/sign-out", post(sign_in::sign_out))
        .with_state(SignIn { authenticate: Arc::new(authenticate), sessions, inbox: inbox.clone() })
        .merge(chat)
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
        .layer(middleware::from_fn_with_state(hosts, guard::own_site_only))
        .fallback_service(inbox))
}

fn inbox(desk: Desk, sessions: Sessions) -> Inbox {
    Inbox::new("/", desk.approver.clone(), move |request| ready(sessions.find(&request.headers)))
        .with_name("Support desk")
        .with_link("Try the chat", "/chat")
        .with_sign_in("/sign-in?next=")
        .with_sign_out("/sign-out")
        .with_toolbox(desk.toolbox.clone(), move |proposal: Proposal| {
            let asker = proposal.principal();
            ready((asker.tenant() == Some(TENANT)).then(|| desk.session(asker.id())))
        })
        // An MCP client starts its own write, by calling again.
        .run_on_approval_if(|proposal| proposal.references().contains_key("chat"))
}
