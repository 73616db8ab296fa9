//! Reads rows from a ledger and checks their seals, and seals the rows that it writes.
//!
//! No timer marks a row as expired or uncertain. Whoever reads a row whose time has run out writes that change, which
//! is called a *lapse*, before using the row.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::{Pin, pin},
    sync::Arc,
    task::Poll,
    time::Duration,
};

use tokio::time::{self, Instant};

use super::{
    audit::{AuditEvent, Cause, StoredEvent},
    charges::{QuotaKind, Shortfall, charges_of, counts_as_spent},
    keys::Keys,
    ledger::{Insertion, Ledger, LedgerError, LedgerFuture, Lookup, Quotas, Row, Spending, Timestamp},
    machine::Transition,
    record::{ClockReading, Record},
    signals::Signals,
    terms::{Success, Terms},
};
use crate::tool::{Digest, Principal, ProposalId, ProposalState, Quota, Spend};

/// How often a change is tried again because others changed the row first. Each of those others made progress, so
/// only a faulty ledger uses up these rounds.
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

pub(super) fn row_is_gone() -> LedgerError {
    LedgerError::new("the proposal's row is gone")
}

impl Store {
    pub(super) fn new(ledger: Arc<dyn Ledger>, keys: Keys, timeout: Duration) -> Self {
        Self { ledger_id: ledger.id(), ledger, keys, timeout, signals: Signals::default() }
    }

