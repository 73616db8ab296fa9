//! A row that has been decoded and checked.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{
    Keys, Token,
    keys::Signature,
    ledger::{LedgerError, Row, Timestamp},
    message::{Message, sha256},
    progress::{AttemptId, Progress, approval_message},
    terms::{Success, Terms},
};
use crate::tool::{Digest, Output, Preview, Principal, Proposal, ProposalFacts, ProposalId, ProposalState};

/// A reading of the ledger's clock, and a local instant that is no later.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    pub(super) now: Timestamp,
    pub(super) taken: Instant,
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(super) row: Row,
    pub(super) terms: Arc<Terms>,
    pub(super) progress: Progress,
    pub(super) argument_hash: Digest,
    pub(super) digest: Digest,
    /// Whether a key that we accept sealed exactly this row.
    pub(super) verified: bool,
    pub(super) read: Reading,
}

impl Record {
    /// A row that fails its checks still opens, as unverified: it may hold a fence that someone must reconcile.
    pub(super) fn open(row: Row, ledger: [u8; 16], keys: &Keys, read: Reading) -> Result<Self, LedgerError> {
        let progress = Progress::decode(&row.progress)?;
        let terms = serde_json::from_str(&row.terms).unwrap_or_else(|_| Terms::unreadable());
        let mut record = Self { progress, ..Self::new(row, terms, ledger, read) };
        let sealed =
            Signature::decode(&record.row.seal).is_some_and(|seal| keys.verify(record.sealed(), &seal));
        record.verified = sealed
            && (record.state() != ProposalState::Approved
                || record.token().is_some_and(|token| record.accepts(&token, keys)));
        Ok(record)
    }

    pub(super) fn new(row: Row, terms: Terms, ledger: [u8; 16], read: Reading) -> Self {
        let argument_hash = sha256(&*row.arguments);
        let digest = terms.digest(ledger, row.id, argument_hash);
        Self {
            row,
            terms: terms.into(),
            progress: Progress::new(),
            argument_hash,
            digest,
            verified: true,
            read,
        }
    }

    /// Brings the row up to date for storing. An unverified row is never signed, or an edit would become ours.
    pub(super) fn seal(&mut self, keys: &Keys) -> Result<(), LedgerError> {
        self.row.progress = self.progress.encode()?.into();
        self.row.seal = if self.verified { keys.sign(self.sealed()).encode() } else { String::new() };
        Ok(())
    }

    /// Every column. The digest stands for the ledger, the id and the arguments.
    fn sealed(&self) -> Message {
        let row = &self.row;
        let bytes = |time: Timestamp| time.as_micros().to_be_bytes();
        let keys = [row.tenant, row.principal, row.call, row.target, row.effect];
        let start = Message::new("row").field(self.digest.as_bytes());
        keys.iter()
            .fold(start, |message, key| message.field(key.as_bytes()))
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
                approval_message(self.digest, &approval.approver, approval.expires_at),
                token.signature(),
            )
        })
    }

    pub(super) fn is_due(&self) -> bool {
        self.row.lapses_at.is_some_and(|lapses_at| lapses_at <= self.read.now)
    }

    pub(super) fn belongs_to(&self, attempt: AttemptId) -> bool {
        self.progress.attempt.is_some_and(|claimed| claimed.id == attempt)
    }

    pub(super) fn as_success(&self) -> Option<Success> {
        (self.state() == ProposalState::Succeeded)
            .then_some(Success { id: self.id(), at: self.row.changed_at })
    }

    /// When the body must have stopped, if that is still to come.
    pub(super) fn grace_ends_at(&self) -> Option<Timestamp> {
        self.progress.attempt?.grace_ends_at.filter(|&end| self.state().is_fencing() && self.read.now < end)
    }

    /// How long its state still lasts, at the least.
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

    pub(crate) fn approver(&self) -> Option<&Principal> {
        self.progress.approval.as_ref().map(|approval| &approval.approver)
    }

    /// The text for the model. That of an unverified row could be anyone's.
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
        let (row, Terms { principal, tool, version, fingerprint, target, summary, repeat_of }) =
            (&self.row, &*self.terms);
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
            preview: Preview::new(summary.as_deref(), tool, target, &row.arguments, repeat_of.is_some()),
            repeat_of: repeat_of.map(|earlier| earlier.id),
            approver: self.approver().cloned(),
            reason: self.reason().map(str::to_owned),
            read_at: self.read.now.into(),
            created_at: row.created_at.into(),
            changed_at: row.changed_at.into(),
            expires_at: row.lapses_at.map(Into::into),
            grace_ends_at: self.grace_ends_at().map(Into::into),
        }))
    }
}
