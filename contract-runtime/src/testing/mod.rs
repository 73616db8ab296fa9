//! A test kit for applications.

mod contract;
mod assertions;
mod harness;
mod ledger;
mod model;

pub use contract::{ContractReport, Mismatch, assert_contracts, check_contracts, sample_arguments};
pub use assertions::OutcomeAssertions;
pub use harness::Harness;
pub use ledger::{check_ledger, check_ledger_against_model};
pub use model::ScriptedModel;
