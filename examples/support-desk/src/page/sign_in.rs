//! Signing in and out.

use askama::Template;
use axum::{
    Form,
    extract::{Query, State},
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
};
use axum_extra::extract::CookieJar;
use contract_runtime::ProposalId;
use serde::Deserialize;

use super::{App, PageError, render, session::Session};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage {
    refused: bool,
}

#[derive(Deserialize)]
pub(super) struct Destination {
    proposal: Option<ProposalId>,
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
    render(&SignInPage { refused: false })
}

pub(super) async fn submit(
    State(app): State<App>,
    Query(destination): Query<Destination>,
    cookies: CookieJar,
    Form(credentials): Form<Credentials>,
) -> Result<Response, PageError> {
    let Some(principal) = (app.authenticate)(&credentials.name, &credentials.password) else {
        return Ok((StatusCode::FORBIDDEN, render(&SignInPage { refused: true })?).into_response());
    };
    let next = destination.proposal.map_or("/".into(), |id| format!("/proposals/{id}"));
    Ok((app.sessions.start(principal, app.sessions.end(cookies))?, Redirect::to(&next)).into_response())
}

pub(super) async fn sign_out(
    State(app): State<App>,
    session: Session,
    cookies: CookieJar,
    Form(form): Form<SignOut>,
) -> Result<(CookieJar, Redirect), PageError> {
    session.check_form(&form.form_token)?;
    Ok((app.sessions.end(cookies), Redirect::to("/sign-in")))
}
