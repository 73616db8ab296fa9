//! States, events and obstacles in plain words. Whatever a model, a tool or a person wrote is made visible here.

use super::clock::span;
use crate::{
    approval::{AuditEvent, Cause, Obstacle, Shortfall},
    tool::{Principal, Proposal, ProposalState, visible},
};

pub(super) const UNVERIFIED: &str = "This record cannot be verified: it was edited, or the key that signed it is no \
                                     longer accepted. It cannot be approved or run, and what it says may be false.";

pub(super) fn title(state: ProposalState) -> &'static str {
    match state {
        ProposalState::Pending => "Waiting",
        ProposalState::Approved => "Approved, not started",
        ProposalState::Running => "Running",
        ProposalState::Uncertain => "Needs checking",
        ProposalState::Succeeded => "Done",
        ProposalState::NotApplied => "Did not happen",
        ProposalState::Denied => "Denied",
        ProposalState::Revoked => "Approval taken back",
        ProposalState::Expired => "Expired",
        ProposalState::Stale => "Out of date",
    }
}

/// What the proposal's state means for the world.
pub(super) fn explanation(proposal: &Proposal, audit: &[AuditEvent]) -> String {
    let entered = entering(proposal.state(), audit);
    let by = entered.and_then(AuditEvent::actor).map_or("someone".into(), name);
    let is_finding = entered.is_some_and(|event| event.cause() == Cause::Reconciled);
    match proposal.state() {
        ProposalState::Pending => "Nothing has happened yet. It waits for a decision.".into(),
        ProposalState::Approved => {
            format!("It was approved by {by}, and has not started. Nothing has happened yet.")
        }
        ProposalState::Running => "It has started, and has not reported back yet.".into(),
        ProposalState::Uncertain => {
            "It was started, and may or may not have happened. It will not be tried again. Until someone records what \
             happened, its tool starts nothing else on this target."
                .into()
        }
        ProposalState::Succeeded if is_finding => format!("It happened, according to {by}, who checked."),
        ProposalState::Succeeded => match proposal.approver() {
            Some(rule) if rule.is_rule() => {
                format!("It happened. It needed no approval, since {} covered it.", name(rule))
            }
            Some(person) => format!("It happened, once, after {} approved it.", name(person)),
            None => "It happened.".into(),
        },
        ProposalState::NotApplied if is_finding => format!("It did not happen, according to {by}, who checked."),
        ProposalState::NotApplied => "It was started, but failed and changed nothing.".into(),
        ProposalState::Denied => format!("It was denied by {by}, and never ran."),
        ProposalState::Revoked => format!("Its approval was taken back by {by}, and it never ran."),
        ProposalState::Expired => match proposal.approver() {
            Some(person) => format!(
                "It was approved by {}, but was not started before that approval ran out. It never ran, and must be \
                 asked for again.",
                name(person)
            ),
            None => "Nobody decided in time. It never ran, and must be asked for again.".into(),
        },
        ProposalState::Stale if proposal.successor().is_some() => {
            format!("Its arguments were changed by {by}, so a new request replaces it. This one never ran.")
        }
        ProposalState::Stale => {
            "Something that it depends on changed after it was asked for, so it never ran. It must be asked for again.".into()
        }
    }
}

/// The first of the latest events that are in `state`. Later ones, such as a second approval, only confirm it.
pub(super) fn entering(state: ProposalState, audit: &[AuditEvent]) -> Option<&AuditEvent> {
    audit.iter().rev().take_while(|event| event.state() == state).last()
}

