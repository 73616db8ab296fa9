//! Typed tools for language models.
//!
//! Put [`#[tool]`](macro@tool) on an async function and add it to a [`Toolbox`]. You get a strict JSON Schema for
//! any [`Provider`], a parser that accepts exactly that schema and, for a write, an approval bound to the hash of
//! its arguments. Every call ends in one [`Outcome`].
//!
//! ```
//! use contract_runtime::{Approvals, Approved, Call, Principal, Provider, Toolbox, tool};
//!
//! /// Refund part or all of an order.
//! #[tool(write, preview = format!("Refund {cents} cents on {order_id}"), target = order_id)]
//! async fn refund_order(approved: &Approved, order_id: String, cents: u32) -> String {
//!     format!("Refunded {cents} cents on {order_id} as {}", approved.idempotency_key())
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (approvals, approver) = Approvals::in_memory();
//! let toolbox = Toolbox::builder().approvals(approvals).tool::<refund_order>().build()?;
//! let tools = toolbox.export(Provider::OpenAiResponses)?; // for the request
//!
//! let call = Call::new("call_1", "refund_order", r#"{"order_id":"order-1","cents":500}"#);
//! let mut outcome = toolbox.dispatch(&(), &call).await; // never runs a write
//! if let Some(proposal) = outcome.proposal() {
//!     println!("{}", proposal.preview());
//!     let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("manager")).await?;
//!     outcome = toolbox.execute(&(), &call, &token).await;
//! }
//! assert_eq!(outcome.code(), "ok");
//! # Ok(()) }
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `sqlite`, `postgres` | Lasting ledgers for [`Approvals::open`] |
//! | `http` | The module `http`: a client for each provider |
//! | `mcp` | The module `mcp`: a toolbox as an MCP server |
//! | `mcp-client` | The module `mcp_client`: the tools of other people's MCP servers, behind the same gates |
//! | `rmcp-3` | Those tools inside your own rmcp 3 server |
//! | `inbox` | The module `inbox`: pages on which people decide, as a `tower` service |
//! | `ai-sdk` | The module `ai_sdk`: an agent's runs as the AI SDK's chat stream |
//! | `metrics` | Counters and histograms through the `metrics` crate |
//! | `testing` | The modules `testing` and `eval` |
//!
//! Fields keep their declared order, so this crate turns on the feature `preserve_order` of `serde_json`.

pub mod agent;
#[cfg(feature = "ai-sdk")]
pub mod ai_sdk;
pub mod approval;
#[cfg(feature = "testing")]
pub mod eval;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "inbox")]
pub mod inbox;
pub mod lock;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "mcp-client")]
pub mod mcp_client;
pub mod provider;
pub mod schema;
#[cfg(feature = "testing")]
pub mod testing;
mod tool;
mod toolbox;
#[cfg(any(feature = "ai-sdk", feature = "inbox"))]
mod web;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use approval::{ApprovalError, Approvals, Approver, Digest, Keys, Preview, ProposalState, Token};
pub use contract_macros::{tool, tools};
pub use provider::{ExportError, ExportOptions, Provider};
pub use schema::{Entries, Limits, Patch, Secret};
pub use tool::{
    Approved, Call, Caller, Cancellation, Content, Contract, Controls, DynamicCall, DynamicTool, Effect,
    Gate, Image, Invocation, Need, Outcome, OutcomeKind, Part, Principal, Progress, Proposal, ProposalId,
    Provides, Quota, Spend, StdToolError, Tool, ToolError, Tools, handler::BoxFuture,
};
pub use toolbox::{BuildError, BuildFault, GuardedCall, ObservedCall, Toolbox, ToolboxBuilder};

/// Types and traits that the compiler uses to check a toolbox. Programs rarely name them.
pub mod marker {
    pub use crate::{
        tool::{IntoOutput, NoData, Reads, Writes},
        toolbox::{NoApprovals, Permits, WithApprovals},
    };
}
