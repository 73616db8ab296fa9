//! A test kit for applications.

mod assertions;
mod harness;
mod ledger;
mod model;

pub use assertions::OutcomeAssertions;
pub use harness::Harness;
pub use ledger::{check_ledger, check_ledger_against_model};
pub use model::ScriptedModel;
