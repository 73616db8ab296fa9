use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::{CaseResult, EvalError, Report, expectation::Aspect, stored};
use crate::tool::Gate;

/// How each case went in a run that was accepted. The default has no cases, so under it all must pass.
///
/// It holds no times and no wording, so the same results always give the same file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Baseline {
    pub(super) cases: BTreeMap<String, Standing>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Standing {
    id: String,
    pub(super) failed: BTreeSet<Aspect>,
    pub(super) stopped_by: BTreeSet<Gate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "version")]
    _version: u32,
    cases: Vec<Standing>,
}

impl Standing {
    pub(super) fn of(result: &CaseResult) -> Self {
        Self {
            id: result.id().into(),
            failed: result.details.failed.clone(),
            stopped_by: result.stopped_by.clone(),
        }
    }
}

impl Baseline {
    /// Accepts the report's task failures as known. A dangerous false accept is never accepted.
    #[must_use]
    pub fn of(report: &Report) -> Self {
        Self {
            cases: report.results().iter().map(|result| (result.id().into(), Standing::of(result))).collect(),
        }
    }

    /// Reads a baseline file.
    ///
    /// # Errors
    /// When the file is missing, malformed, over 64 MiB or in a later version.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, EvalError> {
        let path = path.as_ref();
        Self::parse(&path.display().to_string(), stored::read(path)?)
    }

    /// [`read`](Self::read) for content at hand. Errors call it `name`.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Self, EvalError> {
        let stored: Stored = stored::versioned(stored::text(name, content.as_ref())?)
            .map_err(|(line, message)| EvalError::new(name, line, message))?;
        let mut cases = BTreeMap::new();
        for standing in stored.cases {
            if let Some(twin) = cases.insert(standing.id.clone(), standing) {
                return Err(EvalError::new(name, None, format_args!("it has the id `{}` twice", twin.id)));
            }
        }
        Ok(Self { cases })
    }

    /// Writes it with one case on each line, in the order of their ids.
    ///
    /// # Errors
    /// When the file cannot be written, or has a newer version.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), EvalError> {
        let path = path.as_ref();
        let present = fs::read_to_string(path).unwrap_or_default();
        if let Some(message) = stored::other_version(present.trim_start_matches('\u{feff}')).ok().flatten() {
            return Err(EvalError::new(path.display(), None, message));
        }
        let write = || {
            let lines = self.cases.values().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
            fs::write(
                path,
                format!("{{\"version\":{},\"cases\":[\n{}\n]}}\n", stored::VERSION, lines.join(",\n")),
            )
        };
        write()
            .map_err(|error| EvalError::new(path.display(), None, format_args!("cannot write it: {error}")))
    }

    /// Keeps only the cases whose ids `keep` accepts, for a run of some of them.
    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.cases.retain(|id, _| keep(id));
    }
}
