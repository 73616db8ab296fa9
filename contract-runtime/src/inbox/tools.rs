//! The toolbox behind an inbox, with the type of its context hidden.

use crate::{
    approval::{ApprovalError, Obstacle, Record, Unforeseeable},
    tool::{Caller, Outcome, Principal, Proposal, handler::BoxFuture},
    toolbox::Toolbox,
};

pub(super) trait AnyToolbox: Send + Sync {
    fn has(&self, tool: &str) -> bool;

    /// `None` if the application gives no context for the proposal's asker.
    fn as_asker<'a>(&'a self, proposal: &'a Proposal) -> BoxFuture<'a, Option<Box<dyn AsAsker + 'a>>>;
}

/// What the tools can do with one proposal, in the context of its asker.
pub(super) trait AsAsker: Send + Sync {
    fn foresee<'a>(&'a self, record: &'a Record) -> BoxFuture<'a, Result<Option<Obstacle>, Unforeseeable>>;

    fn amend<'a>(
        &'a self,
        actor: &'a Principal,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Proposal, ApprovalError>>;

    fn run(&self) -> BoxFuture<'_, Outcome>;
}

pub(super) struct WithContext<C> {
    pub(super) toolbox: Toolbox<C>,
    pub(super) context: Box<dyn Fn(Proposal) -> BoxFuture<'static, Option<C>> + Send + Sync>,
}

struct Acting<'a, C> {
    toolbox: &'a Toolbox<C>,
    context: C,
    proposal: &'a Proposal,
}

impl<C: Caller> AnyToolbox for WithContext<C> {
    fn has(&self, tool: &str) -> bool {
        self.toolbox.contract(tool).is_some()
    }

    fn as_asker<'a>(&'a self, proposal: &'a Proposal) -> BoxFuture<'a, Option<Box<dyn AsAsker + 'a>>> {
        Box::pin(async move {
            let context = (self.context)(proposal.clone()).await?;
            (context.principal() == *proposal.principal())
                .then(|| Box::new(Acting { toolbox: &self.toolbox, context, proposal }) as Box<dyn AsAsker>)
        })
    }
}

impl<C: Caller> AsAsker for Acting<'_, C> {
    fn foresee<'a>(&'a self, record: &'a Record) -> BoxFuture<'a, Result<Option<Obstacle>, Unforeseeable>> {
        Box::pin(self.toolbox.foresee(&self.context, record))
    }

    fn amend<'a>(
        &'a self,
        actor: &'a Principal,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Proposal, ApprovalError>> {
        let (id, digest) = (self.proposal.id(), self.proposal.digest());
        Box::pin(self.toolbox.amend(&self.context, id, digest, actor, arguments))
    }

    fn run(&self) -> BoxFuture<'_, Outcome> {
        Box::pin(self.toolbox.resume(&self.context, self.proposal.id()))
    }
}
