//! Secret arguments: the type that marks them, where they stand in a call, and how they are kept out of texts.

mod echoes;
mod marker;
mod places;
mod value;

pub(crate) use echoes::{Echoes, MASK};
pub(crate) use places::Secrets;
pub use value::Secret;
