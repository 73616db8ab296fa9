//! What the benchmarks share: the tools, their inputs, and the timing.

pub mod inputs;
pub mod rmcp_server;
pub mod rounds;
pub mod tools;
