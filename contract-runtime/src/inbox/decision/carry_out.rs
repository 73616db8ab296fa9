//! Making a decision, and running its write where the inbox does that.
//!
//! Both happen in tasks of their own. A browser that goes away between the two must not leave an approval unused.

use std::time::Duration;

use http::StatusCode;
use tokio::time;
use tracing::{Instrument, instrument::WithSubscriber};

use super::{
    arguments,
    request::{Act, Decision},
};
use crate::{
    approval::{ApprovalError, AuditEvent, Cause, Finding, GrantTerms},
    inbox::{
        problem::{Problem, why_stopped},
        visit::Visit,
        words,
    },
    tool::{Digest, Proposal, ProposalId, ProposalState},
};

/// How long an answer waits for a write. After that its page says that it is running.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub(in crate::inbox) struct Done {
    /// The proposal to show next.
    pub(in crate::inbox) id: ProposalId,
    pub(in crate::inbox) remark: Option<Problem>,
}

pub(in crate::inbox) async fn carry_out(
    visit: &Visit,
    id: ProposalId,
    decision: Decision,
) -> Result<Done, Problem> {
    let task = decide_and_run(visit.clone(), id, decision).in_current_span().with_current_subscriber();
    match tokio::spawn(task).await {
        Ok(Err(problem)) if problem.code == "unavailable" => Err(Problem::in_doubt()),
        Ok(done) => done,
        Err(_) => Err(Problem::in_doubt()),
    }
}

async fn decide_and_run(visit: Visit, id: ProposalId, decision: Decision) -> Result<Done, Problem> {
    let before = visit.approver().get(id, &visit.person).await?;
    let act = decision.action;
    let digest = match decision.digest {
        Some(digest) if digest != before.digest() => return Err(ApprovalError::DigestMismatch.into()),
        None if matches!(act, Act::Approve | Act::Deny | Act::Grant | Act::Amend) => {
            return Err(Problem::bad_request("This needs the digest of the request as it was shown."));
        }
        _ => before.digest(),
    };
    match decide(&visit, &before, digest, &decision).await? {
        Ok(shown) if matches!(act, Act::Approve | Act::Grant) => {
            let mut remark = None;
            if visit.settings.runner_of(&before).is_some() {
                let run = tokio::spawn(run(visit, before).in_current_span().with_current_subscriber());
                remark = time::timeout(LONGEST_WAIT, run).await.ok().and_then(Result::ok).flatten();
            } else if let Some(first) = before.approver().filter(|first| **first != visit.person) {
                let first = words::name(first);
                remark = Some(Problem::remark(format!(
                    "It had already been approved by {first}. Your agreement is on record too."
                )));
            }
            Ok(Done { id: shown, remark })
        }
        Ok(shown) => Ok(Done { id: shown, remark: None }),
        Err(ApprovalError::Waiting { .. }) => Ok(Done { id, remark: None }),
        Err(ApprovalError::WrongState(_)) => too_late(&visit, id, act).await,
        Err(error) => Err(error.into()),
    }
}

/// The outer error is a fault of the request, and the inner one is the ledger's answer.
async fn decide(
    visit: &Visit,
    proposal: &Proposal,
    digest: Digest,
    decision: &Decision,
) -> Result<Result<ProposalId, ApprovalError>, Problem> {
    let (approver, person, id, note) = (visit.approver(), &visit.person, proposal.id(), &decision.note);
    // Tokens are dropped: whoever runs the write finds its approval in the ledger.
    let decided = match decision.action {
        Act::Approve => approver.approve_with_note(id, digest, person, note).await.map(drop),
        Act::Deny => approver.deny(id, digest, person, note).await.map(drop),
        Act::Revoke => approver.revoke(id, person, note).await.map(drop),
        Act::Succeeded => approver.reconcile(id, Finding::Succeeded, person, note).await.map(drop),
        Act::NotApplied => approver.reconcile(id, Finding::NotApplied, person, note).await.map(drop),
        Act::CorrectToSucceeded => approver.correct(id, Finding::Succeeded, person, note).await.map(drop),
        Act::CorrectToNotApplied => approver.correct(id, Finding::NotApplied, person, note).await.map(drop),
        Act::Grant => approver.grant(id, digest, person, &grant_terms(decision)?).await.map(drop),
        Act::Amend => {
            let arguments = match &decision.arguments {
                Some(arguments) => arguments.get().to_owned(),
                None => arguments::amended(proposal, &decision.form)?,
            };
            let cannot = || {
                Problem::unsuitable(
                    "This inbox cannot act for the person who asked, so it cannot change the request.",
                )
            };
            let tools = visit.settings.tools_for(proposal).ok_or_else(cannot)?;
            return Ok(tools
                .amend(proposal, person, &arguments)
                .await
                .ok_or_else(cannot)?
                .map(|new| new.id()));
        }
    };
    Ok(decided.map(|()| id))
}

fn grant_terms(decision: &Decision) -> Result<GrantTerms, Problem> {
    let (Some(uses), Some(minutes)) = (decision.uses, decision.minutes) else {
        return Err(Problem::bad_request(
            "A grant needs a whole number of uses and of minutes. Nothing was changed.",
        ));
    };
    let mut terms = GrantTerms::new(uses, Duration::from_mins(minutes.into())).with_note(&decision.note);
    if decision.any_target {
        terms = terms.any_target();
    }
    if decision.despite_untrusted {
        terms = terms.despite_untrusted();
    }
    Ok(terms)
}

/// Gives a remark if the write did not start. Whatever else became of it, its own page says.
async fn run(visit: Visit, proposal: Proposal) -> Option<Problem> {
    let why = match visit.settings.runner_of(&proposal)?.run(&proposal).await {
        Some(outcome) if outcome.is_ok() => return None,
        Some(outcome) => why_stopped(&outcome),
        None => "this inbox cannot act for the person who asked.".into(),
    };
    let now = visit.approver().get(proposal.id(), &visit.person).await.ok()?;
    (now.state() == ProposalState::Approved)
        .then(|| Problem::remark(format!("It is approved, but did not start: {why}")))
}

/// The proposal has moved on. Either this is the second of two clicks, or someone or something else came first.
async fn too_late(visit: &Visit, id: ProposalId, act: Act) -> Result<Done, Problem> {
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
        // The earlier one may have had other terms or arguments.
        Act::Grant | Act::Amend => false,
        _ => state == wanted,
    };
    let is_own = |event: &AuditEvent| {
        (event.state(), event.cause(), event.actor()) == (wanted, cause, Some(&visit.person))
    };
    let explanation = words::explanation(&proposal, &audit);

    if is_as_wanted {
        let remark = Problem::remark(format!("That had already been decided. {explanation}"));
        return Ok(Done { id, remark: (!audit.iter().any(is_own)).then_some(remark) });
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
