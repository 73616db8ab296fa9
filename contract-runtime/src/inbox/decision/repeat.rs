//! A decision that finds its proposal decided already. Either it is the second of two clicks, or it came too late.

use http::StatusCode;

use super::{
    arguments,
    request::{Act, Decision},
};
use crate::{
    approval::{AuditEvent, Cause},
    inbox::{problem::Problem, visit::Visit, words},
    schema::{Limits, resembles},
    tool::{Proposal, ProposalId, ProposalState},
};

/// The proposal to show, if this person has already made this very grant or amendment.
pub(super) async fn made_before(
    visit: &Visit,
    proposal: &Proposal,
    decision: &Decision,
) -> Result<Option<ProposalId>, Problem> {
    let (approvals, person) = (visit.settings.approvals(), &visit.person);
    match decision.action {
        Act::Grant => {
            let grant = approvals.grant_from(proposal).await?;
            Ok(grant
                .filter(|grant| grant.maker() == person && decision.has_terms_of(grant))
                .map(|it| it.id()))
        }
        Act::Amend => {
            let old = approvals.inspect(proposal.id(), person).await?;
            let Some(id) = old.successor() else { return Ok(None) };
            let Some(new) = approvals.load_successor(&old, id).await? else { return Ok(None) };
            let is_own = new.to_proposal().amendment().is_some_and(|amendment| amendment.by() == person);
            let typed = arguments::amended(proposal, decision)?;
            Ok((is_own && resembles(&typed, new.arguments(), &Limits::default())).then_some(id))
        }
        _ => Ok(None),
    }
}

/// `Ok` if the proposal stands as the person wanted, with a remark if that is someone else's doing.
pub(super) async fn too_late(visit: &Visit, id: ProposalId, act: Act) -> Result<Option<Problem>, Problem> {
    let proposal = visit.approver().get(id, &visit.person).await?;
    let audit = visit.approver().audit(id, &visit.person).await?;
    let (wanted, cause) = match act {
        Act::Approve | Act::Grant => (ProposalState::Approved, Cause::Decided),
        Act::Deny => (ProposalState::Denied, Cause::Decided),
        Act::Revoke => (ProposalState::Revoked, Cause::Decided),
        Act::Amend => (ProposalState::Stale, Cause::Amended),
        Act::Succeeded | Act::CorrectToSucceeded => (ProposalState::Succeeded, Cause::Reconciled),
        Act::NotApplied | Act::CorrectToNotApplied => (ProposalState::NotApplied, Cause::Reconciled),
    };
    let state = proposal.state();
    let is_as_wanted = match act {
        Act::Approve => {
            state.is_fencing() || matches!(state, ProposalState::Succeeded | ProposalState::NotApplied)
        }
        // The earlier one had other terms or arguments.
        Act::Grant | Act::Amend => false,
        _ => state == wanted,
    };
    let is_own = |event: &AuditEvent| {
        (event.state(), event.cause(), event.actor()) == (wanted, cause, Some(&visit.person))
    };
    let explanation = words::explanation(&proposal, &audit);

    if is_as_wanted {
        let remark = Problem::remark(format!("That had already been decided. {explanation}"));
        return Ok((!audit.iter().any(is_own)).then_some(remark));
    }
    let still = match state {
        ProposalState::Approved => " You can still take the approval back.",
        ProposalState::Pending => " You can still deny it.",
        ProposalState::Running => " It can no longer be stopped.",
        _ => "",
    };
    let message = format!("Your decision came too late, and changed nothing. {explanation}{still}");
    Err(Problem::new(StatusCode::CONFLICT, "wrong_state", message))
}
