//! Waiting for a decision, whichever process makes it.
//!
//! All of a process's waiters share one poller, which asks about all their proposals in one query. A waiter registers
//! before that query is sent, so no decision can fall between the two.

use std::{collections::HashMap, time::Duration};

use tokio::time::{self, Instant};

use super::{approvals::Approvals, error::ApprovalError, ledger::LedgerError, signals::News, tasks::Spawner};
use crate::tool::{ProposalId, ProposalState};

const POLL_EVERY: Duration = Duration::from_millis(250);

impl Approvals {
    /// Waits until the proposal is no longer pending, and gives the state that it was then found in.
    ///
    /// A decision in this process ends the wait at once. A decision in another process, or the proposal's expiry, ends
    /// it within a quarter of a second. Any number of waiters cost one query for each poll, if the ledger has
    /// [`Searches`](super::ledger::Searches). It needs a Tokio runtime with a timer.
    ///
    /// ```
    /// use contract_runtime::{ApprovalError, Approvals, Outcome, ProposalId, Toolbox};
    ///
    /// async fn finish(toolbox: &Toolbox, approvals: &Approvals, id: ProposalId) -> Result<Outcome, ApprovalError> {
    ///     approvals.wait(id).await?;
    ///     Ok(toolbox.resume(&(), id).await)
    /// }
    /// ```
    ///
    /// # Errors
    /// When there is no such proposal, or the ledger has given no answer for as long as its timeout.
    pub fn wait(
        &self,
        id: ProposalId,
    ) -> impl Future<Output = Result<ProposalState, ApprovalError>> + Send + use<> {
        let approvals = self.clone();
        async move {
            let spawner = Spawner::current()?;
            loop {
                let (news, needs_poller) = approvals.store().signals.add_waiter(id);
                if needs_poller {
                    spawner.spawn(Box::pin(Poller { approvals: approvals.clone(), is_done: false }.run()));
                }
                match news.await {
                    Ok(News::Decided(state)) => return Ok(state),
                    Ok(News::NotFound) => return Err(ApprovalError::NotFound),
                    Ok(News::LedgerDown(cause)) => return Err(LedgerError::new(cause).into()),
                    // The poller's runtime has shut down.
                    Err(_) => time::sleep(POLL_EVERY).await,
                }
            }
        }
    }
}

struct Poller {
    approvals: Approvals,
    is_done: bool,
}

impl Poller {
    async fn run(mut self) {
        let store = self.approvals.store();
        let mut last_answer = Instant::now();
        loop {
            let awaited = store.signals.awaited();
            if awaited.is_empty() {
                self.is_done = true;
                return;
            }
            match self.states(&awaited).await {
                Ok(states) => {
                    last_answer = Instant::now();
                    for id in awaited {
                        match states.get(&id) {
                            Some(ProposalState::Pending) => {}
                            Some(&state) => store.signals.tell(id, &News::Decided(state)),
                            None => store.signals.tell(id, &News::NotFound),
                        }
                    }
                }
                Err(error) if last_answer.elapsed() >= store.timeout => {
                    last_answer = Instant::now();
                    for id in awaited {
                        store.signals.tell(id, &News::LedgerDown(error.to_string()));
                    }
                }
                Err(error) => {
                    tracing::debug!(cause = error.to_string(), "could not ask about awaited proposals");
                }
            }
            time::sleep(POLL_EVERY).await;
        }
    }

    async fn states(&self, ids: &[ProposalId]) -> Result<HashMap<ProposalId, ProposalState>, LedgerError> {
        let store = self.approvals.store();
        if let Some(searches) = store.ledger.searches() {
            return Ok(store.bounded(|| searches.states(ids)).await?.into_iter().collect());
        }
        let mut states = HashMap::new();
        for &id in ids {
            states.extend(store.get(id).await?.map(|record| (id, record.state())));
        }
        Ok(states)
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        if !self.is_done {
            self.approvals.store().signals.reset();
        }
    }
}
