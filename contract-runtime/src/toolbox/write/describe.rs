//! Asks a tool's hooks what a write would do and what it needs.

use super::{failures::ledger_failed, texts};
use crate::{
    approval::{Approvals, ProposalDraft, Record},
    tool::{
        Background, Gate, Principal, Rules, Verdict,
        handler::{Bound, Scope},
    },
    toolbox::{entry::Entry, gates, request::ToolRequest},
};

const MAX_REFERENCE_BYTES: usize = 4096;

/// How what the hooks say now differs from what a proposal was made with.
pub(super) enum Drift {
    /// `validate` refuses the write, for this reason.
    Invalid(String),
    Target,
    /// The summary has changed, to this.
    Preview(#[cfg_attr(not(feature = "inbox"), allow(dead_code))] Option<String>),
    Rules,
}

/// The hooks of a write, bound to the arguments of one call.
pub(super) struct WriteHooks<'s, 'b, C> {
    pub(super) tool: &'s Entry<C>,
    pub(super) bound: &'s mut dyn Bound<'b, C>,
    pub(super) scope: Scope<'s, C>,
}

impl<C: Sync> WriteHooks<'_, '_, C> {
    pub(super) async fn target(&mut self, asker: &Principal) -> Result<String, Verdict> {
        let target = gates::answer(Gate::Approval, self.bound.target(self.scope), self.scope).await?;
        Ok(target.unwrap_or_else(|| asker.id().to_owned()))
    }

    pub(super) async fn summary(&mut self) -> Result<Option<String>, Verdict> {
        gates::answer(Gate::Approval, self.bound.preview(self.scope), self.scope).await
    }

    async fn rules(&mut self) -> Result<Rules, Verdict> {
        let need = gates::answer(Gate::Approval, self.bound.approval(self.scope), self.scope).await?;
        let ceiling = gates::answer(Gate::Approval, self.bound.quota(self.scope), self.scope).await?;
        let rules = Rules { need: need.unwrap_or_default(), ceiling: ceiling.flatten() };
        rules.check().map_err(|fault| gates::no_answer(self.tool.contract.name(), Gate::Approval, &fault))?;
        Ok(rules)
    }

    /// Asks the hooks again for a stored proposal. `None` means that they all say what they said then.
    pub(super) async fn drift_from(&mut self, record: &Record) -> Result<Option<Drift>, Verdict> {
        if let Some(reason) = gates::validate(self.tool, self.bound, self.scope).await? {
            return Ok(Some(Drift::Invalid(reason)));
        }
        let terms = record.terms();
        if self.target(&terms.principal).await? != terms.target {
            return Ok(Some(Drift::Target));
        }
        let summary = self.summary().await?;
        if summary != terms.summary {
            return Ok(Some(Drift::Preview(summary)));
        }
        if self.rules().await? != terms.rules {
            return Ok(Some(Drift::Rules));
        }
        Ok(None)
    }

    /// Asks `validate`, and fills the draft in from the other hooks. Gives the reason if `validate` or a ceiling
    /// refuses the write.
    pub(super) async fn complete(
        &mut self,
        draft: &mut ProposalDraft,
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
pub(super) fn background<C>(tool: &str, request: &ToolRequest<'_, C>) -> Result<Background, Verdict> {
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
