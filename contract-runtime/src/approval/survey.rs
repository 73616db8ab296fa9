//! The rows that bear on a call, read in one query.

use std::time::Duration;

use super::{
    approvals::Approvals,
    ledger::{LedgerError, Lookup},
    record::{Reading, Record},
    terms::{Draft, Success},
};
use crate::tool::{Digest, ProposalState, Spend, WhyAsked};

pub(crate) struct Surroundings {
    pub(super) read: Reading,
    call: Digest,
    target: Digest,
    records: Vec<Record>,
}

impl Approvals {
    /// `for_rule` also reads what would keep an allowance or a grant from signing.
    pub(crate) async fn survey(&self, draft: &Draft, for_rule: bool) -> Result<Surroundings, LedgerError> {
        let lookup = Lookup {
            id: None,
            call: Some(draft.call),
            target: Some(draft.target),
            effect: Some(draft.effect),
            contested: (for_rule && self.keeps_quotas()).then_some(draft.target),
        };
        let (read, records) = self.store().find(lookup).await?;
        Ok(Surroundings { read, call: draft.call, target: draft.target, records })
    }

    /// The same for a write that has been claimed, leaving out that write.
    pub(super) async fn survey_again(&self, record: &Record) -> Result<Surroundings, LedgerError> {
        let row = &record.row;
        let contested = record.is_signed_by_rule().then_some(row.target);
        let (read, records) =
            self.store().find(Lookup { effect: Some(row.effect), contested, ..Lookup::default() }).await?;
        Ok(Surroundings { read, call: row.call, target: row.target, records })
    }
}

impl Surroundings {
    /// The state of the write that holds the target, or of the same call on what was its target then.
    pub(crate) fn fence(&self) -> Option<ProposalState> {
        self.records.iter().map(Record::state).find(|state| state.is_fencing())
    }

    /// The pending or approved proposal of this very call.
    pub(crate) fn open(&self) -> Option<&Record> {
        self.of_this_call().find(|record| record.state().is_open())
    }

    /// A denial or revocation of this very call that is younger than `hold`.
    pub(super) fn refusal(&self, hold: Duration) -> Option<&Record> {
        self.of_this_call().find(|record| record.state().is_refused() && record.age() < hold)
    }

    /// The last identical write that succeeded, whoever asked for it.
    fn succeeded(&self) -> Option<&Record> {
        self.records.iter().find(|record| record.state() == ProposalState::Succeeded)
    }

    pub(super) fn last_success(&self) -> Option<Success> {
        self.succeeded()?.as_success()
    }

    /// What speaks against letting `allowance` sign, besides its room and the model's history.
    pub(super) fn objection(&self, allowance: &Spend) -> Option<WhyAsked> {
        let is_recent = |record: &Record| record.age() < allowance.longest_window();
        let mut on_target = self
            .records
            .iter()
            .filter(|record| record.row.target == self.target || record.row.call == self.call);

        if on_target.clone().any(|record| record.state().is_open()) {
            Some(WhyAsked::TargetOpen)
        } else if on_target.any(|record| record.state().is_refused() && is_recent(record)) {
            Some(WhyAsked::TargetRefused)
        } else if self.succeeded().is_some_and(is_recent) && !allowance.accepts_repeats() {
            Some(WhyAsked::Repeat)
        } else {
            None
        }
    }

    fn of_this_call(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.row.call == self.call)
    }
}
