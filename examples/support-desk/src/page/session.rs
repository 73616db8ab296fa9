//! Who is signed in. Sessions live in memory, so a restart signs everyone out.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use contract_runtime::{Principal, ProposalId};

use super::{App, PageError};
use crate::secrets;

const COOKIE: &str = "approver";
const LIFETIME: Duration = Duration::from_hours(8);

/// A signed-in approver. As an extractor, it turns everyone else away.
#[derive(Clone)]
pub(super) struct Session {
    pub(super) principal: Principal,
    /// Goes into every form, where another site cannot read it.
    pub(super) form_token: String,
    ends: Instant,
}

impl Session {
    pub(super) fn check_form(&self, form_token: &str) -> Result<(), PageError> {
        secrets::same(&self.form_token, form_token).then_some(()).ok_or_else(PageError::from_another_site)
    }
}

#[derive(Clone, Default)]
pub(super) struct Sessions(Arc<Mutex<HashMap<String, Session>>>);

impl Sessions {
    pub(super) fn start(&self, principal: Principal, cookies: CookieJar) -> anyhow::Result<CookieJar> {
        let (id, now) = (secrets::random()?, Instant::now());
        let session = Session { principal, form_token: secrets::random()?, ends: now + LIFETIME };
        let mut sessions = self.lock();
        sessions.retain(|_, session| session.ends > now);
        sessions.insert(id.clone(), session);
        // Lax, so that a link in a chat opens signed in. Behind TLS, add `.secure(true)`.
        Ok(cookies.add(Cookie::build((COOKIE, id)).path("/").http_only(true).same_site(SameSite::Lax)))
    }

    pub(super) fn end(&self, cookies: CookieJar) -> CookieJar {
        if let Some(cookie) = cookies.get(COOKIE) {
            self.lock().remove(cookie.value());
        }
        cookies.remove(Cookie::build(COOKIE).path("/"))
    }

    fn find(&self, cookies: &CookieJar) -> Option<Session> {
        self.lock().get(cookies.get(COOKIE)?.value()).filter(|session| session.ends > Instant::now()).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FromRequestParts<App> for Session {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Response> {
        app.sessions.find(&CookieJar::from_headers(&request.headers)).ok_or_else(|| {
            if !request.method.is_safe() {
                let message = "you are signed out, so nothing was changed";
                return PageError::new(StatusCode::FORBIDDEN, message).into_response();
            }
            // Only a proposal's id is carried over, so that no link can send an approver on to another site.
            let wanted =
                request.uri.path().strip_prefix("/proposals/").and_then(|id| id.parse::<ProposalId>().ok());
            Redirect::to(&wanted.map_or("/sign-in".into(), |id| format!("/sign-in?proposal={id}")))
                .into_response()
        })
    }
}
