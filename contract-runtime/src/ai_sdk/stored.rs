//! A chat's stored form, and the hold that lets one request at a time carry it on.
//!
//! 1. A request saves the chat with a time until which it is held. Only one of several can save that revision.
//! 2. It renews the hold while its run goes on. A process that dies stops renewing, so the chat comes free again.
//! 3. It saves what the run has made of the chat, without a hold, and tries again if the store fails.
//!
//! A save that fails may have been stored all the same. So each names its request, which can tell its own from a rival's.

use std::{
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};
use tokio::time::{self, Instant};

use super::{
    ending::Ending,
    store::{ChatStore, StoreError, StoredChat},
};
use crate::{
    agent::Paused,
    provider::Conversation,
    tool::{Principal, ProposalId},
};

const VERSION: u32 = 1;
const HOLD: Duration = Duration::from_secs(45);
pub(super) const RENEW_EVERY: Duration = Duration::from_secs(15);

/// How long a request waits for the one before it, and for one operation of the store.
const PATIENCE: Duration = Duration::from_secs(10);

/// The pauses between tries of the last save. Together they are shorter than what is left of a hold.
const PAUSES: [Duration; 4] =
    [Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(4), Duration::from_secs(10)];

/// Why a request does not get a chat.
pub(super) enum Untaken {
    /// Another request keeps holding it.
    Busy,
    Full,
    Failed(StoreError),
}

impl<E: Into<StoreError>> From<E> for Untaken {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    version: u32,
    /// In seconds since 1970.
    held_until: Option<u64>,
    /// A random name for the request that saved it.
    saved_by: Option<String>,
    /// The id of the user's last message, until the model has answered it.
    pub(super) unanswered: Option<String>,
    pub(super) history: History,
    /// How the latest writes that asked have ended, for a browser that went away before it was told.
    pub(super) endings: Vec<(ProposalId, Ending)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum History {
    Conversation(Conversation),
    Paused(Paused),
}

impl History {
    pub(super) fn waiting(&self) -> &[ProposalId] {
        match self {
            Self::Conversation(_) => &[],
            Self::Paused(paused) => paused.proposal_ids(),
        }
    }
}

pub(super) struct Held {
    store: Arc<dyn ChatStore>,
    owner: Principal,
    id: String,
    pub(super) revision: u32,
    pub(super) state: State,
}

impl Held {
    /// A stored chat of more than `most_bytes` is full.
    pub(super) async fn take(
        store: &Arc<dyn ChatStore>,
        owner: Principal,
        id: &str,
        most_bytes: usize,
    ) -> Result<Self, Untaken> {
        let started = Instant::now();
        let name = format!("{:016x}", getrandom::u64().map_err(|error| error.to_string())?);
        while started.elapsed() < PATIENCE {
            let (revision, mut state) = match time::timeout(PATIENCE, store.load(&owner, id)).await?? {
                Some(stored) if stored.text().len() > most_bytes => return Err(Untaken::Full),
                Some(stored) => (stored.revision(), State::read(stored.text())?),
                None => (0, State::new()),
            };
            if state.held_until.is_none_or(|end| end <= now().as_secs()) {
                state.saved_by = Some(name.clone());
                let mut held =
                    Self { store: Arc::clone(store), owner: owner.clone(), id: id.into(), revision, state };
                if held.renew().await? {
                    return Ok(held);
                }
            }
            time::sleep(PATIENCE / 50).await;
        }
        Err(Untaken::Busy)
    }

    /// `false` means that another request has taken it over.
    pub(super) async fn renew(&mut self) -> Result<bool, StoreError> {
        self.save(Some((now() + HOLD).as_secs())).await
    }

    pub(super) async fn release(&mut self) -> Result<bool, StoreError> {
        for pause in PAUSES {
            match self.save(None).await {
                Ok(is_saved) => return Ok(is_saved),
                Err(error) => tracing::warn!(cause = error.to_string(), "saving a chat will be tried again"),
            }
            time::sleep(pause).await;
        }
        self.save(None).await
    }

    async fn save(&mut self, held_until: Option<u64>) -> Result<bool, StoreError> {
        self.state.held_until = held_until;
        if self.swap().await? {
            return Ok(true);
        }
        match time::timeout(PATIENCE, self.store.load(&self.owner, &self.id)).await?? {
            Some(stored) if State::read(stored.text())?.saved_by == self.state.saved_by => {
                self.revision = stored.revision();
                self.swap().await
            }
            _ => Ok(false),
        }
    }

    async fn swap(&mut self) -> Result<bool, StoreError> {
        let revision = self.revision.checked_add(1).ok_or("the chat has no revision left")?;
        let chat = StoredChat::new(revision, serde_json::to_string(&self.state)?);
        let is_saved = time::timeout(PATIENCE, self.store.save(&self.owner, &self.id, chat)).await??;
        if is_saved {
            self.revision = revision;
        }
        Ok(is_saved)
    }
}

impl State {
    fn new() -> Self {
        let history = History::Conversation(Conversation::new());
        Self {
            version: VERSION,
            held_until: None,
            saved_by: None,
            unanswered: None,
            history,
            endings: Vec::new(),
        }
    }

    fn read(text: &str) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        match serde_json::from_str::<Versioned>(text)?.version {
            VERSION => Ok(serde_json::from_str(text)?),
            other => {
                Err(format!("the chat has version {other}, and this release reads version {VERSION}").into())
            }
        }
    }
}

fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
