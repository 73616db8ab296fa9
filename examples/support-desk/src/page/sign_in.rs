//! Signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::{
    Form,
    extract::{Query, State, rejection::QueryRejection},
    http::{HeaderMap, StatusCode},
    response::{Html, IntoResponse, Redirect, Response},
};
use axum_extra::extract::CookieJar;
use contract_runtime::{Principal, ProposalId, inbox::Inbox};
use serde::Deserialize;

use super::{
    error::{PageError, render},
    session::Sessions,
};

type Authenticate = dyn Fn(&str, &str) -> Option<Principal> + Send + Sync;

#[derive(Clone)]
pub(super) struct SignIn {
    pub(super) authenticate: Arc<Authenticate>,
    pub(super) sessions: Sessions,
    pub(super) inbox: Inbox,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage {
    /// The name that was just refused.
    refused: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct Destination {
    proposal: Option<ProposalId>,
    next: Option<String>,
}

impl Destination {
    /// Only a path of this site, so that no link can send an approver on to another.
    fn path(self) -> String {
        let is_own = |path: &String| {
            path.starts_with('/')
                && !path.starts_with("//")
                && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
        };
        let proposal = self.proposal.map(|id| format!("/proposals/{id}"));
        self.next.filter(is_own).or(proposal).unwrap_or("/".into())
    }
}

#[derive(Deserialize)]
pub(super) struct Credentials {
    name: String,
    password: String,
}

#[derive(Deserialize)]
pub(super) struct SignOut {
    form_token: String,
}

pub(super) async fn form() -> Result<Html<String>, PageError> {
    render(&SignInPage { refused: None })
}

pub(super) async fn submit(
    State(SignIn { authenticate, sessions, .. }): State<SignIn>,
    destination: Result<Query<Destination>, QueryRejection>,
    cookies: CookieJar,
    Form(Credentials { name, password }): Form<Credentials>,
) -> Result<Response, PageError> {
    let Some(principal) = authenticate(&name, &password) else {
        return Ok((StatusCode::FORBIDDEN, render(&SignInPage { refused: Some(name) })?).into_response());
    };
    let next = Redirect::to(&destination.unwrap_or_default().0.path());
    Ok((sessions.start(principal, sessions.end(cookies))?, next).into_response())
}

pub(super) async fn sign_out(
    State(SignIn { sessions, inbox, .. }): State<SignIn>,
    headers: HeaderMap,
    Form(form): Form<SignOut>,
) -> Result<(CookieJar, Redirect), PageError> {
    if sessions.find(&headers).is_some_and(|person| !inbox.accepts_form_token(&person, &form.form_token)) {
        return Err(PageError::from_another_site());
    }
    Ok((sessions.end(CookieJar::from_headers(&headers)), Redirect::to("/sign-in")))
}
