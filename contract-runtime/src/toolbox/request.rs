//! What each way into a toolbox asks of it.

use std::sync::Arc;

use crate::{
    approval::Token,
    tool::{Call, Controls, ProposalId},
};

/// The way in: what the public method that was called wants done.
#[derive(Clone, Copy)]
pub(super) enum Way<'a> {
    /// Answer a model's call.
    Dispatch(&'a Call, MayRun),
    /// Finish a proposal. The call and the token, where they are given, must be that proposal's.
    Finish { id: ProposalId, call: Option<&'a Call>, token: Option<&'a Token> },
}

/// Which writes a dispatch may run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MayRun {
    NoWrite,
    /// Those that an allowance or a grant signs.
    SignedByRule,
    /// Those, and also one that people have approved. This is for a caller that can only make the same call again.
    SignedOrApproved,
}

pub(super) struct ToolRequest<'a, C> {
    pub(super) context: &'a C,
    pub(super) way: Way<'a>,
    pub(super) controls: Controls,
}

impl<'a> Way<'a> {
    #[inline]
    pub(super) fn call(self) -> Option<&'a Call> {
        match self {
            Self::Dispatch(call, _) => Some(call),
            Self::Finish { call, .. } => call,
        }
    }

    pub(super) fn call_id(self) -> Arc<str> {
        self.call().map(Call::shared_id).unwrap_or_default()
    }

    pub(super) fn with_call(self, call: &'a Call) -> Self {
        match self {
            Self::Dispatch(_, may_run) => Self::Dispatch(call, may_run),
            Self::Finish { id, token, .. } => Self::Finish { id, call: Some(call), token },
        }
    }

    /// Whether the caller can learn a result only by making the same call again.
    pub(super) fn calls_again(self) -> bool {
        matches!(self, Self::Dispatch(_, MayRun::SignedOrApproved))
    }
}
