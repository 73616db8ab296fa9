//! Compares two schemas, path by path.
//!
//! Each is taken apart into alternatives of one type each, and those are paired. What cannot be shown to be only
//! wider or only narrower counts as both, and so as breaking.

mod alternative;
mod comparison;
mod containers;
mod limits;

pub(super) use alternative::is_same;
pub(super) use comparison::{RESPELT, Side, differences};
