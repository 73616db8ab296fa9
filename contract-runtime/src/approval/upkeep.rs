//! Pruning, outdating and shutting down.

use std::sync::atomic::Ordering;

use tokio::runtime::Handle;

use super::{approvals::Approvals, ledger::LedgerError, page::Query, store::BATCH, terms::tenant_key};
use crate::tool::{Principal, ProposalState, handler::BoxFuture};

/// A process prunes one batch after storing this many rows. That is fewer than a batch, so pruning keeps up.
const ROWS_PER_PRUNING: u32 = 256;

impl Approvals {
    /// Waits until no write that was started through this value or its clones is running or being recorded.
    pub async fn wait_for_writes(&self) {
        self.0.tasks.until_none_runs().await;
    }

    /// Refuses to start any more writes, and waits for those that have started. Call it before the process exits.
    ///
    /// A refused write is `unavailable`, and its approval stays good for another process. Listeners take no more
    /// notices, and leave them to another process too.
    pub async fn shut_down(&self) {
        self.0.tasks.close();
        self.wait_for_writes().await;
    }

    /// Makes every open proposal of a tool stale in the tenant of `member`, and gives their number. The model is given
    /// `reason`.
    ///
    /// It is for a tool that has been withdrawn, and whose approvals must not come back with it.
    ///
    /// # Errors
    /// When the ledger cannot answer.
    pub async fn make_proposals_stale(
        &self,
        tool: &str,
        member: &Principal,
        reason: &str,
    ) -> Result<u64, LedgerError> {
        let mut total = 0;
        // In this order, one that is approved meanwhile is still found.
        for state in [ProposalState::Pending, ProposalState::Approved] {
            let mut after = None;
            loop {
                let (query, read) =
                    (Query::in_state(state).for_tool(tool).after(after), self.store().now().await?);
                let found = self.records(&query, tenant_key(member), read, BATCH).await?;
                let Some((last, _)) = found.last() else { break };
                after = Some(*last);
                for (_, record) in &found {
                    total += u64::from(self.outdate(record, reason).await?.state() == ProposalState::Stale);
                }
            }
        }
        Ok(total)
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

    pub(super) fn prune_now_and_then(&self) {
        let earlier = self.0.rows_stored.fetch_add(1, Ordering::Relaxed);
        if earlier % ROWS_PER_PRUNING == ROWS_PER_PRUNING - 1
            && let Ok(runtime) = Handle::try_current()
            && let Some(running) = self.start_task()
        {
            let approvals = self.clone();
            runtime.spawn::<BoxFuture<'static, ()>>(Box::pin(async move {
                if let Err(error) = approvals.prune_batch().await {
                    tracing::warn!(cause = error.to_string(), "the ledger could not be pruned");
                }
                drop(running);
            }));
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
        let by = read.now.minus(retention);
        let pruned = store.bounded(|| store.ledger.prune(by, BATCH)).await?;
        let more_spends = match store.ledger.quotas() {
            Some(quotas) => store.bounded(|| quotas.prune_quotas(by, BATCH)).await?,
            None => false,
        };
        Ok((pruned, more_lapses || more_spends || pruned >= BATCH))
    }
}
