use std::{fmt, iter};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::payload::Payload;

const MIN_SECRET_BYTES: usize = 32;
const MAX_ID_BYTES: usize = 64;

/// The key that signs tokens and rows, and other keys whose signatures still count.
///
/// ```
/// use contract_runtime::Keys;
///
/// # let (new_secret, old_secret) = ([2; 32], [1; 32]);
/// let keys = Keys::new("2026-12", &new_secret)?.also_accepting("2026-06", &old_secret)?;
/// # Ok::<(), contract_runtime::approval::KeyError>(())
/// ```
#[derive(Clone)]
pub struct Keys {
    signing: Key,
    others: Vec<Key>,
}

#[derive(Clone)]
struct Key {
    id: String,
    mac: Hmac<Sha256>,
}

/// Why a key cannot be used. It never holds the secret.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyError {
    /// The id is empty, too long, or has a character that a token cannot carry.
    BadId,
    /// Two keys have the same id.
    DuplicateId,
    /// The secret has fewer than 32 bytes.
    ShortSecret,
}

impl Keys {
    /// One key. The id is public, and the secret should be 32 or more random bytes.
    ///
    /// # Errors
    /// When the secret is shorter, or the id is not 1 to 64 ASCII letters, digits and `-_.:/`.
    pub fn new(key_id: impl AsRef<str>, secret: impl AsRef<[u8]>) -> Result<Self, KeyError> {
        Ok(Self { signing: Key::new(key_id.as_ref(), secret.as_ref())?, others: Vec::new() })
    }

    /// Adds a key that verifies and never signs. To retire a key, leave it out.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and when the id is taken.
    pub fn also_accepting(
        mut self,
        key_id: impl AsRef<str>,
        secret: impl AsRef<[u8]>,
    ) -> Result<Self, KeyError> {
        if self.all().any(|key| key.id == key_id.as_ref()) {
            return Err(KeyError::DuplicateId);
        }
        self.others.push(Key::new(key_id.as_ref(), secret.as_ref())?);
        Ok(self)
    }

    pub(super) fn sign(&self, payload: Payload) -> Signature {
        Signature {
            key_id: self.signing.id.clone(),
            tag: self.signing.over(payload).finalize().into_bytes().into(),
        }
    }

    /// Compares in constant time.
    pub(super) fn verify(&self, payload: Payload, signature: &Signature) -> bool {
        let key = self.all().find(|key| key.id == signature.key_id);
        key.is_some_and(|key| key.over(payload).verify_slice(&signature.tag).is_ok())
    }

    fn all(&self) -> impl Iterator<Item = &Key> {
        iter::once(&self.signing).chain(&self.others)
    }
}

impl Key {
    fn new(id: &str, secret: &[u8]) -> Result<Self, KeyError> {
        if !is_plain_name(id) {
            return Err(KeyError::BadId);
        }
        let mac = Hmac::new_from_slice(secret).ok().filter(|_| secret.len() >= MIN_SECRET_BYTES);
        Ok(Self { id: id.to_owned(), mac: mac.ok_or(KeyError::ShortSecret)? })
    }

    fn over(&self, payload: Payload) -> Hmac<Sha256> {
        self.mac.clone().chain_update(payload.field(&self.id).as_bytes())
    }
}

pub(super) fn is_plain_name(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:/".contains(&byte))
}

/// Shows the ids only.
impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Keys").field(&self.all().map(|key| &key.id).collect::<Vec<_>>()).finish()
    }
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadId => write!(f, "a key id has 1 to {MAX_ID_BYTES} ASCII letters, digits and `-_.:/`"),
            Self::DuplicateId => f.write_str("two keys have the same id"),
            Self::ShortSecret => write!(f, "a key's secret needs {MIN_SECRET_BYTES} bytes or more"),
        }
    }
}

impl std::error::Error for KeyError {}

/// An HMAC-SHA-256 tag, and the key that made it.
#[derive(Clone)]
pub(super) struct Signature {
    key_id: String,
    tag: [u8; 32],
}

impl Signature {
    /// `<key id>.<tag in URL-safe Base64>`
    pub(super) fn encode(&self) -> String {
        format!("{}.{}", self.key_id, BASE64_URL_SAFE_NO_PAD.encode(self.tag))
    }

    /// Accepts only what [`Self::encode`] writes.
    pub(super) fn decode(text: &str) -> Option<Self> {
        let (key_id, encoded) = text.rsplit_once('.').filter(|(key_id, _)| is_plain_name(key_id))?;
        let mut tag = [0; 32];
        let length = BASE64_URL_SAFE_NO_PAD.decode_slice(encoded, &mut tag).ok()?;
        (length == tag.len()).then(|| Self { key_id: key_id.to_owned(), tag })
    }
}
