//! From a draft to a stored proposal.

use super::{
    approvals::Approvals,
    charges::{Purse, Shortfall},
    ledger::{Insertion, LedgerError},
    machine::Transition,
    record::Record,
    store::{ROUNDS, contended},
    survey::Surroundings,
    terms::Draft,
};
use crate::tool::ProposalState;

pub(crate) enum Proposed {
    /// Newly stored, or found pending or approved.
    Open(Record),
    /// The same call was denied or revoked a short while ago.
    Refused(Record),
    /// A write in this state holds the target.
    Fenced(ProposalState),
    /// The principal has too many open proposals.
    Full,
}

impl Approvals {
    /// Stores the draft, or finds its open proposal. `around` is what [`Self::survey`] gave before the hooks ran.
    pub(crate) async fn propose(
        &self,
        mut draft: Draft,
        mut around: Surroundings,
    ) -> Result<Proposed, LedgerError> {
        for _ in 0..ROUNDS {
            if let Some(proposed) = self.try_to_propose(&mut draft, &around).await? {
                return Ok(proposed);
            }
            around = self.survey(&draft, false).await?;
        }
        Err(contended())
    }

    /// The first of the draft's ceilings that has no room for it now.
    pub(crate) async fn over_ceiling(&self, draft: &Draft) -> Result<Option<Shortfall>, LedgerError> {
        self.store()
            .shortfall(Purse::Ceiling, &draft.terms.principal, draft.terms.rules.ceiling.as_ref())
            .await
    }

    /// Makes an open proposal stale, and gives it as it then is: someone else may have been faster.
    pub(crate) async fn outdate(&self, record: &Record, reason: &str) -> Result<Record, LedgerError> {
        let mut record = record.clone();
        for _ in 0..ROUNDS {
            if !record.state().is_open() {
                return Ok(record);
            }
            record = match self.store().apply(&record, Transition::Outdate(reason), record.read.now).await? {
                Some(stale) => stale,
                None => self
                    .load(record.id())
                    .await?
                    .ok_or_else(|| LedgerError::new("the proposal's row is gone"))?,
            };
        }
        Err(contended())
    }

    pub(super) fn unstored(&self, draft: &mut Draft, around: &Surroundings) -> Result<Record, LedgerError> {
        draft.terms.repeat_of = around.last_success();
        Record::unstored(draft, self.settings().proposal_lifetime, self.store().ledger_id, around.read)
    }

    /// `None` means that the surroundings have changed.
    async fn try_to_propose(
        &self,
        draft: &mut Draft,
        around: &Surroundings,
    ) -> Result<Option<Proposed>, LedgerError> {
        if let Some(state) = around.fence() {
            return Ok(Some(Proposed::Fenced(state)));
        }
        let mut record = self.unstored(draft, around)?;

        if let Some(open) = around.open() {
            if open.verified && (open.terms.asks_the_same(&draft.terms) || open.terms.amendment.is_some()) {
                return Ok(Some(Proposed::Open(open.clone())));
            }
            let reason = if open.verified {
                "the same call now has another preview, rule or contract"
            } else {
                "its row could not be verified"
            };
            if self.store().apply(open, Transition::Outdate(reason), around.read.now).await?.is_none() {
                return Ok(None);
            }
        }
        if let Some(refused) = around.refusal(self.settings().denial_hold) {
            return Ok(Some(Proposed::Refused(refused.clone())));
        }

        Ok(match self.store().insert(&mut record, self.settings().open_proposals).await? {
            Insertion::Stored => {
                self.prune_now_and_then();
                Some(Proposed::Open(record))
            }
            // Unless the last place went to this very call, dispatched twice at once.
            Insertion::Full if self.survey(draft, false).await?.open().is_none() => {
                tracing::warn!(tool = draft.terms.tool, "a principal has too many open proposals");
                Some(Proposed::Full)
            }
            Insertion::Full | Insertion::Duplicate => None,
        })
    }
}
