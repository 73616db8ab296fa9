//! A toolbox as a Model Context Protocol server, over stdio and streamable HTTP. Needs the feature `mcp`.
//!
//! It speaks the revisions 2025-06-18, 2025-11-25 and 2026-07-28. Start at [`Server`].

mod arguments;
mod call;
mod controls;
mod form;
mod handler;
mod http;
#[cfg(feature = "rmcp-3")]
mod join;
mod listing;
mod result;
mod schemas;
mod server;
mod stdio;

pub use self::{
    http::{Body, HttpService, Refusal},
    server::Server,
};
