//! Spends an approval, and records what came of it.
//!
//! A write must start at most once, however many processes try. Each try is an *attempt*, with these steps:
//!
//! 1. [`Claim::take`] changes the row from `approved` to `running`, and spends its quotas in the same transaction.
//!    - Two attempts at one proposal both offer the row's next revision, and the ledger takes only one.
//!    - Two proposals of one tool on one target cannot both be `running` or `uncertain`, by a unique rule of the
//!      ledger. The row that holds the target is its *fence*.
//!    - Two writes cannot both take the last of a quota, because the ledger checks the room in that transaction.
//! 2. [`Claim::final_check`] looks at the other rows once more. Before step 1 an identical write could still have
//!    succeeded after we looked. Now the fence keeps the tool's other writes off the target.
//! 3. The body runs, and [`Claim::end`] records what happened.
//!
//! An operation that fails may have been stored all the same, or may still be stored later. Two things deal with that:
//!
//! - Each attempt puts a random id into the row. After a failure it reloads the row, and knows its own claim by that id.
//! - An attempt that stops trying calls [`Claim::give_up`]. Otherwise a claim that is stored late would fence the target
//!   with nobody to run the write.

use std::time::Duration;

use super::{
    approvals::Approvals,
    charges::{QuotaKind, Shortfall},
    ledger::{LedgerError, Lookup, Timestamp},
    machine::{Ending, Transition},
    progress::{AttemptId, Claimant, RuleSigner},
    record::Record,
    store::{ROUNDS, contended, row_is_gone},
    terms::Success,
};
use crate::tool::ProposalState;

/// A claim's deadline counts from our last reading of the ledger's clock. That reading may be as old as the timeout
/// divided by this, and an older one is made again.
const READING_AGE_DIVISOR: u32 = 64;

/// One attempt to run a proposal. Each method can be called again after an error.
#[derive(Clone)]
pub(crate) struct Claim {
    approvals: Approvals,
    attempt: AttemptId,
    /// The row as we last read or wrote it. A write that a rule signed has no row yet, and its claim inserts one.
    record: Record,
    /// Whether `record` may be out of date, because the ledger refused our last change or did not answer.
    must_reload: bool,
    /// If the ledger did not answer when we sent a claim: the revision that this claim would replace.
    unanswered_revision: Option<u32>,
    /// The latest identical write that has succeeded, as far as we have seen.
    last_success: Option<Success>,
}

/// What [`Claim::take`] came to. Nothing is spent unless it is `Ours`.
pub(crate) enum Claimed {
    /// The ledger has durably given the proposal to this attempt.
    Ours,
    /// Another attempt, a person or the clock was faster, or the row fails its seal. [`Claim::record`] has it as it
    /// is now.
    NoLongerApproved,
    /// Another write, which is in this state, holds the target.
    Fenced(ProposalState),
    OverCeiling(Shortfall),
    /// An allowance or a grant signed it, and would not sign it now. No row is stored.
    NoLongerAllowed,
}

