use std::fmt;

use serde::{Deserialize, Serialize};

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutcomeKind {
    /// It ran, or its recorded result was replayed.
    Ok,
    /// The tool is not in this toolbox.
    UnsupportedTool,
    /// The arguments are malformed, over a limit or outside the schema. The model can repair them.
    InvalidArguments,
    /// `authorize` said no.
    NotAuthorized,
    /// A guard or `validate` said no, or the write is over a ceiling.
    Rejected,
    /// The write is stored as a proposal, and has not run.
    ApprovalRequired,
    /// The token is forged or unknown, or is for other arguments or another caller. Nothing is spent.
    ApprovalInvalid,
    /// The write was denied, or its approval was revoked.
    ApprovalDenied,
    /// The proposal or its approval is too old.
    ApprovalExpired,
    /// The preview or the contract is no longer what was approved.
    ApprovalStale,
    /// This write, or another on its target, is running.
    InProgress,
    /// A read failed, panicked, timed out or was cancelled; or a write said `not_applied`.
    ToolFailed,
    /// This write, or an earlier one on its target, may have happened. It is never retried.
    Uncertain,
    /// A read's result broke its output schema or size limit.
    InvalidOutput,
    /// A write happened, but its result cannot be shown.
    OutputWithheld,
    /// A hook or the ledger could not answer, or too many proposals are open. This call started nothing.
    Unavailable,
}

impl OutcomeKind {
    /// Its stable name, such as `invalid_arguments`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::UnsupportedTool => "unsupported_tool",
            Self::InvalidArguments => "invalid_arguments",
            Self::NotAuthorized => "not_authorized",
            Self::Rejected => "rejected",
            Self::ApprovalRequired => "approval_required",
            Self::ApprovalInvalid => "approval_invalid",
            Self::ApprovalDenied => "approval_denied",
            Self::ApprovalExpired => "approval_expired",
            Self::ApprovalStale => "approval_stale",
            Self::InProgress => "in_progress",
            Self::ToolFailed => "tool_failed",
            Self::Uncertain => "uncertain",
            Self::InvalidOutput => "invalid_output",
            Self::OutputWithheld => "output_withheld",
            Self::Unavailable => "unavailable",
        }
    }

    /// Whether its text is always this library's own, with nothing that a tool or a hook said.
    pub(super) fn has_fixed_words(self) -> bool {
        matches!(
            self,
            Self::UnsupportedTool
                | Self::InvalidArguments
                | Self::NotAuthorized
                | Self::ApprovalRequired
                | Self::ApprovalInvalid
                | Self::ApprovalExpired
                | Self::InProgress
                | Self::Unavailable
        )
    }

    /// The gate that gives this kind. `ok` has none, and any gate can be `unavailable`.
    #[inline]
    pub(super) fn gate(self) -> Option<Gate> {
        Some(match self {
            Self::Ok | Self::Unavailable => return None,
            Self::UnsupportedTool => Gate::Allowlist,
            Self::InvalidArguments => Gate::Schema,
            Self::NotAuthorized => Gate::Policy,
            Self::Rejected => Gate::Semantic,
            Self::ApprovalRequired
            | Self::ApprovalInvalid
            | Self::ApprovalDenied
            | Self::ApprovalExpired
            | Self::ApprovalStale => Gate::Approval,
            Self::InProgress | Self::ToolFailed | Self::Uncertain => Gate::Execution,
            Self::InvalidOutput | Self::OutputWithheld => Gate::Output,
        })
    }
}

impl fmt::Display for OutcomeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// A check that can stop a call, in the order that a call meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gate {
    /// Did the model answer at all? Only a request to a model meets this gate.
    Transport,
    /// Is the tool in this toolbox?
    Allowlist,
    /// Do the arguments fit the schema?
    Schema,
    /// May this caller do it?
    Policy,
    /// Does it make sense now?
    Semantic,
    /// Did a person approve exactly this?
    Approval,
    /// Did it run to its end?
    Execution,
    /// Does the result fit its schema?
    Output,
}

impl Gate {
    /// Its stable name, such as `policy`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Transport => "transport",
            Self::Allowlist => "allowlist",
            Self::Schema => "schema",
            Self::Policy => "policy",
            Self::Semantic => "semantic",
            Self::Approval => "approval",
            Self::Execution => "execution",
            Self::Output => "output",
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
