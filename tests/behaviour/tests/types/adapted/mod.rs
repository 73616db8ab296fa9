//! `adapt` and `Patch`: what the model writes, and what the function gets for it.

mod dialects;
mod evaluation;
mod generators;
mod meaning;
mod money;
mod patch;
mod random;
mod run_time;
mod rust;
mod support;
mod tools;
