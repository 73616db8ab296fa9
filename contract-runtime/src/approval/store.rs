//! A ledger with its keys: checked reads that write lapses first, and sealed writes.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::Arc,
    task::Poll,
    time::Duration,
};

use tokio::time::{self, Instant};

use super::{
    Keys, Record,
    audit::{Cause, StoredEvent},
    ledger::{Insertion, Ledger, LedgerError, LedgerFuture, Lookup, Row, Timestamp},
    machine::Step,
    record::Reading,
    terms::Success,
};
use crate::tool::{Digest, ProposalId, ProposalState};

/// How often to start again when others change a row first. Each time one of them has got further.
pub(super) const ROUNDS: usize = 32;

pub(super) struct Store {
    pub(super) ledger: Arc<dyn Ledger>,
    pub(super) ledger_id: [u8; 16],
    pub(super) keys: Keys,
    pub(super) timeout: Duration,
}

pub(super) fn contended() -> LedgerError {
    LedgerError::new("the proposal kept changing, or the ledger kept refusing the change")
}

impl Store {
    /// Runs code that may be the application's, so that a hang or a panic ends in an error.
    pub(super) async fn bounded<'a, T>(
        &self,
        start: impl FnOnce() -> LedgerFuture<'a, T>,
    ) -> Result<T, LedgerError> {
        let mut work = pin!(async {
            let mut answer = start();
            // An answer that is ready needs no timer, and so no Tokio runtime.
            if let Poll::Ready(result) = poll_fn(|cx| Poll::Ready(answer.as_mut().poll(cx))).await {
                return result;
            }
            let late = |_| LedgerError::new(format!("no answer came within {:?}", self.timeout));
            time::timeout(self.timeout, answer).await.map_err(late)?
        });
        poll_fn(|cx| {
            let panicked = |_| Poll::Ready(Err(LedgerError::new("it panicked")));
            catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(cx))).unwrap_or_else(panicked)
        })
        .await
    }

    pub(super) fn open(&self, row: Row, read: Reading) -> Result<Record, LedgerError> {
        Record::open(row, self.ledger_id, &self.keys, read)
    }

    /// The rows that `lookup` describes, after their lapses. So some may no longer fit it.
    pub(super) async fn find(&self, lookup: Lookup) -> Result<(Reading, Vec<Record>), LedgerError> {
        'round: for _ in 0..ROUNDS {
            let taken = Instant::now();
            let snapshot = self.bounded(|| self.ledger.find(lookup)).await?;
            let (read, mut records) = (Reading { now: snapshot.now, taken }, Vec::<Record>::new());
            for row in snapshot.rows {
                if records.iter().all(|record| record.id() != row.id) {
                    let Some(record) = self.lapse(self.open(row, read)?).await? else { continue 'round };
                    records.push(record);
                }
            }
            return Ok((read, records));
        }
        Err(contended())
    }

    pub(super) async fn now(&self) -> Result<Reading, LedgerError> {
        Ok(self.find(Lookup::default()).await?.0)
    }

    pub(super) async fn get(&self, id: ProposalId) -> Result<Option<Record>, LedgerError> {
        let (_, records) = self.find(Lookup { id: Some(id), ..Lookup::default() }).await?;
        Ok(records.into_iter().find(|record| record.id() == id))
    }

    /// The time, and the last identical write that has succeeded by then.
    pub(super) async fn last_success(
        &self,
        record: &Record,
    ) -> Result<(Timestamp, Option<Success>), LedgerError> {
        let (read, records) =
            self.find(Lookup { effect: Some(record.row.effect), ..Lookup::default() }).await?;
        Ok((read.now, records.iter().find_map(Record::as_success)))
    }

    /// Writes the lapses of up to `limit` rows, and says whether there may be more.
    pub(super) async fn lapse_due(
        &self,
        tenant: Option<Digest>,
        read: Reading,
        limit: u32,
    ) -> Result<bool, LedgerError> {
        let rows = self.bounded(|| self.ledger.due(tenant, read.now, limit)).await?;
        let (full, mut moved) = (rows.len() >= limit as usize, false);
        for row in rows {
            let revision = row.revision;
            moved |= self.lapse(self.open(row, read)?).await?.is_some_and(|now| now.row.revision != revision);
        }
        Ok(full && moved)
    }

    /// The record as time has left it, or `None` if someone else changed it first.
    async fn lapse(&self, record: Record) -> Result<Option<Record>, LedgerError> {
        match record.row.lapses_at {
            Some(at) if record.is_due() && Step::Lapse.leads(record.state()).is_some() => {
                self.apply(&record, Step::Lapse, at).await
            }
            _ => Ok(Some(record)),
        }
    }

    pub(super) async fn insert(&self, record: &mut Record, cap: u32) -> Result<Insertion, LedgerError> {
        record.seal(&self.keys)?;
        let (at, actor) = (record.row.created_at, Some(record.terms.principal.clone()));
        let event =
            StoredEvent { at, state: ProposalState::Pending, cause: Cause::Proposed, actor, note: None };
        let text = event.encode()?;
        let insertion = self.bounded(|| self.ledger.insert(&record.row, &text, cap)).await?;
        if insertion == Insertion::Stored {
            log(record, event.cause);
        }
        Ok(insertion)
    }

    /// Takes a step. `None` means that it is not allowed, or that the ledger refused it: read again to learn why.
    pub(super) async fn apply(
        &self,
        record: &Record,
        step: Step<'_>,
        at: Timestamp,
    ) -> Result<Option<Record>, LedgerError> {
        let Some((mut next, event)) = step.take(record, at) else { return Ok(None) };
        next.seal(&self.keys)?;
        let (text, before) = (event.encode()?, record.row.lapses_at.filter(|_| step.must_be_in_time()));
        if !self.bounded(|| self.ledger.update(&next.row, &text, before)).await? {
            return Ok(None);
        }
        log(&next, event.cause);
        Ok(Some(next))
    }
}

fn log(record: &Record, cause: Cause) {
    let (proposal, tool) = (tracing::field::display(record.id()), record.terms.tool.as_str());
    match (record.state(), cause) {
        (_, Cause::Overridden) => {
            tracing::error!(proposal, tool, "a write succeeded after an operator recorded it as not applied");
        }
        (ProposalState::Uncertain, _) => {
            tracing::warn!(
                proposal,
                tool,
                cause = cause.as_str(),
                "a write is uncertain, and fences its target"
            );
        }
        (state, _) => {
            tracing::info!(
                proposal,
                tool,
                state = state.as_str(),
                cause = cause.as_str(),
                "a proposal changed"
            );
        }
    }
}
