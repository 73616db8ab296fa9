//! What an application puts around all the tools of a builder: guards, observers and error mappings.

use std::{error::Error, fmt, time::Duration};

use super::boundary;
use crate::tool::{
    Call, Contract, Invocation, Outcome, ProposalId, ToolError,
    handler::{BoxFuture, Scope},
};

pub(super) type Guard<C> =
    Box<dyn for<'a> Fn(GuardedCall<'a, C>) -> BoxFuture<'a, Result<(), ToolError>> + Send + Sync>;
type Observer<C> = Box<dyn Fn(&ObservedCall<'_, C>) + Send + Sync>;
type Mapping = Box<dyn Fn(&(dyn Error + 'static)) -> Option<ToolError> + Send + Sync>;

pub(super) struct Hooks<C> {
    pub(super) guards: Vec<Guard<C>>,
    pub(super) observers: Vec<Observer<C>>,
    pub(super) mappings: Vec<Mapping>,
}

impl<C> Hooks<C> {
    pub(super) fn new() -> Self {
        Self { guards: Vec::new(), observers: Vec::new(), mappings: Vec::new() }
    }

    pub(super) fn observe(&self, observed: &ObservedCall<'_, C>) {
        for observer in &self.observers {
            if let Err(panicked) = boundary::catch(|| observer(observed)) {
                tracing::error!(cause = panicked.to_string(), "an observer failed");
            }
        }
    }

    /// Offers each cause in the chain to each mapping, the outermost cause first, and gives the first answer. If no
    /// mapping answers, the error stays as it is.
    pub(super) fn map(&self, error: ToolError) -> ToolError {
        let mapped = boundary::catch(|| {
            error.hidden_chain().find_map(|cause| self.mappings.iter().find_map(|mapping| mapping(cause)))
        });
        match mapped {
            Ok(mapped) => mapped.unwrap_or(error),
            Err(panicked) => {
                tracing::error!(cause = panicked.to_string(), "an error mapping failed");
                error
            }
        }
    }
}

/// What a [guard](super::ToolboxBuilder::guard) is given: a call that has passed its schema.
pub struct GuardedCall<'a, C = ()> {
    pub(super) scope: Scope<'a, C>,
    pub(super) arguments: &'a str,
    pub(super) proposal: Option<ProposalId>,
}

impl<'a, C> GuardedCall<'a, C> {
    /// The tool.
    #[must_use]
    pub fn contract(&self) -> &'a Contract {
        self.scope.contract
    }

    /// The arguments as JSON text, with no secret masked. Those of a write are canonical.
    #[must_use]
    pub fn arguments(&self) -> &'a str {
        self.arguments
    }

    /// The toolbox's context.
    #[must_use]
    pub fn context(&self) -> &'a C {
        self.scope.context
    }

    /// The call's id, deadline and cancellation.
    #[must_use]
    pub fn invocation(&self) -> &'a Invocation {
        self.scope.invocation
    }

    /// The approved proposal, if this call is to finish one. It passed the guard once before, when it was proposed.
    #[must_use]
    pub fn proposal_id(&self) -> Option<ProposalId> {
        self.proposal
    }
}

/// What an [observer](super::ToolboxBuilder::observe) is given: a call that has ended.
pub struct ObservedCall<'a, C = ()> {
    pub(super) context: &'a C,
    pub(super) call: Option<&'a Call>,
    pub(super) outcome: &'a Outcome,
    pub(super) elapsed: Duration,
}

impl<'a, C> ObservedCall<'a, C> {
    /// The toolbox's context.
    #[must_use]
    pub fn context(&self) -> &'a C {
        self.context
    }

    /// The call as the model made it. There is none if a proposal was resumed by its id alone.
    #[must_use]
    pub fn call(&self) -> Option<&'a Call> {
        self.call
    }

    /// How it ended.
    pub fn outcome(&self) -> &'a Outcome {
        self.outcome
    }

    /// How long it took.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

impl<C> fmt::Debug for GuardedCall<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GuardedCall").field("tool", &self.contract().name()).finish_non_exhaustive()
    }
}

impl<C> fmt::Debug for ObservedCall<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObservedCall").field("outcome", self.outcome).finish_non_exhaustive()
    }
}
