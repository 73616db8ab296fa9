use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use super::{
    amendment::Amendment,
    background::Background,
    id::{Digest, ProposalId},
    preview::Preview,
    state::ProposalState,
    why::WhyAsked,
};
use crate::tool::{
    caller::Principal,
    content::{Output, Part},
    rules::{Need, Rules, Spend},
};

/// A write that a model asked for, as it stood when it was read from the ledger. Clones are cheap.
///
/// Only the [`preview`](Self::preview) is ready to be shown. Pass other texts through [`visible`](super::visible()) first.
#[derive(Clone)]
pub struct Proposal(pub(crate) Arc<ProposalFacts>);

#[derive(Debug)]
pub(crate) struct ProposalFacts {
    pub(crate) id: ProposalId,
    pub(crate) digest: Digest,
    pub(crate) state: ProposalState,
    pub(crate) verified: bool,
    pub(crate) principal: Principal,
    pub(crate) tool: String,
    pub(crate) version: String,
    pub(crate) fingerprint: Digest,
    pub(crate) arguments: Arc<str>,
    pub(crate) argument_hash: Digest,
    pub(crate) target: String,
    pub(crate) preview: Preview,
    pub(crate) repeat_of: Option<ProposalId>,
    pub(crate) rules: Rules,
    pub(crate) background: Background,
    pub(crate) amendment: Option<Amendment>,
    pub(crate) successor: Option<ProposalId>,
    pub(crate) agreed: Vec<Principal>,
    pub(crate) approver: Option<Principal>,
    pub(crate) result: Option<Output>,
    pub(crate) reason: Option<String>,
    pub(crate) read_at: SystemTime,
    pub(crate) created_at: SystemTime,
    pub(crate) changed_at: SystemTime,
    pub(crate) expires_at: Option<SystemTime>,
    pub(crate) grace_ends_at: Option<SystemTime>,
}

impl Proposal {
    #[cfg(feature = "mcp")]
    pub(crate) fn was_sent_as(&self, arguments: &str) -> bool {
        self.0.background.was_sent_as(arguments)
    }

    /// The id under which it is stored.
    #[must_use]
    pub fn id(&self) -> ProposalId {
        self.0.id
    }

    /// A hash of who asks, the tool, its contract, the arguments, the preview and the rules. A decision quotes it.
    #[must_use]
    pub fn digest(&self) -> Digest {
        self.0.digest
    }

    /// Where it stands.
    #[must_use]
    pub fn state(&self) -> ProposalState {
        self.0.state
    }

    /// Whether its row is as this library wrote it. If it was edited, or its key is unknown or retired, it can be
    /// neither approved nor run, and nothing else that it says can be trusted.
    #[must_use]
    pub fn is_verified(&self) -> bool {
        self.0.verified
    }

    /// On whose behalf the model asked.
    #[must_use]
    pub fn principal(&self) -> &Principal {
        &self.0.principal
    }

