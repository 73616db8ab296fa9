//! Makes up values, for the probes and for the contract test.

pub(crate) mod pattern;
pub(crate) mod random;
