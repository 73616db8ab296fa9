//! The `approvals` commands of the support desk and the gateway, and what else their command lines share.

#![expect(clippy::missing_errors_doc, reason = "a command's error is its message to the user")]

mod action;
pub mod display;
mod inbox;
mod json;
pub mod secrets;
mod standing;
pub mod stop;
pub mod terminal;
mod text;

pub use action::{Action, Amend};
pub use inbox::Inbox;
pub use text::{Program, why_asked};
