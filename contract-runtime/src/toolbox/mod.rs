//! The allowlist, and the order of the gates.

mod allowlist;
mod amend;
mod boundary;
mod builder;
mod dispatch;
mod entry;
mod error;
mod export;
mod gates;
mod hooks;
mod masking;
mod read;
#[cfg(feature = "testing")]
mod rehearse;
mod request;
mod telemetry;
mod tools;
mod write;

pub use builder::{NoApprovals, Permits, ToolboxBuilder, WithApprovals};
pub use error::{BuildError, BuildFault};
pub use hooks::{GuardedCall, ObservedCall};
pub use tools::Toolbox;
