//! A proposal in a list. Its secrets stay masked.

use std::time::Duration;

use crate::{
    inbox::{
        clock::{ago, rough_span},
        visit::Visit,
        words,
    },
    tool::{Preview, Proposal, ProposalState, WhyAsked},
};

const LONGEST_EXCERPT: usize = 160;
const URGENT: Duration = Duration::from_hours(1);

pub(super) struct Row {
    pub(super) proposal: Proposal,
    pub(super) address: String,
    pub(super) headline: String,
    pub(super) asker: String,
    pub(super) arguments: String,
    pub(super) asked: String,
    pub(super) left: Option<String>,
    pub(super) is_urgent: bool,
    pub(super) reason: Option<String>,
    /// Each with its tone.
    pub(super) flags: Vec<(&'static str, String)>,
}

impl Row {
    pub(super) fn new(visit: &Visit, proposal: &Proposal) -> Self {
        let fields = proposal.preview().fields().iter();
        let arguments: Vec<_> =
            fields.map(|field| format!("{}: {}", field.name(), excerpt(field.value()))).collect();
        let left = proposal.time_left().filter(|_| proposal.state().is_open());
        Self {
            address: visit.address_of(proposal.id()),
            headline: excerpt(summary_or_tool(proposal.preview())),
            asker: excerpt(&words::name(proposal.principal())),
            arguments: excerpt(&arguments.join(", ")),
            asked: match left {
                Some(_) => ago(proposal.created_at(), proposal.0.read_at),
                None => visit.settings.clock.show(proposal.created_at()),
            },
            left: left.map(rough_span),
            is_urgent: left.is_some_and(|left| left < URGENT),
            reason: proposal.reason().map(|reason| excerpt(&words::lines(reason))),
            flags: flags(visit, proposal),
            proposal: proposal.clone(),
        }
    }
}

/// For the proposal's own page, so nothing is masked.
pub(super) fn headline(proposal: &Proposal) -> &str {
    summary_or_tool(proposal.preview().reveal())
}

fn summary_or_tool(preview: &Preview) -> &str {
    preview.summary().filter(|summary| !summary.trim().is_empty()).unwrap_or(preview.tool())
}

fn flags(visit: &Visit, proposal: &Proposal) -> Vec<(&'static str, String)> {
    let (is_open, people) = (proposal.state().is_open(), proposal.need().people());
    let is_pending = proposal.state() == ProposalState::Pending;
    let read_untrusted =
        proposal.untrusted_from().is_some() || proposal.why_asked() == Some(WhyAsked::UntrustedText);
    let flags = [
        (!proposal.is_verified(), "bad", "Cannot be verified".into()),
        (proposal.preview().is_repeat(), "warn", "Repeat".into()),
        (is_open && read_untrusted, "warn", "After untrusted text".into()),
        (is_pending && people > 1, "plain", format!("{} of {people} approvals", proposal.agreed().len())),
        (is_pending && proposal.agreed().contains(&visit.person), "good", "You approved".into()),
        (proposal.amendment().is_some(), "plain", "Changed by a person".into()),
        (proposal.why_asked().is_none(), "plain", "Needed no approval".into()),
    ];
    flags.into_iter().filter_map(|(holds, tone, text)| holds.then_some((tone, text))).collect()
}

fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
