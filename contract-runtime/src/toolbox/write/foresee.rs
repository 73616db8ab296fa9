//! The checks that a claim would make, made early so that a person can be told. Guards are left out, since asking
//! one may use up a rate limit.

use std::sync::Arc;

use super::describe::{Drift, WriteHooks};
use crate::{
    approval::{Obstacle, Record, Unforeseeable},
    schema::Arguments,
    tool::{Caller, Controls, Invocation, OutcomeKind, Verdict},
    toolbox::{entry::Entry, gates, tools::Toolbox},
};

impl<C: Caller> Toolbox<C> {
    /// What would stop an open proposal now. `context` is the asker's.
    pub(crate) async fn foresee(
        &self,
        context: &C,
        record: &Record,
    ) -> Result<Option<Obstacle>, Unforeseeable> {
        let tool = self.entry(&record.terms().tool).filter(|tool| tool.writes()).ok_or(Unforeseeable)?;
        if context.principal() != record.terms().principal {
            return Err(Unforeseeable);
        }
        if !record.terms().were_made_under(&tool.contract) {
            return Ok(Some(Obstacle::ContractChanged));
        }
        match ask_hooks(tool, context, record).await {
            Ok(obstacle) => Ok(obstacle),
            Err(verdict) if verdict.kind() == OutcomeKind::NotAuthorized => Ok(Some(Obstacle::NotAuthorized)),
            Err(_) => Err(Unforeseeable),
        }
    }
}

async fn ask_hooks<C: Caller>(
    tool: &Entry<C>,
    context: &C,
    record: &Record,
) -> Result<Option<Obstacle>, Verdict> {
    let invocation = Invocation::new(Arc::default(), tool.contract.timeout(), Controls::new());
    let scope = tool.scope(context, &invocation);
    let mut bound = gates::bind(tool, Arguments::Stored(record.arguments()))?;
    gates::authorize(&mut *bound, scope).await?;
    let mut hooks = WriteHooks { tool, bound: &mut *bound, scope };
    Ok(match hooks.drift_from(record).await? {
        Some(Drift::Invalid(reason)) => Some(Obstacle::Invalid(reason)),
        // The change is certain, whether or not the preview can still be made.
        Some(Drift::Target) => Some(Obstacle::PreviewChanged(hooks.summary().await.unwrap_or_default())),
        Some(Drift::Preview(summary)) => Some(Obstacle::PreviewChanged(summary)),
        Some(Drift::Rules) => Some(Obstacle::RulesChanged),
        None => None,
    })
}
