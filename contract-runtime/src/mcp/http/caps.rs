//! How many sessions there may be.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use http::{HeaderMap, StatusCode};
use rmcp::transport::streamable_http_server::session::{
    SessionId, SessionManager, local::LocalSessionManager,
};

use super::session::SESSION_ID;
use crate::tool::Principal;

const DEFAULT_MAX_SESSIONS: usize = 1024;

#[derive(Clone)]
pub(super) struct Caps {
    pub(super) in_all: usize,
    pub(super) per_caller: Option<usize>,
    sessions: Arc<LocalSessionManager>,
    /// It also names sessions that have ended, until the next one opens.
    owners: Arc<Mutex<HashMap<SessionId, Principal>>>,
}

impl Caps {
    pub(super) fn new(sessions: Arc<LocalSessionManager>) -> Self {
        Self { in_all: DEFAULT_MAX_SESSIONS, per_caller: None, sessions, owners: Arc::default() }
    }

    /// Only the response shows whether a request opens a session, so one too many is closed again.
    pub(super) async fn admit(&self, response: &HeaderMap, caller: &Principal) -> Result<(), StatusCode> {
        let Some(opened) = response.get(SESSION_ID).and_then(|id| id.to_str().ok()) else { return Ok(()) };
        let opened = SessionId::from(opened);
        let admitted = self.count(&opened, caller).await;
        if admitted.is_err() {
            let _may_have_ended = self.sessions.close_session(&opened).await;
        }
        admitted
    }

    async fn count(&self, opened: &SessionId, caller: &Principal) -> Result<(), StatusCode> {
        let live = self.sessions.sessions.read().await;
        if live.len() > self.in_all {
            return Err(StatusCode::SERVICE_UNAVAILABLE);
        }
        let Some(most) = self.per_caller else { return Ok(()) };
        let mut owners = self.owners.lock().unwrap_or_else(PoisonError::into_inner);
        owners.retain(|id, _| live.contains_key(id));
        if owners.values().filter(|owner| *owner == caller).count() >= most {
            return Err(StatusCode::TOO_MANY_REQUESTS);
        }
        owners.insert(Arc::clone(opened), caller.clone());
        Ok(())
    }
}
