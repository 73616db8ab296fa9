//! What `adapt` does to raw JSON and to text.
//!
//! A schema of any dialect becomes the `original`, which `strict` reads into the schema that a model sees. A call is
//! checked against that one, `translate`d, and checked again in the form that the function gets.

mod conditions;
pub(super) mod definitions;
pub(super) mod describe;
mod dialects;
pub(super) mod original;
mod references;
pub(super) mod translate;
