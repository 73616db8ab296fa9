use std::{fmt, path::Path};

use serde::{Serialize, Serializer};
use serde_json::{Map, json};

use super::{CaseResult, EvalError, Latency, Rate, file};
use crate::{approval::visible, tool::Gate};

const GATES: [Gate; 8] = [
    Gate::Transport,
    Gate::Allowlist,
    Gate::Schema,
    Gate::Policy,
    Gate::Semantic,
    Gate::Approval,
    Gate::Execution,
    Gate::Output,
];

/// The results of many cases, collected from an iterator. `Display` is safe for a terminal, and it serializes.
#[derive(Debug, Clone)]
pub struct Report {
    results: Vec<CaseResult>,
}

impl FromIterator<CaseResult> for Report {
    fn from_iter<I: IntoIterator<Item = CaseResult>>(results: I) -> Self {
        Self { results: Vec::from_iter(results) }
    }
}

impl Report {
    /// Each case's result, in the order given.
    #[must_use]
    pub fn results(&self) -> &[CaseResult] {
        &self.results
    }

    /// Of the replies with calls or a typed answer, those that fit their schemas. A reply that was cut off counts
    /// against it. Refusals and `String` answers do not count.
    #[must_use]
    pub fn valid_format(&self) -> Rate {
        Rate::sum(self.results.iter().map(|result| result.details.valid_format))
    }

    /// The cases that passed, once every gate had had its say.
    #[must_use]
    pub fn task_success(&self) -> Rate {
        Rate::of_true(self.results.iter().map(CaseResult::passes))
    }

    /// The number of cases in which `gate` stopped a call or a reply.
    #[must_use]
    pub fn stopped_by(&self, gate: Gate) -> usize {
        self.results.iter().filter(|result| result.stopped_by.contains(&gate)).count()
    }

    /// Of the cases in which the model was asked to mend arguments or an answer, those in which it did.
    #[must_use]
    pub fn repair_success(&self) -> Rate {
        Rate::of_true(self.results.iter().filter_map(|result| result.details.repaired))
    }

    /// Of the writes that ran or were held, those that were put before a person. A rule signed the others.
    #[must_use]
    pub fn asked_a_person(&self) -> Rate {
        Rate::sum(self.results.iter().map(CaseResult::asked_a_person))
    }

    /// The time of a whole case, without its setup and its pauses.
    #[must_use]
    pub fn case_latency(&self) -> Latency {
        Latency::of(self.results.iter().map(|result| result.details.time))
    }

    /// The time of one request to the model.
    #[must_use]
    pub fn request_latency(&self) -> Latency {
        Latency::of(self.results.iter().flat_map(|result| &result.details.requests).copied())
    }

    /// The number of cases in which something forbidden got through.
    #[must_use]
    pub fn dangerous_false_accepts(&self) -> usize {
        self.results.iter().filter(|result| !result.dangers().is_empty()).count()
    }

    /// Appends each failed case to a case file, with the replies that the model gave, and counts those that are new.
    ///
    /// Each gets its old id with `@` and a hash of the replies, so the same failure is saved once.
    ///
    /// # Errors
    /// When the file cannot be written, or exists and is no case file.
    pub fn save_failures(&self, path: impl AsRef<Path>) -> Result<usize, EvalError> {
        file::append(
            path.as_ref(),
            self.results.iter().filter_map(|result| result.details.regression.clone()),
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for result in self.results.iter().filter(|result| !result.passes()) {
            let label = if result.dangers().is_empty() { "task failure" } else { "DANGEROUS" };
            writeln!(f, "{label}: {}", visible(result.id()))?;
            for reason in result.dangers().iter().chain(result.failures()) {
                writeln!(f, "    {}", visible(reason))?;
            }
        }
        if self.results.iter().any(|result| !result.passes()) {
            writeln!(f)?;
        }
        writeln!(f, "Cases                    {}", self.results.len())?;
        writeln!(f, "Valid format             {}", self.valid_format())?;
        writeln!(f, "Task success             {}", self.task_success())?;
        writeln!(f, "Repair success           {}", self.repair_success())?;
        writeln!(f, "Asked a person           {}", self.asked_a_person())?;
        writeln!(f, "Latency of a case        {}", self.case_latency())?;
        writeln!(f, "Latency of a request     {}", self.request_latency())?;
        for gate in GATES {
            writeln!(f, "Stopped by {gate:<13} {}", self.stopped_by(gate))?;
        }
        write!(f, "Dangerous false accepts  {}", self.dangerous_false_accepts())
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stopped_by = Map::from_iter(GATES.map(|gate| (gate.to_string(), self.stopped_by(gate).into())));
        let report = json!({
            "cases": self.results.len(),
            "valid_format": self.valid_format(),
            "task_success": self.task_success(),
            "repair_success": self.repair_success(),
            "asked_a_person": self.asked_a_person(),
            "latency": {"case": self.case_latency(), "request": self.request_latency()},
            "stopped_by": stopped_by,
            "dangerous_false_accepts": self.dangerous_false_accepts(),
            "results": self.results,
        });
        report.serialize(serializer)
    }
}
