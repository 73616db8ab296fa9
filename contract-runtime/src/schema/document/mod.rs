//! A schema as a typed tree, which can hold only what strict mode can express.

pub(crate) mod facts;
pub(crate) mod node;
pub(crate) mod numbers;
pub(crate) mod original;
pub(crate) mod speller;
pub(crate) mod walk;
