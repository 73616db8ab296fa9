//! A write: proposed first, and run at most once when it is approved.
//!
//! Read the files in this order:
//!
//! 1. `route` finds the ledger and the tool for a request.
//! 2. `propose` passes a model's call through the gates, and stores it as a proposal or lets a rule sign it.
//! 3. `finish` takes a proposal to its outcome. It is the only way to a tool's body.
//! 4. `run` claims an approved proposal and runs the body, and `settle` records how that ended.
//!
//! Many functions here return `Result<_, Verdict>`. The `Err` is no failure of ours: it is the answer of a gate that
//! stopped the call, and `?` passes it up to the caller.

mod amend;
mod describe;
mod failures;
mod finish;
#[cfg(feature = "inbox")]
mod foresee;
mod path;
mod propose;
mod recall;
mod recipient;
mod report;
mod route;
mod run;
mod settle;
mod texts;

pub(super) use amend::amend;
pub(super) use path::WritePath;
pub(super) use route::{dispatch, finish};
