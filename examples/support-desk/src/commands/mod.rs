//! One module for each command.

#![expect(clippy::missing_errors_doc, reason = "a command's error is its message to the user")]

pub mod answer;
pub mod approvals;
pub mod chat;
pub mod classify;
pub mod eval;
pub mod lock;
pub mod mcp;
pub mod resume;
pub mod rules_tour;
pub mod serve;
pub mod tools;
pub mod tour;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use contract_runtime::Provider;

/// Reads `--provider`, and lists its values in `--help`.
pub(crate) fn provider_parser() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new(Provider::ALL.iter().map(|provider| provider.as_str()))
        .try_map(|name| name.parse())
}
