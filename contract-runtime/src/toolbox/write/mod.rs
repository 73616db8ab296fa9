//! A write: proposed first, and run at most once when it is approved.

use std::sync::Arc;

use super::{Entry, Toolbox};
use crate::{
    approval::{Approvals, Token},
    tool::{Caller, Controls, Gate, Outcome, ProposalId, Verdict, explain, handler::BoxFuture},
};

/// One call of a write. The arguments are in strict form if lenient mode repaired them.
pub(super) struct WriteCall<'a, C> {
    pub(super) tool: &'a Arc<Entry<C>>,
    pub(super) context: &'a C,
    pub(super) call_id: Arc<str>,
    pub(super) arguments: &'a str,
    pub(super) controls: Controls,
}

/// The gates of a write. It hides `C: Caller`, so that a toolbox of reads does not need it.
pub(super) trait WritePath<C>: Send + Sync {
    fn approvals(&self) -> &Approvals;

    fn propose<'a>(&'a self, call: WriteCall<'a, C>) -> BoxFuture<'a, Verdict>;

    fn execute<'a>(&'a self, call: WriteCall<'a, C>, token: &'a Token) -> BoxFuture<'a, Verdict>;

    fn resume<'a>(
        &'a self,
        toolbox: &'a Toolbox<C>,
        context: &'a C,
        id: ProposalId,
        controls: Controls,
    ) -> BoxFuture<'a, Outcome>;
}

impl<C: Caller> WritePath<C> for Approvals {
    fn approvals(&self) -> &Approvals {
        self
    }

    fn propose<'a>(&'a self, _: WriteCall<'a, C>) -> BoxFuture<'a, Verdict> {
        Box::pin(async { explain::unavailable(Gate::Approval) })
    }

    fn execute<'a>(&'a self, _: WriteCall<'a, C>, _: &'a Token) -> BoxFuture<'a, Verdict> {
        Box::pin(async { explain::unavailable(Gate::Approval) })
    }

    fn resume<'a>(
        &'a self,
        _: &'a Toolbox<C>,
        _: &'a C,
        _: ProposalId,
        _: Controls,
    ) -> BoxFuture<'a, Outcome> {
        Box::pin(async { unknown_proposal().answering("".into()) })
    }
}

pub(super) fn unknown_proposal() -> Verdict {
    Verdict::new(crate::tool::OutcomeKind::ApprovalInvalid, "Not run: there is no such approval.")
}
