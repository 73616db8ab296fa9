//! What `adapt` does to raw JSON and to text.
//!
//! When a tool is built:
//!
//! 1. `original` copies a schema of any dialect into draft 2020-12, with the help of `dialects`, `references` and
//!    `inheritance`. It lists each rule that the checker cannot enforce, and `conditions` loosens what rests on one.
//! 2. `strict` reads that copy into the schema that a model sees. What has no strict form, `describe` puts into words.
//!
//! A call is checked against the model's schema, `translate`d, and checked again in the form that the function gets.

mod conditions;
pub(super) mod definitions;
pub(super) mod describe;
mod dialects;
mod inheritance;
pub(super) mod original;
mod references;
pub(super) mod translate;
