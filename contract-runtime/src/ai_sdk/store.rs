//! Where chats are kept between requests.

use std::{
    collections::VecDeque,
    error::Error,
    fmt,
    future::ready,
    sync::{Mutex, PoisonError},
};

use crate::tool::{Principal, handler::BoxFuture};

const MOST_CHATS_IN_MEMORY: usize = 10_000;
const MOST_BYTES_IN_MEMORY: usize = 64 * 1024 * 1024;

/// Why a [`ChatStore`] could not answer. It is logged, and never shown to the browser.
pub type StoreError = Box<dyn Error + Send + Sync>;

/// Keeps each chat under its owner and the id that their browser chose, which is up to 128 visible ASCII characters.
///
/// Whoever can edit a stored chat can change what its model believes, and so reach its allowances.
pub trait ChatStore: Send + Sync + 'static {
    /// The chat as it was last saved.
    fn load<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
    ) -> BoxFuture<'a, Result<Option<StoredChat>, StoreError>>;

    /// Saves the chat only if the stored one has the revision before it, or there is none and its revision is 1.
    ///
    /// That test and the change must be one step, as in `update .. where revision = $1 - 1`. Says whether it saved.
    fn save<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
        chat: StoredChat,
    ) -> BoxFuture<'a, Result<bool, StoreError>>;
}

/// A chat as a store holds it.
#[derive(Clone, PartialEq, Eq)]
pub struct StoredChat {
    revision: u32,
    text: String,
}

impl StoredChat {
    /// From what a store has kept of it.
    #[must_use]
    pub fn new(revision: u32, text: String) -> Self {
        Self { revision, text }
    }

    /// How often it has been saved.
    #[must_use]
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// JSON with a version. It holds the whole conversation, secrets included.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Debug for StoredChat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoredChat").field("revision", &self.revision).finish_non_exhaustive()
    }
}

/// The chats that were saved last, the oldest first.
#[derive(Default)]
pub(super) struct InMemory(Mutex<VecDeque<(Principal, String, StoredChat)>>);

impl ChatStore for InMemory {
    fn load<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
    ) -> BoxFuture<'a, Result<Option<StoredChat>, StoreError>> {
        let chats = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = chats.iter().rfind(|(known_owner, known_id, _)| known_id == id && known_owner == owner);
        Box::pin(ready(Ok(found.map(|(_, _, chat)| chat.clone()))))
    }

    fn save<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
        chat: StoredChat,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        let mut chats = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place =
            chats.iter().rposition(|(known_owner, known_id, _)| known_id == id && known_owner == owner);
        if let Some(place) = place {
            if chats[place].2.revision.checked_add(1) != Some(chat.revision) {
                return Box::pin(ready(Ok(false)));
            }
            chats.remove(place);
        }
        let mut bytes = chat.text.len() + chats.iter().map(|(_, _, kept)| kept.text.len()).sum::<usize>();
        while (bytes > MOST_BYTES_IN_MEMORY || chats.len() >= MOST_CHATS_IN_MEMORY)
            && let Some((_, _, oldest)) = chats.pop_front()
        {
            bytes -= oldest.text.len();
        }
        chats.push_back((owner.clone(), id.to_owned(), chat));
        Box::pin(ready(Ok(true)))
    }
}
