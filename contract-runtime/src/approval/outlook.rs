//! What a screen must know before it offers a decision. Nothing here decides or spends.

use std::time::Duration;

use super::{
    approvals::Approvals,
    approver::Approver,
    charges::Shortfall,
    error::ApprovalError,
    grant::Grant,
    keys::Signature,
    ledger::{LedgerError, Lookup},
    payload::Payload,
    policy::Action,
    record::Record,
};
use crate::tool::{Principal, Proposal, ProposalId, ProposalState};

/// Why an open proposal would not run if it were approved and started now.
pub(crate) enum Obstacle {
    /// A write in this state holds its target. The id is there if the viewer may see that write.
    Fenced(ProposalState, Option<ProposalId>),
    /// An identical write has succeeded since it was proposed.
    Overtaken,
    OverCeiling(Shortfall),
    ContractChanged,
    NotAuthorized,
    /// What `validate` says.
    Invalid(String),
    /// Its target or its summary has changed. This is the summary now.
    PreviewChanged(Option<String>),
    RulesChanged,
}

/// A check gave no answer, or the toolbox or context at hand cannot make it.
pub(crate) struct Unforeseeable;

impl Approvals {
    pub(crate) async fn inspect(&self, id: ProposalId, viewer: &Principal) -> Result<Record, ApprovalError> {
        self.load_for(viewer, id, None).await
    }

    /// Why the policies would refuse the action, if they would.
    pub(crate) async fn refusal(&self, action: Action, record: &Record, actor: &Principal) -> Option<String> {
        match self.permits(action, record, actor).await {
            Err(ApprovalError::Refused(reason)) => Some(reason),
            // A policy that failed may answer when the action is taken.
            _ => None,
        }
    }

    /// The obstacles that the ledger alone knows of. One that ends the proposal comes before one that delays it.
    pub(crate) async fn obstacle(
        &self,
        record: &Record,
        viewer: &Principal,
    ) -> Result<Option<Obstacle>, ApprovalError> {
        let (store, row, terms) = (self.store(), &record.row, &record.terms);
        let (_, others) = store
            .find(Lookup { target: Some(row.target), effect: Some(row.effect), ..Lookup::default() })
            .await?;
        let last_success = others.iter().find_map(Record::as_success);
        if terms.are_overtaken_by(last_success) {
            return Ok(Some(Obstacle::Overtaken));
        }
        // A write that holds the target may yet give back what it has spent.
        if let Some(fence) = others.iter().find(|other| other.state().is_fencing()) {
            let id = self.may_view(fence, viewer).await?.then_some(fence.id());
            return Ok(Some(Obstacle::Fenced(fence.state(), id)));
        }
        let shortfall = store.ceiling_shortfall(terms).await?;
        Ok(shortfall.map(Obstacle::OverCeiling))
    }

    /// The grant that was made from a proposal which the viewer has been shown. Its uses are not counted.
    pub(crate) async fn grant_from(&self, proposal: &Proposal) -> Result<Option<Grant>, LedgerError> {
        if !self.keeps_quotas() {
            return Ok(None);
        }
        self.load_grant(proposal.id(), self.store().now().await?.now).await
    }

    pub(crate) fn approval_lifetime(&self) -> Duration {
        self.settings().approval_lifetime
    }

    /// A signature over text that a browser is to bring back, to whichever process has this ledger's keys.
    pub(crate) fn stamp(&self, fields: &[&str]) -> String {
        self.store().keys.sign(self.stamped(fields)).encode()
    }

    pub(crate) fn is_stamp(&self, stamp: &str, fields: &[&str]) -> bool {
        Signature::decode(stamp).is_some_and(|stamp| self.store().keys.verify(self.stamped(fields), &stamp))
    }

    fn stamped(&self, fields: &[&str]) -> Payload {
        fields.iter().fold(Payload::new("stamp").field(self.store().ledger_id), Payload::field)
    }
}

impl Approver {
    /// Up to `most` of the tenant's grants after the first `skipped`, each with whether the viewer can revoke it.
    ///
    /// Those that are neither revoked nor past their end come first, and then the newest.
    pub(crate) async fn some_grants(
        &self,
        viewer: &Principal,
        skipped: usize,
        most: usize,
    ) -> Result<Vec<(Grant, bool)>, ApprovalError> {
        let (approvals, mut shown) = (self.approvals(), Vec::new());
        let mut grants = self.grants(viewer).await?;
        grants.sort_by_key(|grant| !grant.is_in_force());
        for grant in grants.into_iter().skip(skipped).take(most) {
            let mut can_revoke = grant.is_live();
            if can_revoke && let Some(source) = approvals.load(grant.id()).await? {
                can_revoke = approvals.refusal(Action::Revoke, &source, viewer).await.is_none();
            }
            shown.push((grant, can_revoke));
        }
        Ok(shown)
    }
}
