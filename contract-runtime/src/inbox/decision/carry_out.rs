//! Making a decision, and running its write where the inbox does that.
//!
//! Both happen in tasks of their own. A browser that goes away between the two must not leave an approval unused.

use std::time::Duration;

use tokio::time;
use tracing::{Instrument, instrument::WithSubscriber};

use super::{
    arguments, repeat,
    request::{Act, Decision},
};
use crate::{
    approval::{ApprovalError, Finding, Grant},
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

pub(in crate::inbox) async fn revoke_grant(
    visit: &Visit,
    id: ProposalId,
    decision: Decision,
) -> Result<Grant, Problem> {
    if decision.action != Act::Revoke || decision.digest.is_some() {
        return Err(Problem::bad_request("A grant can only be revoked, with a note and nothing else."));
    }
    visit.approver().revoke_grant(id, &visit.person, &decision.note).await.map_err(Problem::undecided)
}

async fn decide_and_run(visit: Visit, id: ProposalId, decision: Decision) -> Result<Done, Problem> {
    let before = visit.approver().get(id, &visit.person).await.map_err(Problem::undecided)?;
    let act = decision.action;
    let digest = match decision.digest {
        Some(digest) if digest != before.digest() => {
            return Err(Problem::undecided(ApprovalError::DigestMismatch));
        }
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
        Err(error @ (ApprovalError::WrongState(_) | ApprovalError::Unsuitable { .. })) => {
            match (repeat::made_before(&visit, &before, &decision).await?, error) {
                (Some(shown), _) => Ok(Done { id: shown, remark: None }),
                (None, ApprovalError::WrongState(_)) => {
                    Ok(Done { id, remark: repeat::too_late(&visit, id, act).await? })
                }
                (None, error) => Err(Problem::undecided(error)),
            }
        }
        Err(error) => Err(Problem::undecided(error)),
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
        Act::Grant => approver.grant(id, digest, person, &decision.grant_terms()?).await.map(drop),
        Act::Amend => {
            let arguments = arguments::amended(proposal, decision)?;
            let cannot = || {
                Problem::unsuitable(
                    "This inbox cannot act for the person who asked, so it cannot change the request.",
                )
            };
            let tools = visit.settings.tools_for(proposal).ok_or_else(cannot)?;
            let asker = tools.as_asker(proposal).await.ok_or_else(cannot)?;
            return Ok(asker.amend(person, &arguments).await.map(|new| new.id()));
        }
    };
    Ok(decided.map(|()| id))
}

/// Gives a remark if the write did not start. Whatever else became of it, its own page says.
async fn run(visit: Visit, proposal: Proposal) -> Option<Problem> {
    let why = match visit.settings.runner_of(&proposal)?.as_asker(&proposal).await {
        Some(asker) => match asker.run().await {
            outcome if outcome.is_ok() => return None,
            outcome => why_stopped(&outcome),
        },
        None => "this inbox cannot act for the person who asked.".into(),
    };
    let now = visit.approver().get(proposal.id(), &visit.person).await.ok()?;
    (now.state() == ProposalState::Approved)
        .then(|| Problem::remark(format!("It is approved, but did not start: {why}")))
}
