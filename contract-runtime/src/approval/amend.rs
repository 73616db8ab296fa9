//! Replaces a proposal by one whose arguments a person has changed.
//!
//! 1. Make the old row stale, and write the new row's id into it. This comes first, so that the two can never both run.
//! 2. Store the new row. If the model has made its call again between the two steps, that proposal goes stale.
//!
//! Somebody who finds the old row stale between the steps waits briefly for the new one. If the process dies between
//! them, the old row is merely stale.

use std::time::Duration;

use tokio::time::{self, Instant};

use super::{
    approvals::Approvals,
    error::ApprovalError,
    ledger::{Insertion, LedgerError},
    machine::Transition,
    policy::Action,
    propose::Proposed,
    record::Record,
    store::{ROUNDS, contended},
    survey::Surroundings,
    terms::ProposalDraft,
};
use crate::tool::{Amendment, Background, Digest, Principal, ProposalId, WhyAsked};

/// How long someone who finds the old one stale waits for the new one to be stored.
const LONGEST_GAP: Duration = Duration::from_secs(5);

impl Approvals {
    /// The proposal, if `actor` may amend it now.
    pub(crate) async fn amendable(
        &self,
        id: ProposalId,
        shown: Digest,
        actor: &Principal,
    ) -> Result<Record, ApprovalError> {
        // An older policy allows any action that it does not know, so amending must pass as `Action::Approve` too.
        let record = self.approvable(id, shown, actor).await?;
        self.permits(Action::Amend, &record, actor).await?;
        Ok(record)
    }

    /// `draft` has passed the asker's gates, and `surroundings` is its survey.
    pub(crate) async fn amend(
        &self,
        mut old: Record,
        actor: &Principal,
        mut draft: ProposalDraft,
        surroundings: &Surroundings,
    ) -> Result<Proposed, ApprovalError> {
        if draft.arguments == old.arguments() {
            return Err(ApprovalError::unsuitable("the new arguments are the same as the old"));
        }
        if let Some(refused) = surroundings.refusal(self.settings().denial_hold) {
            return Ok(Proposed::Refused(refused.clone()));
        }
        let original = old.original_arguments();
        draft.terms.amendment =
            Some(Amendment { replaces: old.id(), by: actor.clone(), original: original.into() });
        draft.terms.background = Background {
            why: WhyAsked::Amended,
            how_to_check: draft.terms.background.how_to_check.take(),
            secrets: draft.terms.background.secrets.clone(),
            ..old.terms.background.clone()
        };
        // It answers the model's call, so a client that can only make that call again must find it.
        draft.call = old.row.call;
        let mut new = self.unstored(&mut draft, surroundings)?;

        for _ in 0..ROUNDS {
            let amend = Transition::Amend { by: actor, successor: new.id() };
            let is_stale = match self.store().apply(&old, amend, old.read.now).await {
                Ok(stale) => stale.is_some(),
                // The reply may have been lost, and then only we can store the successor that the row names.
                Err(error) => match self.load(old.id()).await? {
                    Some(now) if now.successor() == Some(new.id()) => true,
                    _ => return Err(error.into()),
                },
            };
            if is_stale {
                self.store_successor(&mut new, &draft).await?;
                return Ok(Proposed::Open(new));
            }
            old = self.amendable(old.id(), old.digest, actor).await?;
        }
        Err(contended().into())
    }

    /// The proposal that replaced `old`. If it is missing just after the amendment, it is still on its way.
    pub(crate) async fn load_successor(
        &self,
        old: &Record,
        id: ProposalId,
    ) -> Result<Option<Record>, LedgerError> {
        let started = Instant::now();
        loop {
            let successor = self.load(id).await?;
            if successor.is_some() || old.age() + started.elapsed() >= LONGEST_GAP {
                return Ok(successor.filter(|new| new.terms.principal == old.terms.principal));
            }
            time::sleep(LONGEST_GAP / 100).await;
        }
    }

    /// It takes its predecessor's place, so the cap on open proposals does not apply.
    async fn store_successor(&self, new: &mut Record, draft: &ProposalDraft) -> Result<(), LedgerError> {
        for _ in 0..ROUNDS {
            let insertion = self.store().insert(new, u32::MAX).await;
            if matches!(insertion, Ok(Insertion::Stored)) || self.load(new.id()).await?.is_some() {
                return Ok(());
            }
            insertion?;
            // The model made its call again between the two steps. The person's version wins.
            if let Some(rival) = self.survey(draft, false).await?.open_proposal() {
                self.outdate(rival, "a person changed the same call").await?;
            }
        }
        Err(contended())
    }
}
