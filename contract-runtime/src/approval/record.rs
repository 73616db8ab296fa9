//! A row that has been decoded and checked.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{
    keys::{Keys, Signature},
    ledger::{LedgerError, Row, Timestamp, random},
    payload::Payload,
    progress::{AttemptId, PLAIN, RULED, RowProgress, RuleSigner, token_payload},
    terms::{ProposalDraft, Success, Terms, principal_key, tenant_key},
    token::Token,
};
use crate::tool::{
    Digest, Output, Preview, Principal, Proposal, ProposalFacts, ProposalId, ProposalState, Spend,
};

/// A reading of the ledger's clock. `taken` is the local instant just before the ledger was asked, so that the time
/// which has passed since is never underestimated.
#[derive(Debug, Clone, Copy)]
pub(super) struct ClockReading {
    pub(super) now: Timestamp,
    pub(super) taken: Instant,
}

/// A proposal's row, with its texts decoded and its seal checked.
#[derive(Clone)]
pub(crate) struct Record {
    pub(super) row: Row,
    pub(super) terms: Arc<Terms>,
    pub(super) progress: RowProgress,
    pub(super) argument_hash: Digest,
    pub(super) digest: Digest,
    /// Whether a key that we accept sealed exactly this row.
    pub(super) verified: bool,
    pub(super) read: ClockReading,
}

impl Record {
    /// A row that fails its checks is still decoded, as unverified, because it may fence a target until somebody
    /// reconciles it.
    pub(super) fn decode(
        row: Row,
        ledger: [u8; 16],
        keys: &Keys,
        read: ClockReading,
    ) -> Result<Self, LedgerError> {
        let progress = RowProgress::decode(&row.progress)?;
        let terms = serde_json::from_str(&row.terms).unwrap_or_else(|_| Terms::unreadable());
        let mut record = Self { progress, ..Self::new(row, terms, ledger, read) };
        let sealed =
            Signature::decode(&record.row.seal).is_some_and(|seal| keys.verify(record.sealed(), &seal));
        record.verified = sealed
            && (record.state() != ProposalState::Approved
                || record.token().is_some_and(|token| record.accepts(&token, keys)));
        Ok(record)
    }

    /// A pending proposal that is not stored yet, and so has revision 0.
    pub(super) fn unstored(
        draft: &ProposalDraft,
        lifetime: Duration,
        ledger: [u8; 16],
        read: ClockReading,
    ) -> Result<Self, LedgerError> {
        let row = Row {
            tenant: tenant_key(&draft.terms.principal),
            principal: principal_key(&draft.terms.principal),
            call: draft.call,
            target: draft.target,
            effect: draft.effect,
            created_at: read.now,
            changed_at: read.now,
            lapses_at: Some(read.now.plus(lifetime)),
            arguments: draft.arguments.as_str().into(),
            terms: serde_json::to_string(&draft.terms).map_err(LedgerError::new)?.into(),
            ..Row::new(ProposalId::from_bytes(random()?), ProposalState::Pending)
        };
        Ok(Self::new(row, draft.terms.clone(), ledger, read))
    }

    fn new(row: Row, terms: Terms, ledger: [u8; 16], read: ClockReading) -> Self {
        let argument_hash = Digest::of(row.arguments.as_bytes());
        let digest = terms.digest(ledger, row.id, argument_hash);
        Self {
            row,
            terms: terms.into(),
            progress: RowProgress::new(),
            argument_hash,
            digest,
            verified: true,
            read,
        }
    }

    /// Encodes the progress into the row, and signs the row. An unverified row is left unsigned, because signing it would
    /// make somebody's edit look genuine.
    pub(super) fn seal(&mut self, keys: &Keys) -> Result<(), LedgerError> {
        let is_plain =
            self.terms.rules.is_default() && self.terms.amendment.is_none() && !self.is_signed_by_rule();
        self.progress.format = if is_plain { PLAIN } else { RULED };
        self.row.progress = self.progress.encode()?.into();
        self.row.seal = if self.verified { keys.sign(self.sealed()).encode() } else { String::new() };
        Ok(())
    }

    /// What the seal signs: every column. The ledger's id, the row's id and the arguments are covered by the digest.
    fn sealed(&self) -> Payload {
        let row = &self.row;
        let bytes = |time: Timestamp| time.as_micros().to_be_bytes();
        let keys = [row.tenant, row.principal, row.call, row.target, row.effect];
        let start = Payload::new("row").field(self.digest.as_bytes());
        keys.iter()
            .fold(start, |payload, key| payload.field(key.as_bytes()))
            .field(row.revision.to_be_bytes())
            .field(row.state.as_str())
            .field(bytes(row.created_at))
            .field(bytes(row.changed_at))
            .optional(row.lapses_at.map(bytes))
            .field(&*row.terms)
            .field(&*row.progress)
    }

    pub(super) fn token(&self) -> Option<Token> {
        let signature = Signature::decode(&self.progress.approval.as_ref()?.signature)?;
        Some(Token::new(self.id(), signature))
    }

    pub(super) fn accepts(&self, token: &Token, keys: &Keys) -> bool {
        self.progress.approval.as_ref().is_some_and(|approval| {
            keys.verify(
                token_payload(self.digest, &approval.approver, approval.expires_at),
                token.signature(),
            )
        })
    }

    pub(super) fn is_stored(&self) -> bool {
        self.row.revision > 0
    }

