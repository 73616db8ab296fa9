//! The rows that bear on a call, read in one query.

use std::time::Duration;

use super::{
    approvals::Approvals,
    ledger::{LedgerError, Lookup},
    record::{ClockReading, Record},
    terms::{ProposalDraft, Success},
};
use crate::tool::{Digest, ProposalState, Spend, WhyAsked};

/// The rows for the same call, the same target or an identical write, at one moment.
pub(crate) struct Surroundings {
    pub(super) read: ClockReading,
    call: Digest,
    target: Digest,
    records: Vec<Record>,
}

impl Approvals {
    /// If `for_rule` is set, this also reads the open and the refused proposals on the target, which keep an allowance or
    /// a grant from signing.
    pub(crate) async fn survey(
        &self,
        draft: &ProposalDraft,
        for_rule: bool,
    ) -> Result<Surroundings, LedgerError> {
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

    /// Surveys again for a write that has been claimed. It does not look for a fence, because that write is the fence.
    pub(super) async fn survey_again(&self, record: &Record) -> Result<Surroundings, LedgerError> {
        let row = &record.row;
        let contested = record.is_signed_by_rule().then_some(row.target);
        let (read, records) =
            self.store().find(Lookup { effect: Some(row.effect), contested, ..Lookup::default() }).await?;
        Ok(Surroundings { read, call: row.call, target: row.target, records })
    }
}

impl Surroundings {
    /// The state of a running or uncertain write that keeps this one from starting. That is one on the same target, or
    /// the same call, whose `target` hook may have given another value then.
    pub(crate) fn fence(&self) -> Option<ProposalState> {
        self.records.iter().map(Record::state).find(|state| state.is_fencing())
    }

    /// The pending or approved proposal of this very call.
    pub(crate) fn open_proposal(&self) -> Option<&Record> {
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

    /// What the other rows hold against letting `allowance` sign. Its room and the model's history are checked elsewhere.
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