    /// The tool's name.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.0.tool
    }

    /// The tool's version when it was proposed.
    #[must_use]
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// A hash of the tool's version and of its argument schema without the prose.
    #[must_use]
    pub fn fingerprint(&self) -> Digest {
        self.0.fingerprint
    }

    /// The arguments as canonical JSON: the very bytes that are run. No secret is masked.
    #[must_use]
    pub fn arguments(&self) -> &str {
        &self.0.arguments
    }

    /// The SHA-256 of [`arguments`](Self::arguments).
    #[must_use]
    pub fn argument_hash(&self) -> Digest {
        self.0.argument_hash
    }

    /// What it acts on: the value of the `target` hook, or else the principal's id.
    #[must_use]
    pub fn target(&self) -> &str {
        &self.0.target
    }

    /// What to show the approver.
    #[must_use]
    pub fn preview(&self) -> &Preview {
        &self.0.preview
    }

    /// The last identical write that had succeeded when this one was proposed.
    #[must_use]
    pub fn repeat_of(&self) -> Option<ProposalId> {
        self.0.repeat_of
    }

    /// Who must sign it: the value of its `approval` hook, or one person if it has none.
    #[must_use]
    pub fn need(&self) -> &Need {
        &self.0.rules.need
    }

    /// The limits that no approval lifts, with what it spends of each: the value of its `quota` hook.
    #[must_use]
    pub fn ceiling(&self) -> Option<&Spend> {
        self.0.rules.ceiling.as_ref()
    }

    /// Why it asked a person, or `None` if an allowance or a grant signed it.
    #[must_use]
    pub fn why_asked(&self) -> Option<WhyAsked> {
        (!self.approver().is_some_and(Principal::is_rule)).then_some(self.0.background.why)
    }

    /// Whether the model is known to have read no untrusted text when it asked.
    #[must_use]
    pub fn has_trusted_history(&self) -> bool {
        self.0.background.trusted_history
    }

    /// The tool that brought untrusted text in, if that is known.
    #[must_use]
    pub fn untrusted_from(&self) -> Option<&str> {
        self.0.background.untrusted_from.as_deref()
    }

    /// The application's own [references](crate::Controls::reference).
    #[must_use]
    pub fn references(&self) -> &BTreeMap<String, String> {
        &self.0.background.references
    }

    /// How it came from another proposal, if a person changed that one's arguments.
    #[must_use]
    pub fn amendment(&self) -> Option<&Amendment> {
        self.0.amendment.as_ref()
    }

    /// The proposal that replaces it, if it is stale because a person changed its arguments.
    #[must_use]
    pub fn successor(&self) -> Option<ProposalId> {
        self.0.successor
    }

    /// The people whose approvals count so far, the earliest first.
    #[must_use]
    pub fn agreed(&self) -> &[Principal] {
        &self.0.agreed
    }

    /// The structured result as JSON text, if it has succeeded and its result was recorded.
    #[must_use]
    pub fn result(&self) -> Option<&str> {
        self.0.result.as_ref()?.json.as_deref()
    }

    /// The text and images of its result.
    #[must_use]
    pub fn result_parts(&self) -> &[Part] {
        self.0.result.as_ref().map_or(&[], |result| &result.parts)
    }

    /// How an operator can find out whether it happened: the text of the tool's `how_to_check` hook.
    #[must_use]
    pub fn how_to_check(&self) -> Option<&str> {
        self.0.background.how_to_check.as_deref()
    }

    /// Who gave the last approval that it needed: a person, or [a rule](Principal::is_rule).
    ///
    /// The audit trail says who denied, revoked or reconciled it.
    #[must_use]
    pub fn approver(&self) -> Option<&Principal> {
        self.0.approver.as_ref()
    }

    /// Why it is in its state, if an approver or the tool said: the text that the model is given.
    #[must_use]
    pub fn reason(&self) -> Option<&str> {
        self.0.reason.as_deref()
    }

    /// When it was proposed. All times are by the ledger's clock.
    #[must_use]
    pub fn created_at(&self) -> SystemTime {
        self.0.created_at
    }

    /// When it entered its state.
    #[must_use]
    pub fn changed_at(&self) -> SystemTime {
        self.0.changed_at
    }

    /// When it becomes `expired` if it is pending or approved, or `uncertain` if it is running.
    #[must_use]
    pub fn expires_at(&self) -> Option<SystemTime> {
        self.0.expires_at
    }

    /// How long there was until [`expires_at`](Self::expires_at) when it was read.
    #[must_use]
    pub fn time_left(&self) -> Option<Duration> {
        self.0.expires_at.map(|end| end.duration_since(self.0.read_at).unwrap_or_default())
    }

    /// When the tool's function will have been stopped, if it may still have been at work when this was read.
    #[must_use]
    pub fn grace_ends_at(&self) -> Option<SystemTime> {
        self.0.grace_ends_at
    }
}
