//! Stores a draft as a proposal.
//!
//! One call has at most one open proposal, by a unique rule of the ledger. So if the same call is dispatched twice at
//! once, the second insertion is refused, and its next survey finds the first one's row.

use super::{
    approvals::Approvals,
    charges::Shortfall,
    ledger::{Insertion, LedgerError},
    machine::Transition,
    record::Record,
    store::{ROUNDS, contended, row_is_gone},
    survey::Surroundings,
    terms::ProposalDraft,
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
    /// Stores the draft, or finds its open proposal. `surroundings` is what [`Self::survey`] gave before the hooks ran.
    pub(crate) async fn propose(
        &self,
        mut draft: ProposalDraft,
        mut surroundings: Surroundings,
    ) -> Result<Proposed, LedgerError> {
        for _ in 0..ROUNDS {
            if let Some(proposed) = self.try_to_propose(&mut draft, &surroundings).await? {
                return Ok(proposed);
            }
            surroundings = self.survey(&draft, false).await?;
        }
        Err(contended())
    }

    /// The first of the draft's ceilings that has no room for it now.
    pub(crate) async fn over_ceiling(&self, draft: &ProposalDraft) -> Result<Option<Shortfall>, LedgerError> {
        self.store().ceiling_shortfall(&draft.terms).await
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
                None => self.load(record.id()).await?.ok_or_else(row_is_gone)?,
            };
        }
        Err(contended())
    }

    pub(super) fn unstored(
        &self,
        draft: &mut ProposalDraft,
        surroundings: &Surroundings,
    ) -> Result<Record, LedgerError> {
        draft.terms.repeat_of = surroundings.last_success();
        Record::unstored(draft, self.settings().proposal_lifetime, self.store().ledger_id, surroundings.read)
    }

    /// `None` means that somebody changed a row since the survey, and so it must be made again.
    async fn try_to_propose(
        &self,
        draft: &mut ProposalDraft,
        surroundings: &Surroundings,
    ) -> Result<Option<Proposed>, LedgerError> {
        if let Some(state) = surroundings.fence() {
            return Ok(Some(Proposed::Fenced(state)));
        }
        let mut record = self.unstored(draft, surroundings)?;

        if let Some(open) = surroundings.open_proposal() {
            if open.verified && (open.terms.asks_the_same(&draft.terms) || open.terms.amendment.is_some()) {
                return Ok(Some(Proposed::Open(open.clone())));
            }
            let reason = if open.verified {
                "the same call now has another preview, rule or contract"
            } else {
                "its row could not be verified"
            };
            if self.store().apply(open, Transition::Outdate(reason), surroundings.read.now).await?.is_none() {
                return Ok(None);
            }
        }
        if let Some(refused) = surroundings.refusal(self.settings().denial_hold) {
            return Ok(Some(Proposed::Refused(refused.clone())));
        }

        Ok(match self.store().insert(&mut record, self.settings().open_proposals).await? {
            Insertion::Stored => {
                self.prune_now_and_then();
                Some(Proposed::Open(record))
            }
            // If this very call was dispatched twice at once and took the last place, the next round finds its row.
            Insertion::Full if self.survey(draft, false).await?.open_proposal().is_none() => {
                tracing::warn!(tool = draft.terms.tool, "a principal has too many open proposals");
                Some(Proposed::Full)
            }
            Insertion::Full | Insertion::Duplicate => None,
        })
    }
}
