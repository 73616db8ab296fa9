//! The README and the pages under `docs/`, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
