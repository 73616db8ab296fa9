//! The wire formats of model providers. Nothing here does I/O.

mod export;
mod name;

pub use export::*;
pub use name::{Provider, UnknownProvider};
