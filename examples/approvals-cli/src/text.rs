//! The inbox, for people.

use comfy_table::ColumnConstraint;
use contract_runtime::{
    Principal, Proposal, ProposalId, ProposalState,
    approval::{AuditEvent, Grant, Page, WhyAsked, visible},
};
use humantime::format_duration;

use crate::{
    display::{time_left, timestamp},
    standing::Standing,
    terminal::table,
};

/// What differs between the programs that have these commands.
#[derive(Debug)]
pub struct Program {
    /// How to start one of these commands, such as `support-desk approvals`.
    pub approvals: String,
    /// Says how an approved proposal gets to run.
    pub how_to_run: fn(ProposalId) -> String,
    /// Whether `approve` and `grant` show the proposal and ask, unless they are given `--yes`.
    pub asks_first: bool,
}

pub(crate) fn page(page: &Page) -> String {
    if page.proposals().is_empty() {
        return "No proposals.".into();
    }
    let rows = page.proposals().iter().map(|proposal| {
        let preview = proposal.preview();
        let summary = preview.summary().unwrap_or(preview.tool());
        let repeat = if preview.is_repeat() { " (repeat)" } else { "" };
        let votes = votes(proposal).filter(|_| proposal.state() == ProposalState::Pending);
        let votes = votes.map(|votes| format!(" ({votes})")).unwrap_or_default();
        let left = time_left(proposal).unwrap_or_default();
        [
            proposal.id().to_string(),
            state(proposal) + &votes,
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

/// The whole proposal, with its secrets shown, since a person decides on it. `program` adds what to do next.
pub(crate) fn proposal(proposal: &Proposal, standings: &[Standing], program: Option<&Program>) -> String {
    let mut facts = Vec::new();
    for field in proposal.preview().fields().iter().filter(|field| field.is_secret()) {
        facts.push(("Secret", Some(field.name().to_owned())));
    }
    facts.extend([
        ("Id", Some(proposal.id().to_string())),
        ("State", Some(state(proposal))),
        ("Asked by", Some(name(proposal.principal()))),
        ("Asked at", Some(timestamp(proposal.created_at()))),
        ("Why", why_asked(proposal)),
        ("Agreed", votes(proposal).map(|votes| format!("{votes}{}", names(proposal.agreed())))),
        (
            "Replaces",
            proposal.amendment().map(|it| format!("{}, changed by {}", it.replaces(), name(it.by()))),
        ),
        ("Successor", proposal.successor().map(|id| id.to_string())),
    ]);
    for Standing { is_allowance, quota, amount, left } in standings {
        let (name, most, window) = (visible(quota.name()), quota.most(), format_duration(quota.window()));
        let text = format!("{name}: this is {amount}, and {left} of {most} is left, counted over {window}");
        facts.push((if *is_allowance { "Allowance" } else { "Ceiling" }, Some(text)));
    }
    let is_uncertain = proposal.state() == ProposalState::Uncertain;
    facts.extend([
        ("Approver", proposal.approver().map(name)),
        ("Reason", proposal.reason().map(visible)),
        ("To check", proposal.how_to_check().filter(|_| is_uncertain).map(visible)),
        ("Time left", time_left(proposal)),
        ("Digest", Some(proposal.digest().to_string())),
        ("Next", program.and_then(|program| next_step(proposal, program))),
    ]);
    let lines = facts.into_iter().filter_map(|(label, value)| Some(format!("\n{label:<11}{}", value?)));
    format!("{}\n{}", proposal.preview().reveal(), lines.collect::<String>())
}

fn next_step(proposal: &Proposal, Program { approvals, how_to_run, .. }: &Program) -> Option<String> {
    let id = proposal.id();
    match proposal.state() {
        ProposalState::Pending if proposal.need().people() > 1 => {
            Some(format!("{approvals} approve {id} --as NAME"))
        }
        ProposalState::Pending => Some(format!("{approvals} approve {id}")),
        ProposalState::Approved => Some(how_to_run(id)),
        ProposalState::Uncertain => Some(format!("{approvals} reconcile {id} succeeded|not-applied")),
        _ => None,
    }
}

/// Why a proposal asks a person, unless that is only because every write of its tool does.
#[must_use]
pub fn why_asked(proposal: &Proposal) -> Option<String> {
    match (proposal.why_asked()?, proposal.untrusted_from(), proposal.need().people()) {
        (WhyAsked::NeedsPeople, _, 1) => None,
        (WhyAsked::NeedsPeople, _, people) => {
            Some(format!("Its rule asks for {people} people besides the asker."))
        }
        (why @ WhyAsked::UntrustedText, Some(tool), _) => {
            Some(format!("{why} It came from {}.", visible(tool)))
        }
        (why, ..) => Some(why.to_string()),
    }
}

fn votes(proposal: &Proposal) -> Option<String> {
    let needed = proposal.need().people();
    (needed > 1).then(|| format!("{} of {needed}", proposal.agreed().len()))
}

fn names(people: &[Principal]) -> String {
    let names: Vec<_> = people.iter().map(name).collect();
    if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) }
}

pub(crate) fn grants(grants: &[Grant]) -> String {
    if grants.is_empty() {
        return "No grants.".into();
    }
    let rows = grants.iter().map(|grant| {
        let state = match grant.revocation() {
            Some(revocation) => format!("revoked by {}", name(revocation.by())),
            None if grant.is_live() => format!("until {}", timestamp(grant.expires_at())),
            None => "ended".into(),
        };
        let target = grant.target().map_or_else(|| "any target".into(), visible);
        let when = if grant.applies_despite_untrusted() { "even after" } else { "only before" };
        let covers = format!(
            "{} by {} on {target}, {when} untrusted text",
            visible(grant.tool()),
            name(grant.principal())
        );
        let left = format!("{} of {}", grant.uses_left(), grant.uses());
        [grant.id().to_string(), state, covers, left, name(grant.maker())]
    });
    let mut table = table(["Id", "State", "Covers", "Uses left", "Made by"], rows);
    table.set_constraints([ColumnConstraint::ContentWidth]);
    table.to_string()
}

pub(crate) fn audit(events: &[AuditEvent]) -> String {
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
    let kind = if principal.is_rule() { " (a rule)" } else { "" };
    visible(principal.id()) + kind
}