pub(super) fn event(event: &AuditEvent) -> String {
    let who = event.actor().map_or("someone".into(), name);
    match (event.cause(), event.state()) {
        (Cause::Proposed, _) => format!("Asked for on behalf of {who}"),
        (Cause::Decided, ProposalState::Denied) => format!("Denied by {who}"),
        (Cause::Decided, ProposalState::Revoked) => format!("Approval taken back by {who}"),
        (Cause::Decided, _) => format!("Approved by {who}"),
        (Cause::Lapsed, ProposalState::Uncertain) => "It did not report back in time".into(),
        (Cause::Lapsed, _) => "Expired".into(),
        (Cause::Outdated, _) => "Found to be out of date".into(),
        (Cause::Claimed, _) => format!("Started on behalf of {who}"),
        (Cause::Allowed, _) => format!("Started without an approval, since {who} covered it"),
        (Cause::Released, _) => "Not started after all, since a check could not be made".into(),
        (Cause::Finished, ProposalState::Succeeded) => "Finished".into(),
        (Cause::Finished, ProposalState::NotApplied) => "Failed, and changed nothing".into(),
        (Cause::Finished, _) => "Failed without saying whether it changed anything".into(),
        (Cause::LateResult, ProposalState::Succeeded) => "The tool reported late that it happened".into(),
        (Cause::LateResult, _) => "The tool reported late that it changed nothing".into(),
        (Cause::Reconciled, ProposalState::Succeeded) => format!("Found by {who} to have happened"),
        (Cause::Reconciled, _) => format!("Found by {who} not to have happened"),
        (Cause::Overridden, _) => {
            "The tool reported late that it happened, which overrules the earlier finding".into()
        }
        (Cause::Amended, _) => format!("Arguments changed by {who}"),
        (Cause::Replayed, _) => format!("Its result was given to {who}"),
    }
}

/// A stable code, and a sentence.
pub(super) fn obstacle(obstacle: &Obstacle) -> (&'static str, String) {
    match obstacle {
        Obstacle::Fenced(ProposalState::Running, _) => {
            ("fenced", "It cannot start while another write on the same target is running.".into())
        }
        Obstacle::Fenced(..) => (
            "fenced",
            "It cannot start until someone has checked an earlier write on the same target, whose outcome is unknown."
                .into(),
        ),
        Obstacle::Overtaken => {
            ("overtaken", "It will not run: an identical write has succeeded since this was asked for.".into())
        }
        Obstacle::OverCeiling(Shortfall { quota, amount, left }) => (
            "over_ceiling",
            format!(
                "It will not run: it would spend {} of the limit “{}”, and only {} is left of the {} allowed in {}. \
                 No approval lifts that limit.",
                number(*amount),
                visible(quota.name()),
                number(*left),
                number(quota.most()),
                span(quota.window())
            ),
        ),
        Obstacle::ContractChanged => {
            ("contract_changed", "It will not run: its tool has changed since this was asked for.".into())
        }
        Obstacle::NotAuthorized => {
            ("not_authorized", "It will not run: the person who asked may no longer do this.".into())
        }
        Obstacle::Invalid(reason) => ("invalid", format!("It will not run: {}", clause(reason))),
        Obstacle::PreviewChanged(now) => {
            let now = now.as_deref().map(|now| format!(" It would now be: {}", clause(now))).unwrap_or_default();
            ("preview_changed", format!("It will not run: what it would do has changed.{now}"))
        }
        Obstacle::RulesChanged => {
            ("rules_changed", "It will not run: the rules for it have changed since it was asked for.".into())
        }
    }
}

pub(super) fn history(proposal: &Proposal) -> String {
    match proposal.untrusted_from() {
        _ if proposal.has_trusted_history() => {
            "The model had read no text from outsiders when it asked.".into()
        }
        Some(tool) => format!(
            "Before it asked, the model read text from {} that an outsider may have written. Such text can steer it.",
            visible(tool)
        ),
        None => "It is not known what the model had read, so an outsider's text may have steered it.".into(),
    }
}

pub(super) fn name(principal: &Principal) -> String {
    let id = visible(principal.id());
    match id.split_once(": ").filter(|_| principal.is_rule()) {
        Some(("grant", rest)) => format!("a grant {}", rest.split_once(' ').map_or(rest, |(_, maker)| maker)),
        Some((kind, names)) => format!("the {kind} “{names}”"),
        None => id,
    }
}

/// Someone's text as the end of a sentence.
pub(super) fn clause(text: &str) -> String {
    let text = visible(text.trim());
    if text.ends_with(['.', '!', '?']) { text } else { text + "." }
}

/// Text that keeps its line breaks. Every other hidden character shows.
pub(super) fn lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// With commas between thousands.
pub(super) fn number(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}
