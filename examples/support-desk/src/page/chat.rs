//! A page on which a member of staff tries the assistant out as a customer, and decides on its writes.

use std::future::ready;

use anyhow::Result;
use askama::Template;
use axum::{
    Router,
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect},
    routing::get,
};
use contract_runtime::{ai_sdk::Chat, provider::Model};

use super::{error::render, session::Sessions};
use crate::{
    desk::Desk,
    tasks,
    tools::{Session, TENANT},
};

const CUSTOMER: &str = "user-a";

#[derive(Template)]
#[template(path = "chat.html")]
struct ChatPage {
    person: String,
}

pub(super) fn routes(
    desk: &Desk,
    model: Box<dyn Model>,
    sessions: Sessions,
) -> Result<(Router, Chat<Session>)> {
    let staff =
        move |request: &HeaderMap| sessions.find(request).filter(|person| person.tenant() == Some(TENANT));
    let (may_chat, may_decide, customer) = (staff.clone(), staff.clone(), desk.session(CUSTOMER));

    let agent = tasks::chat(model, desk.toolbox.clone()).stream(true).build()?;
    let chat = Chat::new(agent, move |request| ready(may_chat(&request.headers).map(|_| customer.clone())))
        .with_approver(desk.approver.clone(), move |request| ready(may_decide(&request.headers)));
    let page = async move |request: HeaderMap| match staff(&request) {
        Some(person) => render(&ChatPage { person: person.id().into() }).into_response(),
        None => Redirect::to("/sign-in?next=/chat").into_response(),
    };
    let routes = Router::new()
        .route("/chat", get(page))
        .route("/chat.js", get(([(header::CONTENT_TYPE, "text/javascript")], include_str!("chat.js"))))
        .route("/chat.css", get(([(header::CONTENT_TYPE, "text/css")], include_str!("chat.css"))))
        .nest_service("/api/chat", chat.clone());
    Ok((routes, chat))
}
