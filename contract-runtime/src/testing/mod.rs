//! A test kit for applications.

mod model;

pub use model::ScriptedModel;
