//! Spending an approval, and recording what came of it.
//!
//! One attempt at a write goes through these steps. Each keeps out a race.
//!
//! 1. [`Claim::take`] swaps the row from `approved` to `running`, and spends its quotas in the same transaction. The
//!    revision keeps two attempts from both winning. The unique rule on the target keeps two writes off one thing.
//! 2. [`Claim::standing`] looks around once more. Only now does the fence keep the answer true until the body ends.
//! 3. [`Claim::end`] records what happened.
//!
//! A ledger that gives no answer may have stored the change all the same, or may still do so. So each attempt has a
//! random id, by which it knows its own claim again, and one that gives up [forestalls](Claim::give_up) its claim.

use std::time::Duration;

use super::{
    approvals::Approvals,
    charges::{Purse, Shortfall},
    ledger::{LedgerError, Lookup, Timestamp},
    machine::{Ending, Transition},
    progress::{Attempt, AttemptId, Authority},
    record::Record,
    store::{ROUNDS, contended},
    terms::Success,
};
use crate::tool::ProposalState;

/// A claim's deadline counts from the last reading of the ledger's clock, which may use up one part in so many of it.
const OLDEST_READING: u32 = 64;

/// One attempt to run a proposal. Each method can be called again after an error, and then reads the row first.
#[derive(Clone)]
pub(crate) struct Claim {
    approvals: Approvals,
    attempt: AttemptId,
    record: Record,
    must_reload: bool,
    /// The revision that a claim of ours would replace, if the ledger never said what became of that claim.
    unanswered: Option<u32>,
    last_success: Option<Success>,
}

pub(crate) enum Claimed {
    /// The ledger has durably given the proposal to this attempt.
    Ours,
    /// It is no longer approved. [`Claim::record`] says what it is.
    Gone,
    /// Another write in this state holds the target. Nothing is spent.
    Fenced(ProposalState),
    /// A ceiling has no room for it. Nothing is spent.
    OverCeiling(Shortfall),
    /// A rule signed it, and no longer would. Nothing is stored.
    NoLongerAllowed,
}

