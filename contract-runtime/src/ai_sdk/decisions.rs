//! A browser's answer is a decision like any other: it is made as a person, through the approver and its policies.
//!
//! Going on with a chat starts each of its writes that is approved, by whomever. So a no that was not stored must hold
//! the chat back, or saying no would be what starts the write.

use super::request::Answer;
use crate::{
    approval::{ApprovalError, Approvals, Approver},
    tool::{Principal, ProposalId, visible},
};

/// What a post may still do after an answer. The strictest of its answers counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leave {
    Run,
    /// A no was refused. The chat tells how its writes stand, and starts nothing.
    Look,
    /// A no may be stored at the next try. No waiting call gets a new state, so the client sends its answers again.
    Nothing,
}

/// Also gives words for the person, if the proposal may still wait afterwards.
pub(super) async fn decide(
    ledger: Option<&Approvals>,
    decider: Option<&(Approver, Principal)>,
    id: ProposalId,
    answer: &Answer,
) -> (Leave, Option<String>) {
    let error = match decider {
        Some((approver, person)) => match store(approver, person, id, answer).await {
            Ok(()) => return (Leave::Run, None),
            Err(error) => Some(error),
        },
        None => None,
    };
    let leave = match (&error, ledger) {
        _ if answer.approved => Leave::Run,
        (Some(ApprovalError::Ledger(_) | ApprovalError::PolicyFailed), _) | (_, None) => Leave::Nothing,
        (_, Some(ledger)) => match ledger.load(id).await {
            // An amendment is followed to the proposal that replaces it, which someone may have approved.
            Ok(Some(record)) if record.state().is_open() || record.successor().is_some() => Leave::Look,
            Ok(_) => Leave::Run,
            Err(_) => Leave::Nothing,
        },
    };
    (leave, Some(error.map_or("This waits for someone else to decide.".into(), remark)))
}

async fn store(
    approver: &Approver,
    person: &Principal,
    id: ProposalId,
    answer: &Answer,
) -> Result<(), ApprovalError> {
    let digest = answer.digest.ok_or(ApprovalError::DigestMismatch)?;
    if answer.approved {
        return approver.approve_with_note(id, digest, person, &answer.reason).await.map(drop);
    }
    match approver.deny(id, digest, person, &answer.reason).await {
        // Someone else has approved it meanwhile.
        Err(ApprovalError::WrongState(state)) if state.is_open() => {
            approver.revoke(id, person, &answer.reason).await.map(drop)
        }
        denied => denied.map(drop),
    }
}

fn remark(error: ApprovalError) -> String {
    match error {
        ApprovalError::Waiting { agreed, needed } => {
            format!("Your approval is recorded. {agreed} of the {needed} people needed have agreed.")
        }
        ApprovalError::Refused(reason) => format!("You may not decide this: {}", visible(&reason)),
        ApprovalError::NotFound => "You may not decide this.".into(),
        ApprovalError::DigestMismatch | ApprovalError::WrongState(_) => {
            "Your answer was not about this request as it now stands, so it was not stored.".into()
        }
        ApprovalError::Ledger(error) => {
            tracing::error!(cause = error.to_string(), "a chat got no answer from the ledger");
            "The records did not answer, so your decision may not have been stored.".into()
        }
        other => format!("Your decision was not stored: {other}."),
    }
}
