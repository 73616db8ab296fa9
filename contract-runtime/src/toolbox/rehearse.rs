//! What a write would need, for the test kit.

use super::{entry::Entry, gates, tools::Toolbox};
use crate::{
    schema::Arguments,
    tool::{Call, Controls, Gate, Invocation, Need, Rules, Verdict, explain},
};

impl<C: Sync> Toolbox<C> {
    /// Asks only the tool's own hooks, since a guard may count calls. It is `None` if the call names no write.
    pub(crate) async fn rehearse(&self, context: &C, call: &Call) -> Option<Result<Need, Verdict>> {
        let tool = self.entry(call.name()).filter(|tool| tool.writes())?;
        Some(need(tool, context, call).await)
    }
}

async fn need<C: Sync>(tool: &Entry<C>, context: &C, call: &Call) -> Result<Need, Verdict> {
    let canonical = tool.contract.input_schema().canonical(call.arguments(), &tool.limits);
    let arguments = canonical.map_err(|problems| explain::invalid_arguments(problems, &tool.limits))?;
    let invocation = Invocation::new(call.shared_id(), tool.contract.timeout(), Controls::new());
    let scope = tool.scope(context, &invocation);

    let mut bound = gates::bind(tool, Arguments::Stored(&arguments))?;
    gates::authorize(&mut *bound, scope).await?;
    if let Some(reason) = gates::validate(tool, &mut *bound, scope).await? {
        return Err(explain::rejected(&reason, &tool.limits));
    }
    let need = gates::answer(Gate::Approval, bound.approval(scope), scope).await?.unwrap_or_default();
    let rules = Rules { need, ceiling: None };
    rules.check().map_err(|fault| gates::no_answer(tool.contract.name(), Gate::Approval, &fault))?;
    Ok(rules.need)
}
