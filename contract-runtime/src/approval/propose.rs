//! From a draft to a stored proposal.

use super::{
    Approvals, Draft, Record,
    ledger::{Insertion, LedgerError, Lookup, Row},
    machine::Step,
    random,
    record::Reading,
    store::{ROUNDS, contended},
    terms::{principal_key, tenant_key},
};
use crate::tool::{ProposalId, ProposalState};

/// The rows that bear on a draft.
pub(crate) struct Surroundings {
    read: Reading,
    records: Vec<Record>,
}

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

impl Surroundings {
    /// The state of the write that holds the target, or of the same call on what was its target then.
    pub(crate) fn fence(&self) -> Option<ProposalState> {
        self.records.iter().map(Record::state).find(|state| state.is_fencing())
    }
}

impl Approvals {
    pub(crate) async fn survey(&self, draft: &Draft) -> Result<Surroundings, LedgerError> {
        let lookup = Lookup {
            id: None,
            call: Some(draft.call),
            target: Some(draft.target),
            effect: Some(draft.effect),
            contested: None,
        };
        let (read, records) = self.store().find(lookup).await?;
        Ok(Surroundings { read, records })
    }

    /// Stores the draft, or finds its open proposal. `around` is what [`Self::survey`] gave before the hooks ran.
    pub(crate) async fn propose(
        &self,
        mut draft: Draft,
        summary: Option<String>,
        mut around: Surroundings,
    ) -> Result<Proposed, LedgerError> {
        draft.terms.summary = summary;
        for _ in 0..ROUNDS {
            if let Some(proposed) = self.try_to_propose(&mut draft, around).await? {
                return Ok(proposed);
            }
            around = self.survey(&draft).await?;
        }
        Err(contended())
    }

    /// `None` means that the surroundings have changed.
    async fn try_to_propose(
        &self,
        draft: &mut Draft,
        around: Surroundings,
    ) -> Result<Option<Proposed>, LedgerError> {
        if let Some(state) = around.fence() {
            return Ok(Some(Proposed::Fenced(state)));
        }
        let Surroundings { read, records } = around;
        draft.terms.repeat_of = records.iter().find_map(Record::as_success);

        if let Some(open) = records.iter().find(|record| record.state().is_open()) {
            if open.verified && *open.terms == draft.terms {
                return Ok(Some(Proposed::Open(open.clone())));
            }
            let reason = if open.verified {
                "the same call now has another preview or contract"
            } else {
                "its row could not be verified"
            };
            if self.store().apply(open, Step::Outdate(reason), read.now).await?.is_none() {
                return Ok(None);
            }
        }
        let holds = |record: &Record| read.now < record.row.changed_at.plus(self.settings().denial_hold);
        if let Some(refused) = records.into_iter().find(|record| record.state().is_refused() && holds(record))
        {
            return Ok(Some(Proposed::Refused(refused)));
        }

        let mut record = self.new_record(draft, read)?;
        Ok(match self.store().insert(&mut record, self.settings().open_proposals).await? {
            Insertion::Stored => {
                self.prune_now_and_then();
                Some(Proposed::Open(record))
            }
            // The place may have gone to this very call, dispatched twice at once.
            Insertion::Full => {
                let again = self.survey(draft).await?;
                (!again.records.iter().any(|record| record.state().is_open())).then_some(Proposed::Full)
            }
            Insertion::Duplicate => None,
        })
    }

    fn new_record(&self, draft: &Draft, read: Reading) -> Result<Record, LedgerError> {
        let row = Row {
            revision: 1,
            tenant: tenant_key(&draft.terms.principal),
            principal: principal_key(&draft.terms.principal),
            call: draft.call,
            target: draft.target,
            effect: draft.effect,
            created_at: read.now,
            changed_at: read.now,
            lapses_at: Some(read.now.plus(self.settings().proposal_lifetime)),
            arguments: draft.arguments.as_str().into(),
            terms: serde_json::to_string(&draft.terms).map_err(LedgerError::new)?.into(),
            ..Row::new(ProposalId::from_bytes(random()?), ProposalState::Pending)
        };
        Ok(Record::new(row, draft.terms.clone(), self.store().ledger_id, read))
    }
}
