//! Typed tools for language models.

pub mod agent;
pub mod approval;
#[cfg(feature = "testing")]
pub mod eval;
#[cfg(feature = "http")]
pub mod http;
pub mod lock;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod provider;
pub mod schema;
#[cfg(feature = "testing")]
pub mod testing;
mod tool;
mod toolbox;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use approval::{ApprovalError, Approvals, Approver, Digest, Keys, Preview, ProposalState, Token};
pub use contract_macros::{tool, tools};
pub use provider::Provider;
pub use schema::{Entries, Limits};
pub use tool::{
    Approved, Call, Caller, Cancellation, Content, Contract, Controls, DynamicCall, DynamicTool, Effect,
    Gate, Image, Invocation, Outcome, OutcomeKind, Part, Principal, Progress, Proposal, ProposalId, Provides,
    StdToolError, Tool, ToolError, Tools, handler::BoxFuture,
};
pub use toolbox::{BuildError, Toolbox, ToolboxBuilder};

/// Types and traits that the compiler uses to check a toolbox. Programs rarely name them.
pub mod marker {
    pub use crate::{
        tool::{IntoOutput, NoData, Reads, Writes},
        toolbox::{NoApprovals, Permits, WithApprovals},
    };
}
