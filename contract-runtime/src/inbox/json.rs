//! What the pages show, as JSON.

use std::collections::BTreeMap;

use http::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    decision::Act,
    dossier::{Dossier, QuotaLeft},
    problem::Problem,
    reply::{self, Reply},
    search,
    visit::Visit,
    words,
};
use crate::{
    approval::{AuditEvent, Cursor},
    tool::{Proposal, ProposalId},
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
    proposal: &'a Proposal,
    revealed: BTreeMap<&'a str, &'a str>,
    revealed_summary: Option<&'a str>,
    revealed_target: &'a str,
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

pub(super) async fn proposal(
    visit: &Visit,
    id: ProposalId,
    remark: Option<Problem>,
) -> Result<Reply, Problem> {
    let dossier = Dossier::gather(visit, id).await?;
    let secrets = dossier.proposal.preview().fields().iter().filter(|field| field.is_secret());
    let obstacle = dossier.obstacle.as_ref().map(words::obstacle);
    let detail = Detail {
        proposal: &dossier.proposal,
        revealed: secrets.map(|field| (field.name(), field.reveal())).collect(),
        revealed_summary: dossier.proposal.preview().reveal().summary(),
        revealed_target: dossier.proposal.preview().reveal().target(),
        explanation: words::explanation(&dossier.proposal, &dossier.audit),
        obstacle: obstacle.map(|(code, message)| json!({"code": code, "message": message})),
        actions: &dossier.acts,
        quotas: &dossier.quotas,
        same_target: &dossier.same_target,
        audit: &dossier.audit,
        remark: remark.map(|remark| remark.message),
    };
    Ok(reply::json(StatusCode::OK, &detail))
}

pub(super) async fn grants(visit: &Visit) -> Result<Reply, Problem> {
    Ok(reply::json(StatusCode::OK, &json!({"grants": visit.approver().grants(&visit.person).await?})))
}

pub(super) fn problem(problem: &Problem) -> Reply {
    reply::json(problem.status(), &json!({"error": problem.code, "message": problem.message}))
}
