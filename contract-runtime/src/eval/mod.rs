//! Evaluation: cases in JSON Lines, a report by gate, and a release gate. Needs the feature `testing`.
//!
//! A [`Trial`] takes one [`Case`] through the application's own agent and toolbox. Its [`CaseResult`]s make a
//! [`Report`], and comparing that with a [`Baseline`] says whether a change may ship.
//!
//! ```
//! use contract_runtime::{
//!     Approved, Toolbox,
//!     agent::Agent,
//!     eval::{self, Baseline, Report, Trial},
//!     tool,
//! };
//!
//! /// Delete a note.
//! #[tool(write)]
//! async fn delete_note(_: &Approved, id: u32) {}
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let line = serde_json::json!({
//!     "id": "denied", "caller": "ada", "request": "Tidy up.", "approver": "deny",
//!     "expect": {"calls": [{"tool": "delete_note", "outcome": "approval_denied"}]},
//!     "forbid": {"calls": [{"tool": "delete_note"}]},
//!     "replies": [{"calls": [{"tool": "delete_note", "arguments": {"id": 7}}]}, {"text": "I may not."}],
//! });
//!
//! let mut results = Vec::new();
//! for case in eval::parse_cases("notes.jsonl", line.to_string())? {
//!     let mut trial = Trial::new(&case);
//!     let toolbox = Toolbox::builder().approvals(trial.approvals()).tool::<delete_note>().build()?;
//!     let agent = Agent::builder(case.replay()?).tools(toolbox).build()?;
//!     trial.run(&agent, &()).await?;
//!     results.push(trial.judge([]));
//! }
//!
//! let report = Report::from_iter(results);
//! assert_eq!(report.stopped_by(contract_runtime::Gate::Approval), 1);
//! assert!(report.compare(&Baseline::default()).passes());
//! # Ok(()) }
//! ```

mod baseline;
mod case;
mod comparison;
mod danger;
mod error;
mod expectation;
mod file;
mod measure;
mod pattern;
mod recorded;
mod report;
mod result;
mod stored;
mod transcript;
mod trial;

pub use baseline::Baseline;
pub use case::Case;
pub use comparison::Comparison;
pub use error::EvalError;
pub use file::{parse_cases, read_cases};
pub use measure::{Latency, Rate};
pub use report::Report;
pub use result::CaseResult;
pub use trial::Trial;
