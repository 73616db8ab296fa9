//! What the model is told about a write: whether it happened, and what to do next.

use std::time::Duration;

use crate::{
    approval::{Proposed, Record, Shortfall},
    schema::{Limits, Problems},
    tool::{Gate, OutcomeKind, Proposal, ProposalState, Verdict, explain, visible},
};

/// `opening` ends without punctuation, and is followed by the reason if there is one.
fn with_reason(
    kind: OutcomeKind,
    opening: &str,
    reason: Option<&str>,
    advice: &str,
    limits: &Limits,
) -> Verdict {
    let text = match reason {
        Some(reason) => explain::around(&format!("{opening}: "), reason, &format!("\n{advice}"), limits),
        None => format!("{opening}. {advice}"),
    };
    Verdict::new(kind, text)
}

/// Cuts a reason to the length that the model could be shown, since no more of it needs to be stored.
pub(super) fn cut_for_storage(reason: &str, limits: &Limits) -> String {
    reason[..reason.floor_char_boundary(limits.error_bytes())].to_owned()
}

pub(super) fn approval_required(proposal: Proposal) -> Verdict {
    let text = if proposal.state() == ProposalState::Approved {
        "Not run yet: this is approved, and waits to be started. Do not say that it is done."
    } else if proposal.need().people() > 1 {
        "Not run: this needs the approval of several people, which has been requested. Do not say that it is done. \
         Calling again before they decide will not help."
    } else {
        "Not run: this needs a person's approval, which has been requested. Do not say that it is done. \
         Calling again before they decide will not help."
    };
    let text = [text, explain::repeat_notice(&proposal)].concat();
    Verdict::new(OutcomeKind::ApprovalRequired, text).with_proposal(proposal)
}

/// One text for every cause, so that it tells nothing about other people's proposals.
pub(super) fn unknown_proposal() -> Verdict {
    let text = "Not run: there is no such approval for this call. Trying again with it will not help.";
    Verdict::new(OutcomeKind::ApprovalInvalid, text)
}

pub(super) fn denied(state: ProposalState, reason: Option<&str>, limits: &Limits) -> Verdict {
    let opening = match state {
        ProposalState::Revoked => "Not run: a person took the approval back",
        _ => "Not run: a person denied this",
    };
    with_reason(OutcomeKind::ApprovalDenied, opening, reason, "Do not try again; tell the user.", limits)
}

pub(super) fn expired() -> Verdict {
    let text = "Not run: the time to approve and start this ran out. Call again to ask for a new approval.";
    Verdict::new(OutcomeKind::ApprovalExpired, text)
}

pub(super) fn stale(reason: Option<&str>, limits: &Limits) -> Verdict {
    let (opening, advice) = (
        "Not run: the proposal no longer holds",
        "If it is still wanted, call again to ask for a new approval.",
    );
    with_reason(OutcomeKind::ApprovalStale, opening, reason, advice, limits)
}

pub(super) fn in_progress() -> Verdict {
    let text =
        "This has already started and is still running, so it was not started again. Wait for its result.";
    Verdict::new(OutcomeKind::InProgress, text)
}

/// For a call that met a write in `state` on its target.
pub(super) fn fenced(state: ProposalState) -> Verdict {
    if state == ProposalState::Running {
        let text = "Not started: this or another change to the same thing is running. \
                    Check how that ended before trying again.";
        return Verdict::new(OutcomeKind::InProgress, text);
    }
    let text = "Not started: an earlier change to the same thing may or may not have happened. \
                Do not try again in any form; a person must check it first.";
    Verdict::new(OutcomeKind::Uncertain, text)
}

pub(super) fn uncertain(reason: Option<&str>, limits: &Limits) -> Verdict {
    let opening = "This was started, and may or may not have happened";
    let advice = "Do not try again in any form; tell the user that a person must check it.";
    with_reason(OutcomeKind::Uncertain, opening, reason, advice, limits)
}

pub(super) fn not_applied(reason: Option<&str>, limits: &Limits) -> Verdict {
    let (opening, advice) =
        ("This failed and changed nothing", "Trying again is safe, and needs a new approval.");
    with_reason(OutcomeKind::ToolFailed, opening, reason, advice, limits)
}

