//! A write: proposed first, and run at most once when it is approved.

mod describe;
mod execute;
mod propose;
mod run;
mod settle;
mod texts;
mod ways_in;

use std::{convert::identity, sync::Arc};

pub(super) use texts::unknown_proposal;

use super::{Entry, Toolbox, gates, guard};
use crate::{
    approval::{Approvals, LedgerError, Token},
    tool::{Call, Caller, Controls, Gate, Outcome, Principal, ProposalId, Verdict, handler::BoxFuture},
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

    fn resume_call<'a>(&'a self, call: WriteCall<'a, C>, id: ProposalId) -> BoxFuture<'a, Verdict>;

    /// What became of a call whose tool is no longer a write of this toolbox, if it got past being open.
    fn recall<'a>(&'a self, context: &'a C, call: &'a Call, id: ProposalId)
    -> BoxFuture<'a, Option<Verdict>>;

    fn resume<'a>(
        &'a self,
        toolbox: &'a Toolbox<C>,
        context: &'a C,
        id: ProposalId,
        controls: Controls,
    ) -> BoxFuture<'a, (Outcome, Option<&'a Entry<C>>)>;
}

impl<C: Caller> WritePath<C> for Approvals {
    fn approvals(&self) -> &Approvals {
        self
    }

    fn propose<'a>(&'a self, call: WriteCall<'a, C>) -> BoxFuture<'a, Verdict> {
        Box::pin(async { propose::propose(self, call).await.unwrap_or_else(identity) })
    }

    fn execute<'a>(&'a self, call: WriteCall<'a, C>, token: &'a Token) -> BoxFuture<'a, Verdict> {
        Box::pin(async {
            execute::execute(self, call, token.proposal_id(), Some(token)).await.unwrap_or_else(identity)
        })
    }

    fn resume_call<'a>(&'a self, call: WriteCall<'a, C>, id: ProposalId) -> BoxFuture<'a, Verdict> {
        Box::pin(async move { execute::execute(self, call, id, None).await.unwrap_or_else(identity) })
    }

    fn recall<'a>(
        &'a self,
        context: &'a C,
        call: &'a Call,
        id: ProposalId,
    ) -> BoxFuture<'a, Option<Verdict>> {
        Box::pin(execute::recall(self, context, call, id))
    }

    fn resume<'a>(
        &'a self,
        toolbox: &'a Toolbox<C>,
        context: &'a C,
        id: ProposalId,
        controls: Controls,
    ) -> BoxFuture<'a, (Outcome, Option<&'a Entry<C>>)> {
        Box::pin(async move {
            let (verdict, tool) = execute::resume(self, toolbox, context, id, controls).await;
            (verdict.answering(Arc::default()), tool)
        })
    }
}

fn principal_of<C: Caller>(tool: &str, context: &C) -> Result<Principal, Verdict> {
    guard::catch(|| context.principal()).map_err(|panicked| gates::no_answer(tool, Gate::Policy, &panicked))
}

fn ledger_failed(tool: &str, error: &LedgerError) -> Verdict {
    gates::no_answer(tool, Gate::Approval, &format_args!("the ledger failed: {error}"))
}
