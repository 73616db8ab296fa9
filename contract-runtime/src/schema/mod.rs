//! The strict contract: schemas, the checker that enforces them, and the canonical form of arguments.

mod error;
mod input;
mod lenient;
mod limits;
mod output;
mod problems;
mod strict;

pub use error::SchemaError;
pub use input::InputSchema;
pub use lenient::Coercion;
pub use limits::Limits;
pub use output::OutputSchema;
pub use problems::{Problem, Problems};
pub use strict::Entries;