/// What [`Claim::final_check`] found.
pub(crate) enum FinalCheck {
    Passed,
    /// What was signed no longer holds, for this reason.
    Outdated(&'static str),
    /// The claim's deadline has passed.
    Overdue,
}

/// What [`Claim::end`] came to.
pub(crate) enum Ended {
    /// The row has the ending, is in a state that the ending does not change, or fails its seal and is not released.
    Stored,
    /// The row is gone or belongs to another attempt, as after a restore from a backup.
    ClaimLost,
}

impl Claim {
    pub(crate) fn new(approvals: Approvals, record: Record) -> Result<Self, LedgerError> {
        let attempt = AttemptId::random()?;
        Ok(Self {
            approvals,
            attempt,
            record,
            must_reload: false,
            unanswered_revision: None,
            last_success: None,
        })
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

    /// Reads the row afresh. `None` means that it is still approved, or could not be read.
    pub(crate) async fn record_if_no_longer_approved(&self) -> Option<Record> {
        match self.approvals.load(self.record.id()).await {
            Ok(Some(record)) if record.state() != ProposalState::Approved => Some(record),
            _ => None,
        }
    }

    /// Step 1. Tries to make the row `running`, with a deadline that is `timeout` from now.
    ///
    /// The first try goes straight to the ledger, unless the row must be reloaded. A refusal does not say why, so we
    /// then reload, look for the reason, and try again if there is none.
    pub(crate) async fn take(&mut self, timeout: Duration) -> Result<Claimed, LedgerError> {
        // An old reading of the clock would shorten the deadline.
        if self.record.read.taken.elapsed() > timeout / READING_AGE_DIVISOR {
            self.must_reload = true;
        }
        for _ in 0..ROUNDS {
            if self.must_reload {
                let others = self.reload_with_rivals().await?;
                if let Some(claimed) = self.settled_by_own_row()? {
                    return Ok(claimed);
                }
                if let Some(claimed) = self.obstacle(&others).await? {
                    return Ok(claimed);
                }
            }

            let (now, revision) = (self.record.read.now, self.record.row.revision);
            let is_new_row = !self.record.is_stored();
            let deadline = now.plus(timeout);
            let claimant = Claimant { id: self.attempt, grace_ends_at: Some(deadline.plus(self.grace())) };
            match self.apply(Transition::Claim { claimant, deadline }, now).await {
                Ok(true) => {
                    if is_new_row {
                        self.approvals.prune_now_and_then();
                    }
                    return Ok(Claimed::Ours);
                }
                Ok(false) => {}
                Err(error) => {
                    self.unanswered_revision = Some(revision);
                    return Err(error);
                }
            }
        }
        Err(contended())
    }

    /// Reloads our row, and gives the other rows that could keep it from being claimed.
    async fn reload_with_rivals(&mut self) -> Result<Vec<Record>, LedgerError> {
        let row = &self.record.row;
        let mut lookup = Lookup { id: Some(row.id), target: Some(row.target), ..Lookup::default() };
        // A row that has yet to be inserted would also collide with an open proposal for the same call.
        if !self.record.is_stored() {
            lookup.call = Some(row.call);
        }
        let (reading, mut records) = self.approvals.store().find(lookup).await?;
        match records.iter().position(|record| record.id() == self.record.id()) {
            Some(own) => self.record = records.swap_remove(own),
            None if self.record.is_stored() => return Err(row_is_gone()),
            None => self.record.read = reading,
        }
        Ok(records)
    }

    /// What our own row says of the claim. `None` means that it is still approved.
    fn settled_by_own_row(&self) -> Result<Option<Claimed>, LedgerError> {
        if !self.record.verified {
            return Ok(Some(Claimed::NoLongerApproved));
        }
        match (self.record.state(), self.record.belongs_to(self.attempt)) {
            (ProposalState::Approved, _) => Ok(None),
            // An earlier try of ours was stored, and only the ledger's answer was lost.
            (ProposalState::Running, true) => Ok(Some(Claimed::Ours)),
            (_, true) => Err(LedgerError::new("the claim ran out before the ledger confirmed it")),
            (_, false) => Ok(Some(Claimed::NoLongerApproved)),
        }
    }

    /// Why the ledger would refuse to claim our approved row now. `None` means that nothing stands in the way.
    async fn obstacle(&self, others: &[Record]) -> Result<Option<Claimed>, LedgerError> {
        let (store, record) = (self.approvals.store(), &self.record);
        if let Some(fence) = others.iter().find(|other| other.state().is_fencing()) {
            return Ok(Some(Claimed::Fenced(fence.state())));
        }
        if let Some(shortfall) = store.ceiling_shortfall(&record.terms).await? {
            return Ok(Some(Claimed::OverCeiling(shortfall)));
        }
        let Some(allowance) = record.allowance_used() else { return Ok(None) };
        let has_asked_a_person = others.iter().any(|same_call| same_call.state().is_open());
        if record.is_due() || has_asked_a_person {
            return Ok(Some(Claimed::NoLongerAllowed));
        }
        match store.shortfall(QuotaKind::of_signer(record), &record.terms.principal, allowance).await? {
            Some(_) => Ok(Some(Claimed::NoLongerAllowed)),
            None => Ok(None),
        }
    }

    /// Step 2. Call it with the claim held, just before the body.
    pub(crate) async fn final_check(&mut self) -> Result<FinalCheck, LedgerError> {
        let record = &self.record;
        let surroundings = self.approvals.survey_again(record).await?;
        let now = surroundings.read.now;
        self.last_success = surroundings.last_success();

        if let Some(allowance) = record.allowance_used() {
            if surroundings.objection(allowance).is_some() {
                return Ok(FinalCheck::Outdated("another request about the same thing came first"));
            }
            if let Some(RuleSigner::Grant { id, .. }) = record.progress.rule_signer {
                let grant = self.approvals.load_grant(id, now).await?;
                if !grant.is_some_and(|grant| grant.is_in_force()) {
                    return Ok(FinalCheck::Outdated("its grant has ended"));
                }
            }
        } else if record.terms.are_overtaken_by(self.last_success) {
            return Ok(FinalCheck::Outdated("an identical change succeeded after this was proposed"));
        }

        // Both clocks are asked, because the local one stands still while a machine sleeps.
        if record.time_left().is_zero() || record.row.lapses_at <= Some(now) {
            return Ok(FinalCheck::Overdue);
        }
        Ok(FinalCheck::Passed)
    }

    /// Step 3. The row may have become uncertain or been reconciled meanwhile, and the state machine says what the
    /// ending then means.
    pub(crate) async fn end(&mut self, ending: &Ending) -> Result<Ended, LedgerError> {
        for _ in 0..ROUNDS {
            if self.must_reload || self.record.state() != ProposalState::Running {
                let Some(record) = self.approvals.load(self.record.id()).await? else {
                    return Ok(Ended::ClaimLost);
                };
                self.last_success = self.approvals.store().last_success(&record).await?;
                self.record = record;
            }
            if !self.record.belongs_to(self.attempt) {
                return Ok(Ended::ClaimLost);
            }
            // Releasing would make the row approved again, which a row that fails its seal must never become. It is
            // left to become uncertain at its deadline.
            let is_unreleasable = !self.record.verified && matches!(ending, Ending::Released);
            if is_unreleasable || Transition::End(ending).destination(&self.record).is_none() {
                return Ok(Ended::Stored);
            }
            let now = self.record.read.now.plus(self.record.read.taken.elapsed());
            if self.apply(Transition::End(ending), Success::time_after(self.last_success, now)).await? {
                return Ok(Ended::Stored);
            }
        }
        Err(contended())
    }

    /// Makes sure that a claim which the ledger never answered is not stored, and never will be.
    ///
    /// Reading the row is not enough, because that claim may still be waiting for a lock in the database. So we write
    /// the revision that it would write. If we are first, the ledger refuses the claim when it arrives. If the claim is
    /// first, it is ours, and we release it.
    pub(crate) async fn give_up(&mut self) -> Result<(), LedgerError> {
        let Some(unanswered_revision) = self.unanswered_revision else { return Ok(()) };
        for _ in 0..ROUNDS {
            match self.approvals.load(self.record.id()).await? {
                Some(record) => self.record = record,
                None if self.record.is_stored() => return Ok(()),
                // The claim would insert the row, so we race it with an insertion of our own.
                None => {}
            }
            if self.record.row.revision != unanswered_revision || !self.record.verified {
                // Somebody has written the row. `end` releases it only if that was our claim.
                self.end(&Ending::Released).await?;
                return Ok(());
            }
            if self.apply(Transition::BlockLateClaim, self.record.read.now).await? {
                return Ok(());
            }
        }
        Err(contended())
    }

    /// Writes the row's next revision. `false` means that the ledger refused it.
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
