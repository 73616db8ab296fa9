//! Approvers for tests and evaluations.

use crate::{
    approval::{ApprovalError, Approver, Token},
    tool::{Principal, Proposal},
};

/// A rule that asks for more people than this is never met.
const MOST_STAND_INS: u32 = 100;

/// The person `name`, in the proposer's tenant.
pub(crate) fn stand_in(name: &str, proposal: &Proposal) -> Principal {
    proposal.principal().tenant().into_iter().fold(Principal::new(name), Principal::in_tenant)
}

/// As many people as the proposal needs: `name`, `name-2` and so on.
pub(crate) fn stand_ins(name: &str, proposal: &Proposal) -> Vec<Principal> {
    let mut people = vec![stand_in(name, proposal)];
    for number in 2..=proposal.need().people().min(MOST_STAND_INS) {
        people.push(stand_in(&format!("{name}-{number}"), proposal));
    }
    people
}

/// Has each of `people` approve, until the proposal has enough or one of them fails.
pub(crate) async fn approve_in_turn(
    approver: &Approver,
    proposal: &Proposal,
    people: &[Principal],
) -> Result<Token, ApprovalError> {
    let mut answer = Err(ApprovalError::unsuitable("there are no approvers"));
    for person in people {
        answer = approver.approve(proposal.id(), proposal.digest(), person).await;
        if !matches!(answer, Err(ApprovalError::Waiting { .. })) {
            break;
        }
    }
    answer
}
