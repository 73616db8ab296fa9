//! The strict contract: schemas, the checker that enforces them, and the canonical form of arguments.
//!
//! A toolbox uses these for you. On their own they check structured output, or any JSON against any schema.

// A schema has three forms.
//
//   JSON      as it comes, is exported and is locked. `keywords` is the one table of what it can hold, and `visit` the
//             one traversal.
//   Document  a typed tree that holds only what strict mode can express (`document`).
//   Graph     the `node`s that the checker runs on, with their `pattern`s and `formats`.
//
// Building an `input` schema goes through all three:
//
//   1. `adapt`, if asked for, brings any dialect into one and lists what cannot be checked.
//   2. `strict` reads the JSON into a Document, refuses or rewrites its parts, and writes JSON again. For a Rust type it
//      first asks `probe`, which holds all that is known about serde and makes up values with `example`.
//   3. `compile` turns JSON into a Graph. `graphs` holds those of one schema.
//
// A call stays `text` throughout, and is never a tree of values:
//
//   1. `walk` checks it along a Graph, and notes the places that must change.
//   2. `settle` respells numbers and fills in defaults. For a write, `renewal` first works those out anew.
//   3. `adapt` translates maps, JSON text and `patch`es, and the result is walked again.
//   4. `decode` hands it to serde, or `text` gives its canonical form.
//
// Text that fails is walked once more, for `explain` to put into `problems` (with `resemblance`, and without any
// `secret`) or for `lenient` to repair. `checker` is step 1 alone, for any schema. An `output` schema is never made
// strict: a result is `encode`d, and then walked.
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
mod graphs;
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
pub(crate) use graphs::Arguments;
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
