//! The tools of someone else's MCP server, behind this library's gates. Needs the feature `mcp-client`.
//!
//! 1. A [`Remote`] keeps a connection to the server at an [`Endpoint`], and gives its [`Listing`].
//! 2. A person reads each [`Definition`] in it. [`Pins`] hold those that were accepted, and can be kept in a file.
//! 3. [`Remote::tool`] builds a tool from its pin, and you declare it a read or a write.
//!
//! So a model reads only descriptions that were accepted. A tool refuses to run while its server lists another
//! definition than the pinned one.
//!
//! ```no_run
//! use std::process::Command;
//!
//! use contract_runtime::{Approvals, Toolbox, mcp_client::{Endpoint, Pins, Remote}};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let files = Remote::start("files", Endpoint::command(&Command::new("/opt/files-server")));
//! let mut pins = Pins::new();
//! for definition in files.list().await?.definitions() {
//!     println!("{definition}"); // for a person to read
//!     pins.accept("files", definition.clone());
//! }
//!
//! let toolbox = Toolbox::<()>::builder()
//!     .approvals(Approvals::in_memory().0)
//!     .tools(files.tool(&pins, "read_file")?.read())
//!     .tools(files.tool(&pins, "write_file")?.write())
//!     .build()?;
//! # Ok(()) }
//! ```

// From the bottom up: an `endpoint` gives a `process` or an HTTP client, whose transport has a `tap`. A `connection`
// lists and calls over that. The `supervisor` keeps one up for a `remote`, from which each `tool` is built.
mod connection;
mod definition;
mod endpoint;
mod error;
mod listing;
mod pins;
mod process;
mod remote;
mod result;
mod supervisor;
mod tap;
mod tool;

pub use self::{
    definition::{Definition, Difference},
    endpoint::Endpoint,
    error::RemoteError,
    listing::Listing,
    pins::{Pins, PinsError},
    remote::Remote,
    tool::RemoteTool,
};
