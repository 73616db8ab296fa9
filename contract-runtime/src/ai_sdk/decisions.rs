//! A browser's answer is a decision like any other: it is made as a person, through the approver and its policies.

use super::request::Answer;
use crate::{
    approval::{ApprovalError, Approver},
    tool::{Principal, ProposalId, visible},
};

/// Gives words for the person if the proposal may still wait afterwards.
pub(super) async fn decide(
    decider: Option<&(Approver, Principal)>,
    id: ProposalId,
    answer: &Answer,
) -> Option<String> {
    let Some((approver, person)) = decider else {
        return Some("This waits for someone else to decide.".into());
    };
    let taken = match answer.digest {
        None => Err(ApprovalError::DigestMismatch),
        Some(digest) if answer.approved => {
            approver.approve_with_note(id, digest, person, &answer.reason).await.map(drop)
        }
        Some(digest) => match approver.deny(id, digest, person, &answer.reason).await {
            // Someone else has approved it meanwhile. A no must not be what starts it.
            Err(ApprovalError::WrongState(state)) if state.is_open() => {
                approver.revoke(id, person, &answer.reason).await.map(drop)
            }
            denied => denied.map(drop),
        },
    };
    Some(match taken.err()? {
        // The run is about to find out what became of it.
        ApprovalError::WrongState(_) => return None,
        ApprovalError::Waiting { agreed, needed } => {
            format!("Your approval is recorded. {agreed} of the {needed} people needed have agreed.")
        }
        ApprovalError::Refused(reason) => format!("You may not decide this: {}", visible(&reason)),
        ApprovalError::NotFound => "You may not decide this.".into(),
        ApprovalError::DigestMismatch => {
            "That answer was not about this request as it stands. Read it again.".into()
        }
        ApprovalError::Ledger(error) => {
            tracing::error!(cause = error.to_string(), "a chat got no answer from the ledger");
            "The records did not answer, so your decision may not have been stored.".into()
        }
        other => format!("Your decision was not taken: {other}."),
    })
}