pub(crate) enum Standing {
    Good,
    /// What was signed no longer holds, for this reason.
    Outdated(&'static str),
    /// The claim's deadline has passed.
    Overdue,
}

impl Claim {
    pub(crate) fn new(approvals: Approvals, record: Record) -> Result<Self, LedgerError> {
        let attempt = AttemptId::random()?;
        Ok(Self { approvals, attempt, record, must_reload: false, unanswered: None, last_success: None })
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    pub(crate) fn approvals(&self) -> &Approvals {
        &self.approvals
    }

    pub(crate) fn grace(&self) -> Duration {
        self.approvals.settings().grace
    }

    /// The proposal as it is now, if it is no longer approved and the ledger can say so.
    pub(crate) async fn moved_on(&self) -> Option<Record> {
        let record = self.approvals.load(self.record.id()).await.ok()??;
        (record.state() != ProposalState::Approved).then_some(record)
    }

    /// Tries to make the row `running`, for `timeout` from now.
    pub(crate) async fn take(&mut self, timeout: Duration) -> Result<Claimed, LedgerError> {
        // An old reading of the clock would shorten the deadline.
        if self.record.read.taken.elapsed() > timeout / OLDEST_READING {
            self.must_reload = true;
        }
        for _ in 0..ROUNDS {
            if self.must_reload
                && let Some(settled) = self.look_again().await?
            {
                return Ok(settled);
            }
            let now = self.record.read.now;
            let deadline = now.plus(timeout);
            let attempt = Attempt { id: self.attempt, grace_ends_at: Some(deadline.plus(self.grace())) };
            let revision = self.record.row.revision;
            match self.apply(Transition::Claim { attempt, deadline }, now).await {
                Ok(true) => {
                    if revision == 0 {
                        self.approvals.prune_now_and_then();
                    }
                    return Ok(Claimed::Ours);
                }
                Ok(false) => {}
                Err(error) => {
                    self.unanswered = Some(revision);
                    return Err(error);
                }
            }
        }
        Err(contended())
    }

    /// Reads the row and its fence. `None` means that nothing stands in the way of claiming it.
    async fn look_again(&mut self) -> Result<Option<Claimed>, LedgerError> {
        let (store, row) = (self.approvals.store(), &self.record.row);
        let (id, call) = (row.id, (!self.record.is_stored()).then_some(row.call));
        let (read, mut others) =
            store.find(Lookup { id: Some(id), call, target: Some(row.target), ..Lookup::default() }).await?;
        match others.iter().position(|record| record.id() == id) {
            Some(own) => self.record = others.swap_remove(own),
            None if self.record.is_stored() => return Err(LedgerError::new("the proposal's row is gone")),
            None => self.record.read = read,
        }

        let record = &self.record;
        match record.state() {
            _ if !record.verified => return Ok(Some(Claimed::Gone)),
            ProposalState::Approved => {}
            ProposalState::Running if record.belongs_to(self.attempt) => return Ok(Some(Claimed::Ours)),
            _ if record.belongs_to(self.attempt) => {
                return Err(LedgerError::new("the claim ran out before the ledger confirmed it"));
            }
            _ => return Ok(Some(Claimed::Gone)),
        }
        if let Some(fence) = others.iter().map(Record::state).find(|state| state.is_fencing()) {
            return Ok(Some(Claimed::Fenced(fence)));
        }
        let (asker, ceiling) = (&record.terms.principal, record.terms.rules.ceiling.as_ref());
        if let Some(shortfall) = store.shortfall(Purse::Ceiling, asker, ceiling).await? {
            return Ok(Some(Claimed::OverCeiling(shortfall)));
        }
        let is_no_longer_allowed = record.is_signed_by_rule()
            && (record.is_due()
                || others.iter().any(|same_call| same_call.state().is_open())
                || store
                    .shortfall(Purse::of_signer(record), asker, record.allowance_used())
                    .await?
                    .is_some());
        Ok(is_no_longer_allowed.then_some(Claimed::NoLongerAllowed))
    }

    /// The last word before the body. Ask it with the claim held.
    pub(crate) async fn standing(&mut self) -> Result<Standing, LedgerError> {
        let record = &self.record;
        let around = self.approvals.survey_again(record).await?;
        let now = around.read.now;
        self.last_success = around.last_success();

        if let Some(allowance) = record.allowance_used() {
            if around.objection(allowance).is_some() {
                return Ok(Standing::Outdated("another request about the same thing came first"));
            }
            if let Some(Authority::Grant { id, .. }) = record.progress.authority
                && !self.approvals.load_grant(id, now).await?.is_some_and(|grant| grant.holds())
            {
                return Ok(Standing::Outdated("its grant has ended"));
            }
        } else if time_of(self.last_success) > time_of(record.terms.repeat_of) {
            return Ok(Standing::Outdated("an identical change succeeded after this was proposed"));
        }
        // A machine that has slept learns it only from the ledger's clock.
        let is_overdue = record.time_left().is_zero() || record.row.lapses_at <= Some(now);
        Ok(if is_overdue { Standing::Overdue } else { Standing::Good })
    }

    /// Records the ending, if the row has not got further. `false` means that it is not this attempt's row.
    pub(crate) async fn end(&mut self, ending: &Ending) -> Result<bool, LedgerError> {
        for _ in 0..ROUNDS {
            if self.must_reload || self.record.state() != ProposalState::Running {
                let Some(record) = self.approvals.load(self.record.id()).await? else { return Ok(false) };
                (_, self.last_success) = self.approvals.store().last_success(&record).await?;
                self.record = record;
            }
            if !self.record.belongs_to(self.attempt) {
                return Ok(false);
            }
            // Time makes an unverified claim uncertain; it can never be approved again.
            let is_stuck = !self.record.verified && matches!(ending, Ending::Released);
            if is_stuck || Transition::End(ending).leads(&self.record).is_none() {
                return Ok(true);
            }
            let now = self.record.read.now.plus(self.record.read.taken.elapsed());
            if self.apply(Transition::End(ending), after(self.last_success, now)).await? {
                return Ok(true);
            }
        }
        Err(contended())
    }

    /// Makes sure that no unanswered claim of this attempt is stored, or ever will be.
    ///
    /// Reading is not enough, since that claim may still be waiting for a lock. So we race it for its revision. If
    /// we win, it can no longer be stored. If it wins, it is ours to release.
    pub(crate) async fn give_up(&mut self) -> Result<(), LedgerError> {
        let Some(contested_revision) = self.unanswered else { return Ok(()) };
        for _ in 0..ROUNDS {
            match self.approvals.load(self.record.id()).await? {
                Some(record) => self.record = record,
                None if self.record.is_stored() => return Ok(()),
                None => {}
            }
            let record = &self.record;
            if record.row.revision != contested_revision || !record.verified {
                return self.end(&Ending::Released).await.map(drop);
            }
            if self.apply(Transition::Forestall, record.read.now).await? {
                return Ok(());
            }
        }
        Err(contended())
    }

    async fn apply(&mut self, transition: Transition<'_>, at: Timestamp) -> Result<bool, LedgerError> {
        // This stays set if the ledger refuses or fails, or if the future is dropped.
        self.must_reload = true;
        let Some(next) = self.approvals.store().apply(&self.record, transition, at).await? else {
            return Ok(false);
        };
        (self.record, self.must_reload) = (next, false);
        Ok(true)
    }
}

fn time_of(success: Option<Success>) -> Option<Timestamp> {
    success.map(|success| success.at)
}

/// The time to give a success, so that identical writes stay in order even if the clock stands still or goes back.
pub(super) fn after(last: Option<Success>, now: Timestamp) -> Timestamp {
    last.map_or(now, |last| now.max(last.at.plus(Duration::from_micros(1))))
}
