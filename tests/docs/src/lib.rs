//! The READMEs that hold Rust, and the pages under `docs/`, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../examples/frameworks/README.md")]
mod frameworks {}

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
