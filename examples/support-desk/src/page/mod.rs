//! The approval page. To use it in your own service, copy this folder and `templates/`, and give [`router`] your
//! own sign-in.
//!
//! It runs no script. Askama escapes markup, and the library's previews make invisible characters visible.

mod decide;
mod error;
mod guard;
mod inbox;
mod session;
mod sign_in;

use std::{net::SocketAddr, sync::Arc};

use askama::Template;
use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::header,
    middleware,
    response::Html,
    routing::{get, post},
};
use contract_runtime::{Approver, Principal};

use error::PageError;
use session::Sessions;

const LARGEST_FORM: usize = 64 * 1024;

type Authenticate = dyn Fn(&str, &str) -> Option<Principal> + Send + Sync;

#[derive(Clone)]
struct App {
    approver: Approver,
    authenticate: Arc<Authenticate>,
    sessions: Sessions,
}

/// The page, for a server that listens on `address`. `authenticate` turns a name and a password into an approver.
pub fn router(
    approver: Approver,
    address: SocketAddr,
    authenticate: impl Fn(&str, &str) -> Option<Principal> + Send + Sync + 'static,
) -> Router {
    let hosts = Arc::new([address.to_string(), format!("localhost:{}", address.port())]);
    Router::new()
        .route("/", get(inbox::list))
        .route("/proposals/{id}", get(inbox::show).post(decide::submit))
        .route("/sign-in", get(sign_in::form).post(sign_in::submit))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/style.css", get(([(header::CONTENT_TYPE, "text/css")], include_str!("style.css"))))
        .fallback(async || PageError::not_found())
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
        .layer(middleware::from_fn_with_state(hosts, guard::own_site_only))
        .with_state(App { approver, authenticate: Arc::new(authenticate), sessions: Sessions::default() })
}

fn render(template: &impl Template) -> Result<Html<String>, PageError> {
    Ok(Html(template.render().map_err(anyhow::Error::from)?))
}
