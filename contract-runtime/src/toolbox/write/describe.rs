//! The hooks that say what a write would do. They run when it is proposed, and again when it is claimed.

use crate::{
    tool::{
        Gate, Principal, Verdict,
        handler::{Bound, Scope},
    },
    toolbox::gates,
};

pub(super) async fn target<C>(
    bound: &mut dyn Bound<'_, C>,
    scope: Scope<'_, C>,
    principal: &Principal,
) -> Result<String, Verdict> {
    let target = gates::answer(Gate::Approval, bound.target(scope), scope).await?;
    Ok(target.unwrap_or_else(|| principal.id().to_owned()))
}

pub(super) async fn summary<C>(
    bound: &mut dyn Bound<'_, C>,
    scope: Scope<'_, C>,
) -> Result<Option<String>, Verdict> {
    gates::answer(Gate::Approval, bound.preview(scope), scope).await
}
