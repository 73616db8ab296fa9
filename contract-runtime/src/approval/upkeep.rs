//! Pruning, and keeping count of the tasks that a shutdown must wait for.

use std::sync::atomic::{AtomicU32, Ordering};

use tokio::{runtime::Handle, sync::watch};

use super::{Approvals, ledger::LedgerError};

/// How many rows are lapsed or pruned in one go.
pub(super) const BATCH: u32 = 512;

/// Fewer than a batch, so that pruning outruns proposing.
const PROPOSALS_PER_PRUNING: u32 = 256;

#[derive(Default)]
pub(super) struct Upkeep {
    tasks: watch::Sender<Tasks>,
    proposals: AtomicU32,
}

#[derive(Default)]
struct Tasks {
    running: usize,
    closed: bool,
}

/// A task that a shutdown waits for, until this is dropped.
pub(crate) struct Running(watch::Sender<Tasks>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.send_modify(|tasks| tasks.running -= 1);
    }
}

impl Approvals {
    /// Waits until no write that was started through this value or its clones is running or being recorded.
    pub async fn wait_for_writes(&self) {
        let _ = self.0.upkeep.tasks.subscribe().wait_for(|tasks| tasks.running == 0).await;
    }

    /// Refuses to start any more writes, and waits for those that have started. Call it before the process exits.
    ///
    /// A refused write is `unavailable`, and its approval stays good for another process.
    pub async fn shut_down(&self) {
        self.0.upkeep.tasks.send_modify(|tasks| tasks.closed = true);
        self.wait_for_writes().await;
    }

    /// Deletes every tenant's finished proposals that are past their retention, and gives their number.
    ///
    /// A process also does some of this by itself, after every 256 proposals. Uncertain writes are never deleted.
    ///
    /// # Errors
    /// When the ledger cannot answer.
    pub async fn prune(&self) -> Result<u64, LedgerError> {
        let mut total = 0;
        loop {
            let (pruned, more) = self.prune_batch().await?;
            total += u64::from(pruned);
            if !more {
                return Ok(total);
            }
        }
    }

    /// `None` after [`Self::shut_down`].
    pub(crate) fn start_task(&self) -> Option<Running> {
        let tasks = &self.0.upkeep.tasks;
        let admitted = tasks.send_if_modified(|tasks| {
            tasks.running += usize::from(!tasks.closed);
            !tasks.closed
        });
        admitted.then(|| Running(tasks.clone()))
    }

    pub(super) fn prune_now_and_then(&self) {
        let earlier = self.0.upkeep.proposals.fetch_add(1, Ordering::Relaxed);
        if earlier % PROPOSALS_PER_PRUNING == PROPOSALS_PER_PRUNING - 1
            && let Ok(runtime) = Handle::try_current()
            && let Some(running) = self.start_task()
        {
            let approvals = self.clone();
            runtime.spawn(async move {
                if let Err(error) = approvals.prune_batch().await {
                    tracing::warn!(cause = error.to_string(), "the ledger could not be pruned");
                }
                drop(running);
            });
        }
    }

    /// Gives the number of rows deleted, and whether there may be more.
    async fn prune_batch(&self) -> Result<(u32, bool), LedgerError> {
        let (store, settings) = (self.store(), self.settings());
        // An open proposal must still find the identical write that overtook it.
        let open_for = settings.proposal_lifetime.saturating_add(settings.approval_lifetime);
        let retention = settings.retention.max(open_for).max(settings.denial_hold);

        let read = store.now().await?;
        let more_lapses = store.lapse_due(None, read, BATCH).await?;
        let pruned = store.bounded(|| store.ledger.prune(read.now.minus(retention), BATCH)).await?;
        Ok((pruned, more_lapses || pruned >= BATCH))
    }
}
