//! Where chats are kept between requests.

use std::{
    collections::VecDeque,
    error::Error,
    fmt,
    future::ready,
    sync::{Mutex, PoisonError},
};

use crate::tool::{Principal, handler::BoxFuture};

/// How many chats, and how many bytes, are kept in memory.
const ROOM_IN_ALL: (usize, usize) = (10_000, 128 << 20);
const ROOM_FOR_ONE_OWNER: (usize, usize) = (100, 8 << 20);

/// Why a [`ChatStore`] could not answer. It is logged, and never shown to the browser.
pub type StoreError = Box<dyn Error + Send + Sync>;

/// Keeps each chat under its owner and the id that their browser chose, which is up to 128 visible ASCII characters.
///
/// Whoever can edit a stored chat can change what its model believes, and so reach its allowances.
pub trait ChatStore: Send + Sync + 'static {
    /// The chat as it was last saved, or `None` if it never was.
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
    /// Rebuilds it from the [`revision`](Self::revision) and the [`text`](Self::text) that a store has kept.
    #[must_use]
    pub fn new(revision: u32, text: impl Into<String>) -> Self {
        Self { revision, text: text.into() }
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
        make_room(&mut chats, ROOM_FOR_ONE_OWNER, &chat, |known| known == owner);
        make_room(&mut chats, ROOM_IN_ALL, &chat, |_| true);
        chats.push_back((owner.clone(), id.to_owned(), chat));
        Box::pin(ready(Ok(true)))
    }
}

/// Drops the oldest chats of the owners that `counts` picks, until theirs and the `new` one fit.
fn make_room(
    chats: &mut VecDeque<(Principal, String, StoredChat)>,
    (most_chats, most_bytes): (usize, usize),
    new: &StoredChat,
    counts: impl Fn(&Principal) -> bool,
) {
    let (mut number, mut bytes) = (1, new.text.len());
    for (_, _, chat) in chats.iter().filter(|(owner, _, _)| counts(owner)) {
        number += 1;
        bytes += chat.text.len();
    }
    chats.retain(|(owner, _, chat)| {
        let goes = (number > most_chats || bytes > most_bytes) && counts(owner);
        if goes {
            number -= 1;
            bytes -= chat.text.len();
        }
        !goes
    });
}
