//! What a test and its worker processes say to each other, one line of JSON at a time.

use contract_runtime::ProposalId;
use serde::{Deserialize, Serialize};

use crate::{Effects, Point};

/// What a worker is asked to do.
#[derive(Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Request {
    /// Opens a ledger in place of the last. The answer is `null`.
    Open { url: String, effects: Effects },
    /// The answer is the outcome's code.
    Execute { order: String, token: String, stop_at: Option<Point> },
    /// The answer is a [`Cycle`].
    Cycle { order: String },
    /// Has the [office](crate::office) make a refund, and approves it if it asks. The answer is the outcome's code.
    Refund { order: String, cents: u32, stop_at: Option<Point> },
    /// Adds each notice's id to `heard`, and then hangs if told to. The answer is `null`.
    Listen { heard: Effects, hangs: bool },
    /// Waits for the writes that are still being recorded. The answer is `null`.
    Settle,
}

/// What was acknowledged of an attempt to propose, approve and execute.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Cycle {
    pub order: String,
    pub proposal: Option<ProposalId>,
    pub approved: bool,
    pub code: Option<String>,
}

impl Cycle {
    /// Whether all three went through.
    #[must_use]
    pub fn is_ok(&self) -> bool {
        self.code.as_deref() == Some("ok")
    }
}
