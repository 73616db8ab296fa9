//! The inbox, for people.

use comfy_table::ColumnConstraint;
use contract_runtime::{
    Principal, Proposal, ProposalState,
    approval::{AuditEvent, Page, visible},
};

use crate::{
    display::{time_left, timestamp},
    terminal::table,
};

pub(super) fn page(page: &Page) -> String {
    if page.proposals().is_empty() {
        return "No proposals.".into();
    }
    let rows = page.proposals().iter().map(|proposal| {
        let preview = proposal.preview();
        let summary = preview.summary().unwrap_or(preview.tool());
        let repeat = if preview.is_repeat() { " (repeat)" } else { "" };
        let left = time_left(proposal).unwrap_or_default();
        [
            proposal.id().to_string(),
            state(proposal),
            name(proposal.principal()),
            format!("{summary}{repeat}"),
            left,
        ]
    });
    let mut table = table(["Id", "State", "Asked by", "Write", "Time left"], rows);
    // An id that wraps cannot be copied.
    table.set_constraints([ColumnConstraint::ContentWidth; 2]);
    match page.next() {
        Some(cursor) => format!("{table}\nFor more, add --after {cursor}"),
        None => table.to_string(),
    }
}

pub(super) fn proposal(proposal: &Proposal) -> String {
    let id = proposal.id();
    let next = match proposal.state() {
        ProposalState::Pending => Some(format!("support-desk approvals approve {id}")),
        ProposalState::Approved => Some(format!("support-desk resume {id}")),
        ProposalState::Uncertain => {
            Some(format!("support-desk approvals reconcile {id} succeeded|not-applied"))
        }
        _ => None,
    };
    let facts = [
        ("Id", Some(id.to_string())),
        ("State", Some(state(proposal))),
        ("Asked by", Some(name(proposal.principal()))),
        ("Asked at", Some(timestamp(proposal.created_at()))),
        ("Approver", proposal.approver().map(name)),
        ("Reason", proposal.reason().map(visible)),
        ("Time left", time_left(proposal)),
        ("Digest", Some(proposal.digest().to_string())),
        ("Next", next),
    ];
    let lines = facts.into_iter().filter_map(|(label, value)| Some(format!("\n{label:<11}{}", value?)));
    format!("{}\n{}", proposal.preview(), lines.collect::<String>())
}

pub(super) fn audit(events: &[AuditEvent]) -> String {
    let rows = events.iter().map(|event| {
        let (actor, note) = (event.actor().map(name), event.note().map(visible));
        let (state, cause) = (event.state().to_string(), event.cause().to_string());
        [timestamp(event.at()), state, cause, actor.unwrap_or_default(), note.unwrap_or_default()]
    });
    table(["Time", "State", "Cause", "By", "Note"], rows).to_string()
}

fn state(proposal: &Proposal) -> String {
    let warning = if proposal.is_verified() { "" } else { " (UNVERIFIED)" };
    format!("{}{warning}", proposal.state())
}

fn name(principal: &Principal) -> String {
    visible(principal.id())
}
