//! Spending an approval, and recording what came of it.

use std::time::Duration;

use super::{
    Approvals, AttemptId, Ending, Record, Token,
    ledger::{LedgerError, Lookup, Timestamp},
    machine::Step,
    progress::Attempt,
    store::{ROUNDS, contended},
    terms::Success,
};
use crate::tool::{ProposalId, ProposalState};

/// A claim's deadline counts from the last reading of the ledger's clock, which may use up this share of it.
const OLDEST_READING: u32 = 64;

/// One attempt to run a proposal. Each method can be called again after an error, and then reads the row first.
#[derive(Clone)]
pub(crate) struct Claim {
    approvals: Approvals,
    attempt: AttemptId,
    record: Record,
    /// Whether `record` may be out of date.
    in_doubt: bool,
    last_success: Option<Success>,
}

pub(crate) enum Claimed {
    /// The ledger has durably given the proposal to this attempt.
    Ours,
    /// It is no longer approved. [`Claim::record`] says what it is.
    Gone,
    /// Another write in this state holds the target. Nothing is spent.
    Fenced(ProposalState),
}

pub(crate) enum Standing {
    Good,
    /// An identical write has succeeded that the approver was not told of.
    Overtaken,
    /// The claim's deadline has passed.
    Overdue,
}

impl Approvals {
    pub(crate) async fn load(&self, id: ProposalId) -> Result<Option<Record>, LedgerError> {
        self.store().get(id).await
    }

    pub(crate) fn accepts(&self, record: &Record, token: &Token) -> bool {
        record.accepts(token, &self.store().keys)
    }

    /// Makes an open proposal stale, and gives it as it then is: someone else may have been faster.
    pub(crate) async fn outdate(&self, record: &Record, reason: &str) -> Result<Option<Record>, LedgerError> {
        match self.store().apply(record, Step::Outdate(reason), record.read.now).await? {
            Some(stale) => Ok(Some(stale)),
            None => self.load(record.id()).await,
        }
    }
}

impl Claim {
    pub(crate) fn new(approvals: Approvals, record: Record) -> Result<Self, LedgerError> {
        Ok(Self { approvals, attempt: AttemptId::random()?, record, in_doubt: false, last_success: None })
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    pub(crate) fn grace(&self) -> Duration {
        self.approvals.settings().grace
    }

    /// The proposal as it is now, if it is no longer approved and the ledger can say so.
    pub(crate) async fn moved_on(&self) -> Option<Record> {
        let record = self.approvals.load(self.record.id()).await.ok()??;
        (record.state() != ProposalState::Approved).then_some(record)
    }

    pub(crate) async fn take(&mut self, timeout: Duration) -> Result<Claimed, LedgerError> {
        self.in_doubt |= self.record.read.taken.elapsed() > timeout / OLDEST_READING;
        for _ in 0..ROUNDS {
            if self.in_doubt {
                let (id, target) = (self.record.id(), self.record.row.target);
                let lookup = Lookup { id: Some(id), target: Some(target), ..Lookup::default() };
                let (_, records) = self.approvals.store().find(lookup).await?;
                let fence = records
                    .iter()
                    .filter(|other| other.id() != id)
                    .map(Record::state)
                    .find(|s| s.is_fencing());
                let own = records.into_iter().find(|record| record.id() == id);
                self.record = own.ok_or_else(|| LedgerError::new("the proposal's row is gone"))?;
                match (self.record.state(), fence) {
                    _ if !self.record.verified => return Ok(Claimed::Gone),
                    (ProposalState::Running, _) if self.record.belongs_to(self.attempt) => {
                        return Ok(Claimed::Ours);
                    }
                    (ProposalState::Approved, Some(state)) => return Ok(Claimed::Fenced(state)),
                    (ProposalState::Approved, None) => {}
                    _ if self.record.belongs_to(self.attempt) => {
                        return Err(LedgerError::new("the claim ran out before the ledger confirmed it"));
                    }
                    _ => return Ok(Claimed::Gone),
                }
            }
            let now = self.record.read.now;
            let deadline = now.plus(timeout);
            let attempt = Attempt { id: self.attempt, grace_ends_at: Some(deadline.plus(self.grace())) };
            if self.step(Step::Claim { attempt, deadline }, now).await? {
                return Ok(Claimed::Ours);
            }
        }
        Err(contended())
    }

    /// The last word before the body. Ask it with the claim held: the fence then keeps the answer true.
    pub(crate) async fn standing(&mut self) -> Result<Standing, LedgerError> {
        let now;
        (now, self.last_success) = self.approvals.store().last_success(&self.record).await?;
        let time = |success: Option<Success>| success.map(|success| success.at);
        // A machine that has slept learns it only from the ledger's clock.
        let overdue = self.record.time_left().is_zero() || self.record.row.lapses_at <= Some(now);
        Ok(if time(self.last_success) > time(self.record.terms.repeat_of) {
            Standing::Overtaken
        } else if overdue {
            Standing::Overdue
        } else {
            Standing::Good
        })
    }

    /// Records the ending, if the row has not got further. `false` means that it is not this attempt's row.
    pub(crate) async fn end(&mut self, ending: &Ending) -> Result<bool, LedgerError> {
        for _ in 0..ROUNDS {
            if self.in_doubt || self.record.state() != ProposalState::Running {
                let Some(record) = self.approvals.load(self.record.id()).await? else { return Ok(false) };
                (_, self.last_success) = self.approvals.store().last_success(&record).await?;
                self.record = record;
            }
            if !self.record.belongs_to(self.attempt) {
                return Ok(false);
            }
            // Time makes an unverified claim uncertain; it can never be approved again.
            let stuck = !self.record.verified && matches!(ending, Ending::Released);
            if stuck || Step::End(ending).leads(self.record.state()).is_none() {
                return Ok(true);
            }
            let now = self.record.read.now.plus(self.record.read.taken.elapsed());
            if self.step(Step::End(ending), after(self.last_success, now)).await? {
                return Ok(true);
            }
        }
        Err(contended())
    }

    async fn step(&mut self, step: Step<'_>, at: Timestamp) -> Result<bool, LedgerError> {
        self.in_doubt = true;
        let Some(next) = self.approvals.store().apply(&self.record, step, at).await? else {
            return Ok(false);
        };
        (self.record, self.in_doubt) = (next, false);
        Ok(true)
    }
}

/// The time to give a success, so that identical writes stay in order even if the clock stands still or goes back.
pub(super) fn after(last: Option<Success>, now: Timestamp) -> Timestamp {
    last.map_or(now, |last| now.max(last.at.plus(Duration::from_micros(1))))
}
