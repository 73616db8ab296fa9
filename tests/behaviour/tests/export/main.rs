//! Tools and output formats, as each provider is sent them.

mod budgets;
mod envelopes;
mod keywords;
mod limits;
mod output;
mod patterns;
mod support;
mod types;
mod zoo;
