//! Binds each session to the principal that opened it.
//!
//! A client is given rmcp's id followed by a tag over that id and the principal. So there is no table to keep in
//! step with sessions that end or time out.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, HeaderName, HeaderValue, header::Entry};
use sha2::Sha256;

use crate::tool::Principal;

pub(super) const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

#[derive(Clone)]
pub(super) struct SessionKey(Hmac<Sha256>);

/// The request names a session that is not its caller's.
pub(super) struct ForeignSession;

impl SessionKey {
    /// Sessions live in memory, so the key need not outlast the process.
    pub(super) fn random() -> Result<Self, getrandom::Error> {
        let mut key = hmac::digest::Key::<Hmac<Sha256>>::default();
        getrandom::fill(&mut key)?;
        Ok(Self(Hmac::new(&key)))
    }

    /// Adds the tag to the id in a response, if it has one.
    pub(super) fn seal(&self, response: &mut HeaderMap, owner: &Principal) {
        let sealed = response.remove(SESSION_ID).and_then(|id| {
            let id = id.to_str().ok()?;
            let tag = BASE64_URL_SAFE_NO_PAD.encode(self.mac(id, owner).finalize().into_bytes());
            HeaderValue::try_from(format!("{id}.{tag}")).ok()
        });
        response.extend(sealed.map(|sealed| (SESSION_ID, sealed)));
    }

    /// Checks and removes the tag of every id in a request.
    pub(super) fn open(&self, request: &mut HeaderMap, caller: &Principal) -> Result<(), ForeignSession> {
        if let Entry::Occupied(mut ids) = request.entry(SESSION_ID) {
            for id in ids.iter_mut() {
                *id = self.opened(id, caller).ok_or(ForeignSession)?;
            }
        }
        Ok(())
    }

    fn opened(&self, sealed: &HeaderValue, caller: &Principal) -> Option<HeaderValue> {
        let (id, tag) = sealed.to_str().ok()?.rsplit_once('.')?;
        self.mac(id, caller).verify_slice(&BASE64_URL_SAFE_NO_PAD.decode(tag).ok()?).ok()?;
        HeaderValue::try_from(id).ok()
    }

    fn mac(&self, id: &str, principal: &Principal) -> Hmac<Sha256> {
        let fields = [id, principal.id()].into_iter().chain(principal.tenant());
        fields.fold(self.0.clone(), |mac, field| {
            mac.chain_update(field.len().to_be_bytes()).chain_update(field)
        })
    }
}
