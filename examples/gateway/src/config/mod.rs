//! The `mcpServers` file. A mistake in the entry of a server or a tool leaves out only that server or tool.

mod endpoint;
mod node;
mod tool;
mod upstreams;
mod variables;
mod written;

pub use self::{
    node::SYNTAX,
    tool::{Limit, ToolEntry},
    upstreams::{Upstream, Upstreams},
    written::{Config, ServerEntry, ToolList, WORKSPACE_KEY, read_text},
};
