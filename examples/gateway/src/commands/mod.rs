//! One module for each command.

pub mod approvals;
mod ask;
pub mod init;
pub mod mcp;
pub mod pin;
pub mod serve;
