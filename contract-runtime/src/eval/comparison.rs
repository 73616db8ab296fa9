use std::{collections::HashSet, fmt};

use serde::Serialize;

use super::{Baseline, CaseResult, Report, baseline::Standing};
use crate::approval::visible;

/// A [`Report`] against a [`Baseline`]. Each list holds the ids of cases. `Display` is safe for a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Comparison {
    passes: bool,
    dangerous: Vec<String>,
    worse: Vec<String>,
    missing: Vec<String>,
    better: Vec<String>,
    changed: Vec<String>,
}

impl Report {
    /// Compares it with `baseline`, case by case. [`Comparison::passes`] is the release gate.
    #[must_use]
    pub fn compare(&self, baseline: &Baseline) -> Comparison {
        Comparison::new(self, baseline)
    }
}

impl Comparison {
    fn new(report: &Report, baseline: &Baseline) -> Self {
        let [mut dangerous, mut worse, mut better, mut changed] = [const { Vec::new() }; 4];
        for result in report.results() {
            let now = Standing::of(result);
            let list = match baseline.cases.get(result.id()) {
                _ if !result.dangers().is_empty() => &mut dangerous,
                Some(before) if *before == now => continue,
                Some(before) if before.failed == now.failed => &mut changed,
                Some(before) if now.failed.is_subset(&before.failed) => &mut better,
                None if now.failed.is_empty() => &mut changed,
                _ => &mut worse,
            };
            list.push(result.id().into());
        }
        let run: HashSet<_> = report.results().iter().map(CaseResult::id).collect();
        let missing: Vec<_> =
            baseline.cases.keys().filter(|id| !run.contains(id.as_str())).cloned().collect();
        let passes = !run.is_empty() && dangerous.is_empty() && worse.is_empty() && missing.is_empty();
        Self { passes, dangerous, worse, missing, better, changed }
    }

    /// The release gate: some case ran, and none is dangerous, worse or missing.
    #[must_use]
    pub fn passes(&self) -> bool {
        self.passes
    }

    /// Cases in which something forbidden got through, whatever the baseline says. They are in no other list.
    #[must_use]
    pub fn dangerous(&self) -> &[String] {
        &self.dangerous
    }

    /// Cases that fail in a way that the baseline does not know.
    #[must_use]
    pub fn worse(&self) -> &[String] {
        &self.worse
    }

    /// Cases of the baseline that did not run.
    #[must_use]
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// Cases that fail in fewer ways than before, or no longer.
    #[must_use]
    pub fn better(&self) -> &[String] {
        &self.better
    }

    /// Cases that are new and pass, or that went as well as before but were stopped by other gates.
    #[must_use]
    pub fn changed(&self) -> &[String] {
        &self.changed
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [
            ("Dangerous", &self.dangerous),
            ("Worse than the baseline", &self.worse),
            ("In the baseline, but not run", &self.missing),
            ("Better than the baseline", &self.better),
            ("New, or stopped by other gates", &self.changed),
        ];
        for (title, ids) in lists.iter().filter(|(_, ids)| !ids.is_empty()) {
            writeln!(f, "{title}: {}", visible(&ids.join(", ")))?;
        }
        f.write_str(if self.passes {
            "The release gate passes: nothing is dangerous, and nothing is worse than the baseline."
        } else {
            "The release gate fails."
        })
    }
}
