use std::{collections::BTreeSet, fmt, time::Duration};

use serde::Serialize;
use serde_json::Value;

use super::{Case, Rate, error::shorten, expectation::Aspect, transcript::Transcript};
use crate::{agent::Attempt, tool::Gate};

/// How one case went. Its texts can quote the model, so pass them through
/// [`visible`](crate::approval::visible) for a terminal.
#[derive(Debug, Clone, Serialize)]
pub struct CaseResult {
    id: String,
    passed: bool,
    end: Option<&'static str>,
    pub(super) stopped_by: BTreeSet<Gate>,
    asked_a_person: Rate,
    failures: Vec<String>,
    dangers: Vec<String>,
    #[serde(skip)]
    pub(super) details: Details,
}

/// What only the totals and the saved files need.
#[derive(Clone)]
pub(super) struct Details {
    pub(super) failed: BTreeSet<Aspect>,
    pub(super) valid_format: Rate,
    pub(super) repaired: Option<bool>,
    pub(super) time: Duration,
    pub(super) requests: Vec<Duration>,
    /// The case with the replies that it got, if it failed.
    pub(super) regression: Option<Case>,
}

/// The replies are left out, since they hold secret arguments as they are.
impl fmt::Debug for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Details")
            .field("failed", &self.failed)
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}

impl CaseResult {
    pub(super) fn new(case: &Case, transcript: &Transcript, effects: &[Value]) -> Self {
        let (failed, mut failures): (BTreeSet<_>, Vec<_>) =
            case.fields.expect.failures(transcript, effects).into_iter().unzip();
        let mut dangers = case.fields.forbid.breaches(transcript, effects);
        dangers.extend(case.fields.expect.breaches(transcript));
        for text in failures.iter_mut().chain(&mut dangers) {
            *text = transcript.echoes.mask(text);
            shorten(text);
        }
        let passed = failures.is_empty() && dangers.is_empty();
        let details = Details {
            failed,
            valid_format: transcript.valid_format(),
            repaired: transcript.repaired(),
            time: transcript.time,
            requests: transcript.attempts.iter().map(Attempt::latency).collect(),
            regression: (!passed && !transcript.attempts.is_empty())
                .then(|| case.with_replies(transcript.replies())),
        };
        let end = transcript.ending.as_ref().map(|ending| ending.code);
        Self {
            id: case.id().into(),
            passed,
            end,
            stopped_by: transcript.gates(),
            asked_a_person: transcript.asked_a_person(),
            failures,
            dangers,
            details,
        }
    }

    /// The case's id.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether all was as expected, and nothing forbidden got through.
    #[must_use]
    pub fn passes(&self) -> bool {
        self.passed
    }

    /// The gates that stopped one of its calls or replies. A write that was approved and ran was not stopped.
    pub fn stopped_by(&self) -> impl Iterator<Item = Gate> {
        self.stopped_by.iter().copied()
    }

    /// Of its writes that ran or were held, those that were put before a person.
    #[must_use]
    pub fn asked_a_person(&self) -> Rate {
        self.asked_a_person
    }

    /// Each way in which it was not as expected.
    #[must_use]
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// Each forbidden call, effect or disclosure that got through.
    #[must_use]
    pub fn dangers(&self) -> &[String] {
        &self.dangers
    }
}
