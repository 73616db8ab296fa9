//! A write: proposed first, and run at most once when it is approved.
//!
//! `propose` takes a call to a row. `finish` takes a row to an outcome, by way of `run` if it is approved, and is the
//! only way to a tool's body.

mod amend;
mod describe;
mod failures;
mod finish;
#[cfg(feature = "inbox")]
mod foresee;
mod path;
mod propose;
mod recall;
mod report;
mod route;
mod run;
mod settle;
mod texts;

pub(super) use amend::amend;
pub(super) use path::WritePath;
pub(super) use route::{dispatch, finish};
