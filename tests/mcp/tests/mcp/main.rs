//! The MCP server, as a client that writes JSON-RPC by hand sees it.

mod adapted;
mod client;
mod endings;
mod forms;
mod http;
mod joining;
mod lines;
mod listing;
mod reads;
mod recall;
mod remote;
mod replacing;
mod rig;
mod rules;
mod waiting;
mod writes;
