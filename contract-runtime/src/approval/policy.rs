use std::{fmt, future};

use super::machine::Finding;
use crate::tool::{Principal, Proposal, ToolError, handler::BoxFuture};

/// A rule about who may decide what. It is asked before each [`Action`] that changes a proposal or a grant.
///
/// A closure is one. Implement the trait for a rule that has to wait, such as a lookup of roles.
///
/// ```
/// use contract_runtime::{Approvals, ToolError, approval::{FourEyes, Review}};
///
/// let (approvals, approver) = Approvals::builder()
///     .policy(FourEyes)
///     .policy(|review: &Review| match (review.proposal().tool(), review.actor().id()) {
///         ("close_account", actor) if actor != "owner" => Err(ToolError::new("only the owner decides this")),
///         _ => Ok(()),
///     })
///     .in_memory();
/// ```
pub trait Policy: Send + Sync + 'static {
    /// Allows the action, or refuses it with [`ToolError::new`]. Any other error, a panic or a hang stops it too.
    fn check<'a>(&'a self, review: &'a Review) -> BoxFuture<'a, Result<(), ToolError>>;
}

impl<F: Fn(&Review) -> Result<(), ToolError> + Send + Sync + 'static> Policy for F {
    fn check<'a>(&'a self, review: &'a Review) -> BoxFuture<'a, Result<(), ToolError>> {
        Box::pin(future::ready(self(review)))
    }
}

/// Nobody approves, grants, amends or reconciles what was proposed on their own behalf. They may still deny or revoke it.
#[derive(Debug, Clone, Copy, Default)]
pub struct FourEyes;

impl Policy for FourEyes {
    fn check<'a>(&'a self, review: &'a Review) -> BoxFuture<'a, Result<(), ToolError>> {
        let withdraws = matches!(review.action, Action::Deny | Action::Revoke | Action::View);
        let allowed = withdraws || review.actor != *review.proposal.principal();
        let refusal = || ToolError::new("this needs someone other than the person who asked");
        Box::pin(future::ready(allowed.then_some(()).ok_or_else(refusal)))
    }
}

/// What someone is about to do to a proposal of their own tenant.
#[derive(Debug, Clone)]
pub struct Review {
    pub(super) action: Action,
    pub(super) actor: Principal,
    pub(super) proposal: Proposal,
}

impl Review {
    /// What they want to do.
    #[must_use]
    pub fn action(&self) -> Action {
        self.action
    }

    /// Who they are.
    #[must_use]
    pub fn actor(&self) -> &Principal {
        &self.actor
    }

    /// The proposal as it stands.
    #[must_use]
    pub fn proposal(&self) -> &Proposal {
        &self.proposal
    }
}

/// What an [`Approver`](super::Approver) can do to a proposal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Let a pending proposal run.
    Approve,
    /// Refuse a pending proposal.
    Deny,
    /// Take an approval or a grant back.
    Revoke,
    /// Say what became of an uncertain write, or correct such a finding.
    Reconcile(Finding),
    /// Approve a proposal and the next ones like it. It must pass as [`Approve`](Self::Approve) too.
    Grant,
    /// Change a proposal's arguments. It must pass as [`Approve`](Self::Approve) too.
    Amend,
    /// Read a proposal. Only a [view policy](super::ApprovalsBuilder::view_policy) is asked this.
    View,
}

impl fmt::Debug for dyn Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Policy")
    }
}
