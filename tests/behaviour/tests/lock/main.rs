//! The contract lock file: its format, and how changes are classed.

#![expect(dead_code, reason = "most types here exist only to be described")]

mod adapted;
mod arguments;
mod file;
mod results;
mod support;
mod tools;