pub(super) fn withheld() -> Verdict {
    Verdict::new(
        OutcomeKind::OutputWithheld,
        "This was done, but its result cannot be shown. Do not repeat it.",
    )
}

pub(super) fn unverified_success() -> Verdict {
    let text = "The record says that this was done, but it cannot be verified. Do not repeat it; a person must check it.";
    Verdict::new(OutcomeKind::OutputWithheld, text)
}

pub(super) fn bad_output(problems: Problems, limits: &Limits) -> Verdict {
    let opening = "This was done, but its result cannot be shown.\n";
    explain::listing(OutcomeKind::OutputWithheld, opening, problems, "\nDo not repeat it.", limits)
}

pub(super) fn proposed(proposed: Proposed, limits: &Limits) -> Verdict {
    match proposed {
        Proposed::Open(record) => approval_required(record.to_proposal()),
        Proposed::Refused(record) => {
            annotate(&record, denied(record.state(), record.reason(), limits), limits)
        }
        Proposed::Fenced(state) => fenced(state),
        Proposed::Full => too_many_open(),
    }
}

/// Why an approved write went stale, for its row.
pub(super) fn no_longer_valid(reason: &str, limits: &Limits) -> String {
    cut_for_storage(&format!("it was no longer valid: {reason}"), limits)
}

fn too_many_open() -> Verdict {
    let text = "Not run: too many requests already wait for approval. Try again once some have been decided.";
    Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Approval)
}

/// The row could not be read. It may say that the write has run, so this text must not say "Not run".
pub(super) fn unreadable() -> Verdict {
    let text = "Nothing was started now: the record of this change could not be read, so it is not known whether it \
                ran before. Trying again later is safe.";
    Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Approval)
}

/// The reason for refusing a write that is over a ceiling.
pub(super) fn over_ceiling(Shortfall { quota, amount, left }: &Shortfall) -> String {
    let (name, most, window) = (visible(quota.name()), quota.most(), in_words(quota.window()));
    format!(
        "it is over a limit that no approval can lift. It would spend {amount} of \"{name}\", and {left} of {most} is \
         left; the limit counts the last {window}."
    )
}

/// A length of time in its largest whole unit, such as `36 hours`.
fn in_words(length: Duration) -> String {
    let seconds = length.as_secs().max(1);
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) =
        units.into_iter().find(|&(size, _)| seconds.is_multiple_of(size)).unwrap_or((1, "second"));
    if seconds == size { unit.to_owned() } else { format!("{} {unit}s", seconds / size) }
}

/// Adds what every verdict about a stored proposal must carry: the secrets to mask when it is printed, and, if a person
/// changed the arguments, a first line that tells the model so.
pub(super) fn annotate(record: &Record, mut verdict: Verdict, limits: &Limits) -> Verdict {
    let secrets = &record.terms().background.secrets;
    if !secrets.is_empty() {
        verdict = verdict.with_echoes(secrets.echoes(record.arguments()));
    }
    let Some(amendment) = record.terms().amendment.as_ref().filter(|_| record.is_verified()) else {
        return verdict;
    };
    let changes = amendment.changes(record.arguments(), secrets);
    if changes.is_empty() {
        return verdict;
    }
    let advice = ". What follows is about the changed call; tell the user so.";
    verdict.with_preface(explain::around("A person changed this call: ", &changes.join(", "), advice, limits))
}

pub(super) fn already_ran(verdict: Verdict) -> Verdict {
    verdict.with_preface(
        "This call has already run, and was not run again. What follows is how it ended.".into(),
    )
}

/// For a call that comes again, perhaps because its answer was lost on the way.
pub(super) fn ran_before(mut verdict: Verdict, earlier: &Verdict, limits: &Limits) -> Verdict {
    if let Some(echoes) = earlier.echoes() {
        verdict = verdict.with_echoes(echoes.clone());
    }
    let advice =
        "\nIf that answer was lost, you need do no more. What follows is about doing it a second time.";
    verdict.with_preface(explain::around(
        "This call has already run once, and gave: ",
        earlier.text(),
        advice,
        limits,
    ))
}
