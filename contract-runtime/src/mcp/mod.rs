//! A toolbox as a Model Context Protocol server, over stdio and streamable HTTP. Needs the feature `mcp`.
//!
//! It speaks the revisions 2025-06-18, 2025-11-25 and 2026-07-28. Start at [`Server`].
#![doc = include_str!("reference.md")]

mod arguments;
mod call;
mod caught;
mod controls;
mod exchange;
mod form;
mod handler;
mod http;
mod inbox;
#[cfg(feature = "rmcp-3")]
mod join;
mod listing;
mod offer;
mod result;
mod schemas;
mod server;
mod shortcut;
mod stdio;
mod verbatim;
mod write;

pub use self::{
    http::{Body, HttpService, Refusal},
    offer::Replacer,
    server::Server,
};