    pub(super) fn is_in_tenant_of(&self, actor: &Principal) -> bool {
        self.row.tenant == tenant_key(actor)
    }

    pub(crate) fn is_signed_by_rule(&self) -> bool {
        self.progress.rule_signer.is_some()
    }

    /// The allowance that signed it, or one use of the grant that did.
    pub(super) fn allowance_used(&self) -> Option<&Spend> {
        match self.progress.rule_signer.as_ref()? {
            RuleSigner::Allowance => self.terms.rules.need.allowance(),
            RuleSigner::Grant { spend, .. } => Some(spend),
        }
    }

    /// Whether this person's approval would bring it nearer to its need.
    pub(super) fn would_count(&self, person: &Principal) -> bool {
        let is_barred = self.terms.rules.need.people() > 1 && *person == self.terms.principal;
        !is_barred && !self.agreed().any(|earlier| earlier == person)
    }

    pub(super) fn agreed(&self) -> impl Iterator<Item = &Principal> {
        self.progress.votes.iter().chain(self.approver().filter(|approver| !approver.is_rule()))
    }

    pub(crate) fn successor(&self) -> Option<ProposalId> {
        self.progress.successor.filter(|_| self.verified)
    }

    /// How long it had been in its state when it was read.
    pub(super) fn age(&self) -> Duration {
        self.read.now.since(self.row.changed_at)
    }

    /// Whether its time had run out when it was read.
    pub(super) fn is_due(&self) -> bool {
        self.row.lapses_at.is_some_and(|lapses_at| lapses_at <= self.read.now)
    }

    pub(super) fn belongs_to(&self, attempt: AttemptId) -> bool {
        self.progress.claimant.is_some_and(|claimant| claimant.id == attempt)
    }

    pub(super) fn as_success(&self) -> Option<Success> {
        (self.state() == ProposalState::Succeeded)
            .then_some(Success { id: self.id(), at: self.row.changed_at })
    }

    /// The end of the body's grace period, if the body may still be at work.
    pub(super) fn body_may_work_until(&self) -> Option<Timestamp> {
        self.progress.claimant?.grace_ends_at.filter(|&end| self.read.now < end)
    }

    /// How long it is until the row lapses. This errs on the short side.
    pub(crate) fn time_left(&self) -> Duration {
        let when_read = self.row.lapses_at.map(|lapses_at| lapses_at.since(self.read.now));
        when_read.unwrap_or_default().saturating_sub(self.read.taken.elapsed())
    }

    pub(crate) fn id(&self) -> ProposalId {
        self.row.id
    }

    pub(crate) fn state(&self) -> ProposalState {
        self.row.state
    }

    pub(crate) fn is_verified(&self) -> bool {
        self.verified
    }

    pub(crate) fn terms(&self) -> &Terms {
        &self.terms
    }

    pub(crate) fn arguments(&self) -> &str {
        &self.row.arguments
    }

    /// The arguments that the model asked for, before any amendment.
    pub(crate) fn original_arguments(&self) -> &str {
        match &self.terms.amendment {
            Some(amendment) => amendment.original_arguments(),
            None => self.arguments(),
        }
    }

    /// `text`, with a mask wherever it repeats a secret of this call.
    pub(super) fn masked(&self, text: &str) -> String {
        self.terms.background.secrets.echoes(self.arguments()).mask(text)
    }

    pub(crate) fn approver(&self) -> Option<&Principal> {
        self.progress.approval.as_ref().map(|approval| &approval.approver)
    }

    /// The reason that the model may be shown. An unverified row gives none, because anybody could have written it.
    pub(crate) fn reason(&self) -> Option<&str> {
        self.progress.reason.as_deref().filter(|_| self.verified)
    }

    /// Whether it holds a result or a reason.
    pub(crate) fn has_details(&self) -> bool {
        self.progress.result.is_some() || self.progress.reason.is_some()
    }

    pub(crate) fn result(&self) -> Option<Output> {
        self.progress.result.clone().filter(|_| self.verified).map(Output::from)
    }

    pub(crate) fn to_proposal(&self) -> Proposal {
        let (row, terms) = (&self.row, &*self.terms);
        let Terms { principal, tool, version, fingerprint, target, summary, repeat_of, .. } = terms;
        Proposal(Arc::new(ProposalFacts {
            id: row.id,
            digest: self.digest,
            state: row.state,
            verified: self.verified,
            principal: principal.clone(),
            tool: tool.clone(),
            version: version.clone(),
            fingerprint: *fingerprint,
            arguments: Arc::clone(&row.arguments),
            argument_hash: self.argument_hash,
            target: target.clone(),
            preview: Preview::new(
                summary.as_deref(),
                tool,
                target,
                &row.arguments,
                &terms.background.secrets,
                repeat_of.is_some(),
            ),
            repeat_of: repeat_of.map(|earlier| earlier.id),
            rules: terms.rules.clone(),
            background: terms.background.clone(),
            amendment: terms.amendment.clone(),
            successor: self.successor(),
            agreed: self.agreed().cloned().collect(),
            approver: self.approver().cloned(),
            result: self.result(),
            reason: self.reason().map(str::to_owned),
            read_at: self.read.now.into(),
            created_at: row.created_at.into(),
            changed_at: row.changed_at.into(),
            expires_at: row.lapses_at.map(Into::into),
            grace_ends_at: self.body_may_work_until().filter(|_| row.state.is_fencing()).map(Into::into),
        }))
    }
}
