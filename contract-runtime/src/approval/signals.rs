//! Who in this process waits for a change. One made here reaches them at once; one made elsewhere, by polling.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tokio::sync::{oneshot, watch};

use crate::tool::{ProposalId, ProposalState};

/// What ends a wait.
#[derive(Clone)]
pub(super) enum News {
    Decided(ProposalState),
    NotFound,
    LedgerDown(String),
}

#[derive(Default)]
pub(super) struct Signals {
    waiting: Mutex<Waiters>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
struct Waiters {
    waiters: HashMap<ProposalId, Vec<oneshot::Sender<News>>>,
    has_poller: bool,
}

impl Signals {
    pub(super) fn changed(&self, id: ProposalId, state: ProposalState) {
        self.wake_listeners();
        if state != ProposalState::Pending {
            self.tell(id, &News::Decided(state));
        }
    }

    pub(super) fn wake_listeners(&self) {
        self.changes.send_replace(());
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Also says whether the caller must start the poller.
    pub(super) fn add_waiter(&self, id: ProposalId) -> (oneshot::Receiver<News>, bool) {
        let ((sender, receiver), mut waiting) = (oneshot::channel(), self.waiting());
        waiting.waiters.entry(id).or_default().push(sender);
        (receiver, !std::mem::replace(&mut waiting.has_poller, true))
    }

    /// The proposals that someone still waits for. If there are none, the poller must end.
    pub(super) fn awaited(&self) -> Vec<ProposalId> {
        let mut waiting = self.waiting();
        waiting.waiters.retain(|_, waiters| {
            waiters.retain(|waiter| !waiter.is_closed());
            !waiters.is_empty()
        });
        waiting.has_poller = !waiting.waiters.is_empty();
        waiting.waiters.keys().copied().collect()
    }

    pub(super) fn tell(&self, id: ProposalId, news: &News) {
        let waiters = self.waiting().waiters.remove(&id);
        for waiter in waiters.unwrap_or_default() {
            let _ = waiter.send(news.clone());
        }
    }

    /// For when the poller's runtime has shut down. Each waiter then registers again, and one starts a new poller.
    pub(super) fn reset(&self) {
        *self.waiting() = Waiters::default();
    }

    fn waiting(&self) -> MutexGuard<'_, Waiters> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
