use std::{collections::BTreeMap, time::SystemTime};

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::{
    audit::{AuditEvent, Cause},
    record::Record,
};
use crate::tool::{Principal, ProposalId, ProposalState, rfc3339, visible};

/// One change of a proposal, as a [`Listener`](super::Listener) hears it.
///
/// It has no arguments, target, result, note or token, so it can be sent to another service. The proposal may have
/// changed again since, so read the proposal before you act.
#[derive(Debug, Clone)]
pub struct Notice {
    proposal: ProposalId,
    number: u32,
    event: AuditEvent,
    principal: Principal,
    tool: String,
    summary: Option<String>,
    references: BTreeMap<String, String>,
}

impl Notice {
    /// `number` counts the proposal's events from 1. What an unverified row says could be anyone's, and is left out.
    pub(super) fn new(record: &Record, number: u32, mut event: AuditEvent) -> Self {
        let (terms, verified) = (record.terms(), record.is_verified());
        event.0.note = None;
        Self {
            proposal: record.id(),
            number,
            event,
            principal: terms.principal.clone(),
            tool: terms.tool.clone(),
            summary: terms.summary.as_deref().filter(|_| verified).map(|text| visible(&record.masked(text))),
            references: if verified { terms.background.references.clone() } else { BTreeMap::new() },
        }
    }

    /// An id by which to drop a repeat: it is the same each time this change is delivered, and no other change has it.
    #[must_use]
    pub fn id(&self) -> String {
        format!("{}-{}", self.proposal, self.number)
    }

    /// The proposal that changed.
    #[must_use]
    pub fn proposal_id(&self) -> ProposalId {
        self.proposal
    }

    /// The state that it was in after the change.
    #[must_use]
    pub fn state(&self) -> ProposalState {
        self.event.state()
    }

    /// What brought the change about.
    #[must_use]
    pub fn cause(&self) -> Cause {
        self.event.cause()
    }

    /// Who made the change, if anyone did.
    #[must_use]
    pub fn actor(&self) -> Option<&Principal> {
        self.event.actor()
    }

    /// When it happened, by the ledger's clock.
    #[must_use]
    pub fn at(&self) -> SystemTime {
        self.event.at()
    }

    /// Whether the proposal waited for a decision after this change. A write that a rule signed never does.
    #[must_use]
    pub fn asks_for_decision(&self) -> bool {
        self.state() == ProposalState::Pending
    }

    /// On whose behalf the model asked.
    #[must_use]
    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    /// The tool's name.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The text of the tool's `preview` hook, made [`visible`](super::visible()).
    #[must_use]
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// The application's own [references](crate::Controls::reference).
    #[must_use]
    pub fn references(&self) -> &BTreeMap<String, String> {
        &self.references
    }
}

/// An object with `id`, `proposal`, `state`, `cause`, `actor`, `at` (RFC 3339, in UTC), `principal`, `tool`, `summary`
/// and `references`.
impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut view = serializer.serialize_struct("Notice", 10)?;
        view.serialize_field("id", &self.id())?;
        view.serialize_field("proposal", &self.proposal)?;
        view.serialize_field("state", &self.state())?;
        view.serialize_field("cause", &self.cause())?;
        view.serialize_field("actor", &self.actor())?;
        view.serialize_field("at", &rfc3339(self.at()))?;
        view.serialize_field("principal", &self.principal)?;
        view.serialize_field("tool", &self.tool)?;
        view.serialize_field("summary", &self.summary)?;
        view.serialize_field("references", &self.references)?;
        view.end()
    }
}
