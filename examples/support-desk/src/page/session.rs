//! Who is signed in. Sessions live in memory, so a restart signs everyone out.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use axum::http::HeaderMap;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use contract_runtime::Principal;

use crate::secrets;

const COOKIE: &str = "approver";
const LIFETIME: Duration = Duration::from_hours(8);

struct Session {
    principal: Principal,
    ends: Instant,
}

#[derive(Clone, Default)]
pub(super) struct Sessions(Arc<Mutex<HashMap<String, Session>>>);

impl Sessions {
    pub(super) fn start(&self, principal: Principal, cookies: CookieJar) -> anyhow::Result<CookieJar> {
        let (id, now) = (secrets::random()?, Instant::now());
        let mut sessions = self.lock();
        sessions.retain(|_, session| session.ends > now);
        sessions.insert(id.clone(), Session { principal, ends: now + LIFETIME });
        // Lax, so that a link in a chat opens signed in. Behind TLS, add `.secure(true)`.
        Ok(cookies.add(Cookie::build((COOKIE, id)).path("/").http_only(true).same_site(SameSite::Lax)))
    }

    pub(super) fn end(&self, cookies: CookieJar) -> CookieJar {
        if let Some(cookie) = cookies.get(COOKIE) {
            self.lock().remove(cookie.value());
        }
        cookies.remove(Cookie::build(COOKIE).path("/"))
    }

    pub(super) fn find(&self, request: &HeaderMap) -> Option<Principal> {
        let sessions = self.lock();
        let session = sessions.get(CookieJar::from_headers(request).get(COOKIE)?.value())?;
        (session.ends > Instant::now()).then(|| session.principal.clone())
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
