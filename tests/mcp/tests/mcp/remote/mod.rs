//! The client: other people's tools behind the gates.

mod bridge;
mod calls;
mod pins;
#[cfg(unix)]
mod processes;
mod writes;
