//! What a tool is, what it is called with, and how a call ends.

mod approved;
mod call;
mod caller;
mod content;
mod contract;
mod definition;
mod dynamic;
mod error;
pub(crate) mod explain;
pub(crate) mod handler;
mod invocation;
mod outcome;
mod proposal;
mod rules;
mod stored_rules;

pub use approved::Approved;
pub use call::Call;
pub use caller::{Caller, Principal, Provides};
pub use content::{Content, Image, IntoOutput, NoData, Part};
pub use contract::{Contract, Effect};
pub use definition::{Definition, Reads, Tool, Tools, Writes};
pub use dynamic::{DynamicCall, DynamicTool};
pub use error::{StdToolError, ToolError};
pub use invocation::{Cancellation, Controls, Invocation, Progress};
pub use outcome::{Gate, Outcome, OutcomeKind};
pub use proposal::*;
pub use rules::{Need, Quota, Spend};

pub(crate) use content::Output;
pub(crate) use contract::is_portable_name;
pub(crate) use contract::{Declaration, Defect};
pub(crate) use outcome::Verdict;
pub(crate) use rules::Rules;
