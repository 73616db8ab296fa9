//! Connects a toolbox, whose context can be any type, to the code for writes, whose context must be a [`Caller`].

use std::sync::Arc;

use super::{
    failures::{principal_of, row_unreadable},
    finish, propose, recall,
};
use crate::{
    approval::{Approvals, Record},
    tool::{Call, Caller, ProposalId, Verdict, handler::BoxFuture},
    toolbox::{
        entry::Entry,
        request::{MayRun, ToolRequest},
    },
};

/// The operations of a write on one ledger. A toolbox holds it as a trait object, which hides the bound `C: Caller`
/// from toolboxes that only read.
pub(in crate::toolbox) trait WritePath<C>: Send + Sync {
    fn approvals(&self) -> &Approvals;

    fn propose<'a>(
        &'a self,
        tool: &'a Arc<Entry<C>>,
        request: &'a ToolRequest<'a, C>,
        call: &'a Call,
        may_run: MayRun,
    ) -> BoxFuture<'a, Verdict>;

    /// The caller's own proposal with this id.
    fn load<'a>(&'a self, context: &'a C, id: ProposalId) -> BoxFuture<'a, Result<Option<Record>, Verdict>>;

    fn finish<'a>(
        &'a self,
        record: Record,
        tool: Result<&'a Arc<Entry<C>>, Verdict>,
        request: &'a ToolRequest<'a, C>,
    ) -> BoxFuture<'a, Verdict>;

    /// What became of this call, if it was started when the toolbox still had its tool.
    fn recall<'a>(&'a self, context: &'a C, call: &'a Call) -> BoxFuture<'a, Option<Verdict>>;
}

impl<C: Caller> WritePath<C> for Approvals {
    fn approvals(&self) -> &Approvals {
        self
    }

    fn propose<'a>(
        &'a self,
        tool: &'a Arc<Entry<C>>,
        request: &'a ToolRequest<'a, C>,
        call: &'a Call,
        may_run: MayRun,
    ) -> BoxFuture<'a, Verdict> {
        Box::pin(async move {
            let (Ok(verdict) | Err(verdict)) = propose::propose(self, tool, request, call, may_run).await;
            verdict
        })
    }

    fn load<'a>(&'a self, context: &'a C, id: ProposalId) -> BoxFuture<'a, Result<Option<Record>, Verdict>> {
        Box::pin(async move {
            let caller = principal_of("", context)?;
            let record = Approvals::load(self, id).await.map_err(|error| row_unreadable("", &error))?;
            Ok(record.filter(|record| record.terms().principal == caller))
        })
    }

    fn finish<'a>(
        &'a self,
        record: Record,
        tool: Result<&'a Arc<Entry<C>>, Verdict>,
        request: &'a ToolRequest<'a, C>,
    ) -> BoxFuture<'a, Verdict> {
        Box::pin(finish::finish(self, record, tool, request))
    }

    fn recall<'a>(&'a self, context: &'a C, call: &'a Call) -> BoxFuture<'a, Option<Verdict>> {
        Box::pin(recall::under_another_contract(self, context, call, None))
    }
}
