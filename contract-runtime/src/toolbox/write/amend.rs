//! Passes the arguments that an approver has changed through the same gates as a model's, in the asker's context.

use std::sync::Arc;

use super::{
    describe::WriteHooks,
    failures::{ledger_failed, principal_of},
    texts,
};
use crate::{
    approval::{ApprovalError, Approvals, ProposalDraft, Proposed, Record, Surroundings},
    schema::Arguments,
    tool::{Caller, Controls, Invocation, Principal, Proposal, Verdict, explain},
    toolbox::{allowlist::Allowlist, entry::Entry, gates},
};

pub(in crate::toolbox) async fn amend<C: Caller>(
    approvals: &Approvals,
    tools: &Allowlist<C>,
    context: &C,
    old: Record,
    actor: &Principal,
    arguments: &str,
) -> Result<Proposal, ApprovalError> {
    let name = &old.terms().tool;
    let Some(tool) = tools.get(name).filter(|tool| tool.writes()) else {
        return Err(ApprovalError::Stopped(Box::new(tools.unsupported(name).answering(Arc::default()))));
    };
    let stopped = |verdict: Verdict| {
        ApprovalError::Stopped(Box::new(verdict.answering_for(&tool.contract, Arc::default())))
    };
    let asker = principal_of(name, context).map_err(stopped)?;
    if asker != old.terms().principal {
        return Err(ApprovalError::unsuitable("the context is not that of the person who asked"));
    }
    let (draft, surroundings) =
        pass_gates(approvals, tool, context, &asker, arguments).await.map_err(stopped)?;
    match approvals.amend(old, actor, draft, &surroundings).await? {
        Proposed::Open(new) => Ok(new.to_proposal()),
        other => Err(stopped(texts::proposed(other, &tool.limits))),
    }
}

async fn pass_gates<C: Caller>(
    approvals: &Approvals,
    tool: &Entry<C>,
    context: &C,
    asker: &Principal,
    arguments: &str,
) -> Result<(ProposalDraft, Surroundings), Verdict> {
    let (contract, limits) = (&tool.contract, &tool.limits);
    let received = contract.input_schema().canonical_as_received(arguments, limits);
    let canonical = received.unwrap_or_else(|| contract.proposed_arguments(arguments, limits));
    let arguments = canonical.map_err(|problems| explain::invalid_arguments(problems, limits))?;

    let invocation = Invocation::new(Arc::default(), contract.timeout(), Controls::new());
    let scope = tool.scope(context, &invocation);
    let mut bound = gates::bind(tool, Arguments::Stored(&arguments))?;
    gates::guard(tool, scope, &arguments, None).await?;
    gates::authorize(&mut *bound, scope).await?;

    let mut hooks = WriteHooks { tool, bound: &mut *bound, scope };
    let mut draft = ProposalDraft::new(asker, contract, &hooks.target(asker).await?, &arguments);
    let surroundings =
        approvals.survey(&draft, false).await.map_err(|error| ledger_failed(contract.name(), &error))?;
    if let Some(state) = surroundings.fence() {
        return Err(texts::fenced(state));
    }
    match hooks.complete(&mut draft, approvals).await? {
        Some(reason) => Err(explain::rejected(&reason, limits)),
        None => Ok((draft, surroundings)),
    }
}
