//! A test kit for applications.

mod assertions;
mod harness;
mod model;

pub use assertions::OutcomeAssertions;
pub use harness::Harness;
pub use model::ScriptedModel;