    /// Runs a ledger's operation, a policy or a listener, so that a hang or a panic in it ends in an error.
    pub(super) async fn bounded<'a, T: Send>(
        &self,
        start: impl FnOnce() -> LedgerFuture<'a, T> + Send,
    ) -> Result<T, LedgerError> {
        let mut answer = None;
        self.supervise(pin!(async { answer = Some(start().await) })).await?;
        answer.unwrap_or_else(|| Err(LedgerError::new("it gave no answer")))
    }

    /// The part of [`Self::bounded`] that is the same for every operation, and so is compiled only once.
    async fn supervise(
        &self,
        mut work: Pin<&mut (dyn Future<Output = ()> + Send)>,
    ) -> Result<(), LedgerError> {
        let mut timed = pin!(async {
            // Work that is done at once needs no timer, and so no Tokio runtime.
            if poll_fn(|cx| Poll::Ready(work.as_mut().poll(cx))).await.is_ready() {
                return Ok(());
            }
            let late = |_| LedgerError::new(format!("no answer came within {:?}", self.timeout));
            time::timeout(self.timeout, work).await.map_err(late)
        });
        poll_fn(|cx| match catch_unwind(AssertUnwindSafe(|| timed.as_mut().poll(cx))) {
            Ok(poll) => poll,
            Err(_) => Poll::Ready(Err(LedgerError::new("it panicked"))),
        })
        .await
    }

    pub(super) fn decode(&self, row: Row, read: ClockReading) -> Result<Record, LedgerError> {
        Record::decode(row, self.ledger_id, &self.keys, read)
    }

    /// The ledger's time, and the rows that `lookup` describes. Lapses are written first, so a row may be in another
    /// state than the one that was looked for.
    pub(super) async fn find(&self, lookup: Lookup) -> Result<(ClockReading, Vec<Record>), LedgerError> {
        'round: for _ in 0..ROUNDS {
            let taken = Instant::now();
            let snapshot = self.bounded(|| self.ledger.find(lookup)).await?;
            let (read, mut records) = (ClockReading { now: snapshot.now, taken }, Vec::<Record>::new());
            for row in snapshot.rows {
                if records.iter().any(|record| record.id() == row.id) {
                    continue;
                }
                match self.lapse(self.decode(row, read)?).await? {
                    Some(record) => records.push(record),
                    None => continue 'round,
                }
            }
            return Ok((read, records));
        }
        Err(contended())
    }

    pub(super) async fn now(&self) -> Result<ClockReading, LedgerError> {
        Ok(self.find(Lookup::default()).await?.0)
    }

    pub(super) async fn get(&self, id: ProposalId) -> Result<Option<Record>, LedgerError> {
        let (_, records) = self.find(Lookup { id: Some(id), ..Lookup::default() }).await?;
        Ok(records.into_iter().find(|record| record.id() == id))
    }

    /// The latest write that is identical to this one and has succeeded.
    pub(super) async fn last_success(&self, record: &Record) -> Result<Option<Success>, LedgerError> {
        let (_, records) = self.find(Lookup { effect: Some(record.row.effect), ..Lookup::default() }).await?;
        Ok(records.iter().find_map(Record::as_success))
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
        kind: QuotaKind,
        member: &Principal,
        quota: &Quota,
    ) -> Result<u64, LedgerError> {
        let quotas = self.quotas()?;
        let spent = self.bounded(|| quotas.spent(kind.key(member, quota), quota.window())).await?;
        Ok(quota.most().saturating_sub(spent))
    }

    /// The first quota of `spend` that has no room now. The answer can be out of date at once: see `charges`.
    pub(super) async fn shortfall(
        &self,
        kind: QuotaKind,
        member: &Principal,
        spend: &Spend,
    ) -> Result<Option<Shortfall>, LedgerError> {
        for (quota, amount) in spend.amounts() {
            let left = self.left(kind, member, quota).await?;
            if left < amount {
                return Ok(Some(Shortfall { quota: quota.clone(), amount, left }));
            }
        }
        Ok(None)
    }

    pub(super) async fn ceiling_shortfall(&self, terms: &Terms) -> Result<Option<Shortfall>, LedgerError> {
        match &terms.rules.ceiling {
            Some(ceiling) => self.shortfall(QuotaKind::Ceiling, &terms.principal, ceiling).await,
            None => Ok(None),
        }
    }

    /// Writes the lapses of up to `limit` rows, and says whether there may be more.
    pub(super) async fn lapse_due(
        &self,
        tenant: Option<Digest>,
        read: ClockReading,
        limit: u32,
    ) -> Result<bool, LedgerError> {
        let rows = self.bounded(|| self.ledger.due(tenant, read.now, limit)).await?;
        let (full, mut moved) = (rows.len() >= limit as usize, false);
        for row in rows {
            let (id, revision) = (row.id, row.revision);
            match self.decode(row, read) {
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

    /// Writes the record's lapse if that is due, and gives the record. `None` means that somebody else changed it first.
    async fn lapse(&self, record: Record) -> Result<Option<Record>, LedgerError> {
        match record.row.lapses_at {
            Some(at) if record.is_due() && Transition::Lapse.destination(&record).is_some() => {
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
        let Some((mut next, event)) = transition.applied_to(record, at) else { return Ok(None) };
        next.seal(&self.keys)?;
        // The ledger refuses the change once its clock has reached `before`.
        let mut before = if transition.must_be_in_time() { record.row.lapses_at } else { None };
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

    /// Writes the next revision, and spends or gives back its quotas in the same transaction. `false` means that the
    /// ledger refused.
    async fn swap(
        &self,
        old: &Record,
        new: &Record,
        event: &str,
        before: Option<Timestamp>,
    ) -> Result<bool, LedgerError> {
        let (row, charges) = (&new.row, charges_of(new));
        match (counts_as_spent(old.state()), counts_as_spent(new.state())) {
            (false, true) if !charges.is_empty() => {
                let quotas = self.quotas()?;
                Ok(self.bounded(|| quotas.spend(row, event, before, &charges)).await? == Spending::Stored)
            }
            (true, false) if !charges.is_empty() => {
                let quotas = self.quotas()?;
                self.bounded(|| quotas.give_back(row, event)).await
            }
            _ if old.is_stored() => self.bounded(|| self.ledger.update(row, event, before)).await,
            // A write that a rule signed has no row yet. It asks no person, so the cap on open proposals does not apply.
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
