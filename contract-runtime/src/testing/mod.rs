//! A test kit for applications. Needs the feature `testing`.

mod assertions;
mod contract;
mod harness;
mod ledger;
mod model;
pub(crate) mod people;

pub use assertions::OutcomeAssertions;
pub use contract::{ContractReport, Mismatch, assert_contracts, check_contracts, sample_arguments};
pub use harness::Harness;
pub use ledger::{check_ledger, check_ledger_against_model};
pub use model::ScriptedModel;
