//! What the pages show, as JSON.

use std::collections::BTreeMap;

use http::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    decision::{Act, Done},
    dossier::{Dossier, QuotaLeft},
    problem::Problem,
    reply::{self, Reply},
    search,
    visit::Visit,
    words,
};
use crate::{
    approval::{AuditEvent, Cursor, Grant},
    tool::{Preview, Proposal, ProposalId},
};

// These are structs because a `Value` would round the numbers in a result.
#[derive(Serialize)]
struct List {
    proposals: Vec<Proposal>,
    next: Option<Cursor>,
    counts: BTreeMap<&'static str, u32>,
}

#[derive(Serialize)]
struct Detail<'a> {
    id: ProposalId,
    proposal: &'a Proposal,
    revealed: &'a Preview,
    explanation: String,
    obstacle: Option<Value>,
    actions: &'a [Act],
    quotas: &'a [QuotaLeft],
    same_target: &'a [Proposal],
    audit: &'a [AuditEvent],
    remark: Option<String>,
}

pub(super) async fn list(visit: &Visit) -> Result<Reply, Problem> {
    let found = search::find(visit, &visit.filter).await?;
    let counts = search::counts(visit).await?.into_iter().map(|(tab, count)| (tab.name(), count)).collect();
    Ok(reply::json(StatusCode::OK, &List { proposals: found.proposals, next: found.next, counts }))
}

pub(super) async fn proposal(visit: &Visit, id: ProposalId) -> Result<Reply, Problem> {
    Ok(detail(&Dossier::gather(visit, id).await?, None))
}

/// The decision is stored, so no later failure may look like a refusal.
pub(super) async fn decided(visit: &Visit, Done { id, remark }: Done) -> Reply {
    let remark = remark.map(|remark| remark.message);
    let Ok(dossier) = Dossier::gather(visit, id).await else {
        let unread = "Your decision is stored, but the request could not be read afterwards.";
        let remark = remark.map_or(unread.into(), |remark| format!("{unread} {remark}"));
        return reply::json(StatusCode::OK, &json!({"id": id, "remark": remark}));
    };
    detail(&dossier, remark)
}

fn detail(dossier: &Dossier, remark: Option<String>) -> Reply {
    let obstacle = dossier.obstacle.as_ref().map(words::obstacle);
    let detail = Detail {
        id: dossier.proposal.id(),
        proposal: &dossier.proposal,
        revealed: dossier.proposal.preview().reveal(),
        explanation: words::explanation(&dossier.proposal, &dossier.audit),
        obstacle: obstacle.map(|(code, message)| json!({"code": code, "message": message})),
        actions: &dossier.acts,
        quotas: &dossier.quotas,
        same_target: &dossier.same_target,
        audit: &dossier.audit,
        remark,
    };
    reply::json(StatusCode::OK, &detail)
}

pub(super) async fn grants(visit: &Visit) -> Result<Reply, Problem> {
    let (found, next) = search::grants(visit).await?;
    let grants: Vec<_> = found.iter().map(|(grant, _)| grant).collect();
    let revocable: Vec<_> = found.iter().filter_map(|(grant, can)| can.then_some(grant.id())).collect();
    Ok(reply::json(StatusCode::OK, &json!({"grants": grants, "revocable": revocable, "next": next})))
}

pub(super) fn grant(grant: &Grant) -> Reply {
    reply::json(StatusCode::OK, &json!({"grant": grant}))
}

pub(super) fn problem(problem: &Problem) -> Reply {
    reply::json(problem.status(), &json!({"error": problem.code, "message": problem.message}))
}
