//! What the model is told about a write: whether it happened, and what to do next.

use crate::{
    schema::{Limits, Problems},
    tool::{Gate, OutcomeKind, Proposal, ProposalState, Verdict, explain},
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

pub(super) fn approval_required(proposal: Proposal) -> Verdict {
    let text = if proposal.state() == ProposalState::Approved {
        "Not run yet: this is approved, and waits to be started. Do not say that it is done."
    } else {
        "Not run: this needs a person's approval, which has been requested. Do not say that it is done. \
         Calling again before they decide will not help."
    };
    let text = [text, explain::repeat_notice(&proposal)].concat();
    Verdict::new(OutcomeKind::ApprovalRequired, text).with_proposal(proposal)
}

/// One text for every cause, so that it tells nothing about other people's proposals.
pub(in crate::toolbox) fn unknown_proposal() -> Verdict {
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

pub(super) fn too_many_open() -> Verdict {
    let text = "Not run: too many requests already wait for approval. Try again once some have been decided.";
    Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Approval)
}

pub(super) fn cancelled() -> Verdict {
    let text = "Not run: the call was cancelled before it started. Trying again is safe.";
    Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Execution)
}
