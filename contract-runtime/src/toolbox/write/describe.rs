//! The hooks that say what a write would do and what it needs.

use crate::{
    approval::{Approvals, Draft},
    tool::{
        Background, Gate, Principal, Rules, Verdict,
        handler::{Bound, Scope},
    },
    toolbox::{entry::Entry, gates, request::Request},
};

use super::{failures::ledger_failed, texts};

const MAX_REFERENCE_BYTES: usize = 4096;

/// One call of a write, with its arguments decoded for the hooks.
pub(super) struct Subject<'s, 'b, C> {
    pub(super) tool: &'s Entry<C>,
    pub(super) bound: &'s mut dyn Bound<'b, C>,
    pub(super) scope: Scope<'s, C>,
}

// These three run when the write is proposed, and again when it is claimed.
impl<C: Sync> Subject<'_, '_, C> {
    pub(super) async fn target(&mut self, asker: &Principal) -> Result<String, Verdict> {
        let target = gates::answer(Gate::Approval, self.bound.target(self.scope), self.scope).await?;
        Ok(target.unwrap_or_else(|| asker.id().to_owned()))
    }

    pub(super) async fn summary(&mut self) -> Result<Option<String>, Verdict> {
        gates::answer(Gate::Approval, self.bound.preview(self.scope), self.scope).await
    }

    pub(super) async fn rules(&mut self) -> Result<Rules, Verdict> {
        let need = gates::answer(Gate::Approval, self.bound.approval(self.scope), self.scope).await?;
        let ceiling = gates::answer(Gate::Approval, self.bound.quota(self.scope), self.scope).await?;
        let rules = Rules { need: need.unwrap_or_default(), ceiling: ceiling.flatten() };
        rules.check().map_err(|fault| gates::no_answer(self.tool.contract.name(), Gate::Approval, &fault))?;
        Ok(rules)
    }

    /// Passes `validate` and fills in the draft. Gives the reason if `validate` or a ceiling refuses the write.
    pub(super) async fn complete(
        &mut self,
        draft: &mut Draft,
        approvals: &Approvals,
    ) -> Result<Option<String>, Verdict> {
        if let Some(reason) = gates::validate(self.tool, self.bound, self.scope).await? {
            return Ok(Some(reason));
        }
        draft.terms.background.secrets = self.tool.contract.input_schema().secrets().clone();
        draft.terms.summary = self.summary().await?;
        draft.terms.rules = self.rules().await?;
        draft.terms.background.how_to_check =
            gates::answer(Gate::Approval, self.bound.how_to_check(self.scope), self.scope).await?;

        match approvals.over_ceiling(draft).await {
            Ok(shortfall) => Ok(shortfall.as_ref().map(texts::over_ceiling)),
            Err(error) => Err(ledger_failed(self.tool.contract.name(), &error)),
        }
    }
}

/// What the caller has said about where a call came from.
pub(super) fn background<C>(tool: &str, request: &Request<'_, C>) -> Result<Background, Verdict> {
    let references = request.controls.references();
    if references.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>() > MAX_REFERENCE_BYTES {
        return Err(gates::no_answer(tool, Gate::Approval, &"its references have more than 4,096 bytes"));
    }
    Ok(Background {
        trusted_history: request.controls.has_trusted_history(),
        untrusted_from: request.controls.untrusted_tool(),
        references,
        calls_again: request.way.calls_again(),
        ..Background::default()
    })
}
