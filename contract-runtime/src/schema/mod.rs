//! The strict contract: schemas, the checker that enforces them, and the canonical form of arguments.
//!
//! A toolbox uses these for you. On their own they check structured output, or any JSON against any schema.

// A schema is `compile`d into `node`s, along which `walk` checks `text`. Only text that passed is `decode`d.
// What failed is walked again, for `explain` to put into words or for `lenient` to repair.
mod adapt;
mod checker;
mod compile;
mod decode;
pub(crate) mod document;
mod encode;
mod error;
pub(crate) mod example;
mod explain;
mod formats;
mod input;
pub(crate) mod keywords;
mod lenient;
mod limits;
mod node;
mod output;
mod patch;
mod pattern;
mod probe;
mod problems;
pub(crate) mod renewal;
mod resemblance;
mod secret;
mod settle;
pub(crate) mod strict;
mod text;
pub(crate) mod visit;
mod walk;

pub use checker::{Checker, canonical_json};
pub use error::SchemaError;
pub(crate) use input::Arguments;
pub use input::InputSchema;
pub use lenient::{Coercion, CoercionKind};
pub use limits::Limits;
pub use output::OutputSchema;
pub use patch::Patch;
pub use problems::{Problem, Problems};
pub(crate) use resemblance::resembles;
pub use secret::Secret;
pub(crate) use secret::{Echoes, MASK, Secrets};
pub use strict::Entries;
