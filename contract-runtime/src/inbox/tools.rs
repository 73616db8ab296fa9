//! The toolbox behind an inbox, with the type of its context hidden.

use crate::{
    approval::{ApprovalError, Obstacle, Record, Unforeseeable},
    tool::{Caller, Outcome, Principal, Proposal, handler::BoxFuture},
    toolbox::Toolbox,
};

/// Each method acts as the proposal's asker. `None` means that the application gave no context for them.
pub(super) trait Tools: Send + Sync {
    fn has(&self, tool: &str) -> bool;

    fn foresee<'a>(&'a self, record: &'a Record) -> BoxFuture<'a, Result<Option<Obstacle>, Unforeseeable>>;

    fn amend<'a>(
        &'a self,
        shown: &'a Proposal,
        actor: &'a Principal,
        arguments: &'a str,
    ) -> BoxFuture<'a, Option<Result<Proposal, ApprovalError>>>;

    fn run<'a>(&'a self, proposal: &'a Proposal) -> BoxFuture<'a, Option<Outcome>>;
}

pub(super) struct AsAsker<C> {
    pub(super) toolbox: Toolbox<C>,
    pub(super) context: Box<dyn Fn(Proposal) -> BoxFuture<'static, Option<C>> + Send + Sync>,
}

impl<C: Caller> Tools for AsAsker<C> {
    fn has(&self, tool: &str) -> bool {
        self.toolbox.contract(tool).is_some()
    }

    fn foresee<'a>(&'a self, record: &'a Record) -> BoxFuture<'a, Result<Option<Obstacle>, Unforeseeable>> {
        Box::pin(async {
            let context = (self.context)(record.to_proposal()).await.ok_or(Unforeseeable)?;
            self.toolbox.foresee(&context, record).await
        })
    }

    fn amend<'a>(
        &'a self,
        shown: &'a Proposal,
        actor: &'a Principal,
        arguments: &'a str,
    ) -> BoxFuture<'a, Option<Result<Proposal, ApprovalError>>> {
        Box::pin(async {
            let context = (self.context)(shown.clone()).await?;
            Some(self.toolbox.amend(&context, shown.id(), shown.digest(), actor, arguments).await)
        })
    }

    fn run<'a>(&'a self, proposal: &'a Proposal) -> BoxFuture<'a, Option<Outcome>> {
        Box::pin(async {
            let context = (self.context)(proposal.clone()).await?;
            Some(self.toolbox.resume(&context, proposal.id()).await)
        })
    }
}
