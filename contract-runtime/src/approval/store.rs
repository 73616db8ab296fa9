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
    audit::{AuditEvent, Cause, StoredEvent},
    charges::{self, Purse, Shortfall, counts_as_spent},
    keys::Keys,
    ledger::{Insertion, Ledger, LedgerError, LedgerFuture, Lookup, Quotas, Row, Spending, Timestamp},
    machine::Transition,
    record::{Reading, Record},
    signals::Signals,
    terms::Success,
};
use crate::tool::{Digest, Principal, ProposalId, ProposalState, Quota, Spend};

/// How often to start again when others change a row first. Each time one of them has got further.
pub(super) const ROUNDS: usize = 32;

/// How many rows are lapsed or pruned in one go.
pub(super) const BATCH: u32 = 512;

/// A claim has at least this long to be stored, however short the ledger's timeout is.
const SHORTEST_CLAIM_WINDOW: Duration = Duration::from_secs(1);

pub(super) struct Store {
    pub(super) ledger: Arc<dyn Ledger>,
    pub(super) ledger_id: [u8; 16],
    pub(super) keys: Keys,
    pub(super) timeout: Duration,
    pub(super) signals: Signals,
}

pub(super) fn contended() -> LedgerError {
    LedgerError::new("the proposal kept changing, or the ledger kept refusing the change")
}

impl Store {
    pub(super) fn new(ledger: Arc<dyn Ledger>, keys: Keys, timeout: Duration) -> Self {
        Self { ledger_id: ledger.id(), ledger, keys, timeout, signals: Signals::default() }
    }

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

    /// A runtime without a timer must show as an error now, and not as a task that dies later.
    pub(super) fn require_timer() -> Result<(), LedgerError> {
        let made = catch_unwind(|| drop(time::sleep(Duration::ZERO)));
        made.map_err(|_| LedgerError::new("this needs a Tokio runtime with a timer"))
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

    pub(super) async fn trail(&self, id: ProposalId) -> Result<Vec<AuditEvent>, LedgerError> {
        let events = self.bounded(|| self.ledger.events(id)).await?;
        events.iter().map(|event| AuditEvent::decode(event)).collect()
    }

    pub(super) fn quotas(&self) -> Result<&dyn Quotas, LedgerError> {
        self.ledger.quotas().ok_or_else(|| LedgerError::new("this ledger keeps no quotas or grants"))
    }

    pub(super) async fn left(
        &self,
        purse: Purse,
        member: &Principal,
        quota: &Quota,
    ) -> Result<u64, LedgerError> {
        let quotas = self.quotas()?;
        let spent = self.bounded(|| quotas.spent(purse.key(member, quota), quota.window())).await?;
        Ok(quota.most().saturating_sub(spent))
    }

    /// The first quota that has no room now. Only the claim's own check is free of races.
    pub(super) async fn shortfall(
        &self,
        purse: Purse,
        member: &Principal,
        spend: Option<&Spend>,
    ) -> Result<Option<Shortfall>, LedgerError> {
        let Some(spend) = spend else { return Ok(None) };
        for (quota, amount) in spend.amounts() {
            let left = self.left(purse, member, quota).await?;
            if left < amount {
                return Ok(Some(Shortfall { quota: quota.clone(), amount, left }));
            }
        }
        Ok(None)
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
            let (id, revision) = (row.id, row.revision);
            match self.open(row, read) {
                Ok(record) => {
                    moved |= self.lapse(record).await?.is_some_and(|now| now.row.revision != revision);
                }
                // One such row must not keep all the others from expiring.
                Err(error) => {
                    tracing::debug!(proposal = %id, cause = error.to_string(), "left an overdue row alone");
                }
            }
        }
        Ok(full && moved)
    }

    /// The record as time has left it, or `None` if someone else changed it first.
    async fn lapse(&self, record: Record) -> Result<Option<Record>, LedgerError> {
        match record.row.lapses_at {
            Some(at) if record.is_due() && Transition::Lapse.leads(&record).is_some() => {
                self.apply(&record, Transition::Lapse, at).await
            }
            _ => Ok(Some(record)),
        }
    }

    /// Stores a new proposal.
    pub(super) async fn insert(&self, record: &mut Record, cap: u32) -> Result<Insertion, LedgerError> {
        record.row.revision = 1;
        record.seal(&self.keys)?;
        let terms = &record.terms;
        let (cause, actor) = match &terms.amendment {
            Some(amendment) => (Cause::Amended, amendment.by()),
            None => (Cause::Proposed, &terms.principal),
        };
        let why = terms.background.why;
        let event = StoredEvent {
            at: record.row.created_at,
            state: ProposalState::Pending,
            cause,
            actor: Some(actor.clone()),
            note: (!why.is_default()).then(|| why.to_string()),
        };
        let text = event.encode()?;
        let insertion = self.bounded(|| self.ledger.insert(&record.row, &text, cap)).await?;
        if insertion == Insertion::Stored {
            self.announce(record, cause);
        }
        Ok(insertion)
    }

    /// Makes a change. `None` means that it is not allowed, or that the ledger refused it: read again to learn why.
    pub(super) async fn apply(
        &self,
        record: &Record,
        transition: Transition<'_>,
        at: Timestamp,
    ) -> Result<Option<Record>, LedgerError> {
        let Some((mut next, event)) = transition.take(record, at) else { return Ok(None) };
        next.seal(&self.keys)?;
        let mut before = record.row.lapses_at.filter(|_| transition.must_be_in_time());
        if matches!(transition, Transition::Claim { .. }) {
            // A claim that is stored after we have stopped waiting would fence its target, with nobody to run it.
            let given_up_at = at.plus(self.timeout.max(SHORTEST_CLAIM_WINDOW));
            before = Some(before.map_or(given_up_at, |lapse| lapse.min(given_up_at)));
        }
        if !self.swap(record, &next, &event.encode()?, before).await? {
            return Ok(None);
        }
        self.announce(&next, event.cause);
        Ok(Some(next))
    }

    /// Writes the next revision. Quotas are spent and given back here alone, in the transaction of the change.
    async fn swap(
        &self,
        old: &Record,
        new: &Record,
        event: &str,
        before: Option<Timestamp>,
    ) -> Result<bool, LedgerError> {
        let (row, mut charges) = (&new.row, charges::of(new));
        match (counts_as_spent(old.state()), counts_as_spent(new.state())) {
            (false, true) if !charges.is_empty() => {
                if new.state() == ProposalState::Succeeded {
                    // It turns out to have happened, so it is counted whether or not there is room.
                    for charge in &mut charges {
                        charge.most = None;
                    }
                }
                let quotas = self.quotas()?;
                Ok(self.bounded(|| quotas.spend(row, event, before, &charges)).await? == Spending::Stored)
            }
            (true, false) if !charges.is_empty() => {
                let quotas = self.quotas()?;
                self.bounded(|| quotas.give_back(row, event)).await
            }
            _ if old.is_stored() => self.bounded(|| self.ledger.update(row, event, before)).await,
            _ => Ok(self.bounded(|| self.ledger.insert(row, event, u32::MAX)).await? == Insertion::Stored),
        }
    }

    fn announce(&self, record: &Record, cause: Cause) {
        log(record, cause);
        self.signals.changed(record.id(), record.state());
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
