use std::fmt;

use super::limits::Limits;

/// One way in which a value breaks its schema.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    path: String,
    message: String,
}

impl Problem {
    pub(super) fn new(path: String, message: String) -> Self {
        Self { path, message }
    }

    /// Where it is, such as `rows[0].qty`. It is empty for the whole value.
    ///
    /// A key that is not a plain word is quoted and escaped, as in `labels["a b"]`. Long keys and paths are cut.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong, and what was expected.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.message),
            path => write!(f, "`{path}`: {}", self.message),
        }
    }
}

/// Why a value was refused. There is always at least one problem.
///
/// Up to 50 are listed, and the rest are counted. A value longer than 48 bytes is described, not quoted, and a key is
/// cut there. Control and invisible characters are escaped. A union is explained by the branch that its tag names, or else
/// by the one that has most of its keys. Malformed JSON and repeated keys are reported alone, since they leave no one value
/// to check.
///
/// ```
/// use contract_runtime::{Limits, schema::Checker};
///
/// let checker = Checker::new(&serde_json::json!({"items": {"type": "integer"}}))?;
/// let problems = checker.check(r#"[1, "two", 3.5]"#, &Limits::default()).unwrap_err();
/// assert_eq!(problems.total(), 2);
/// assert_eq!(problems.listed()[0].to_string(), r#"`[1]`: expected an integer, got the string "two""#);
/// # Ok::<(), contract_runtime::schema::SchemaError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problems {
    listed: Box<[Problem]>,
    total: usize,
}

impl Problems {
    pub(super) fn new(listed: Box<[Problem]>, total: usize) -> Self {
        Self { listed, total }
    }

    pub(crate) fn one(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Box::new([Problem::new(path.into(), message.into())]), 1)
    }

    /// Adds `remark` to each message.
    pub(super) fn remarking(mut self, remark: &str) -> Self {
        for problem in &mut self.listed {
            problem.message.push_str(remark);
        }
        self
    }

    /// Each path, with its message to change.
    pub(super) fn messages_mut(&mut self) -> impl Iterator<Item = (&str, &mut String)> {
        self.listed.iter_mut().map(|problem| (problem.path.as_str(), &mut problem.message))
    }

    /// The first problems found, up to 50, in the order of the text.
    #[must_use]
    pub fn listed(&self) -> &[Problem] {
        &self.listed
    }

    /// How many problems there are, listed or not.
    #[must_use]
    pub fn total(&self) -> usize {
        self.total
    }

    /// One line for each problem, in at most `max_bytes`. The last line counts those that did not fit.
    #[must_use]
    pub fn summary(&self, max_bytes: usize) -> String {
        let more = |shown: usize| match self.total - shown {
            0 => String::new(),
            hidden => format!("\n- and {hidden} more"),
        };
        let mut text = String::new();
        let mut shown = 0;
        for problem in &self.listed {
            let line = format!("{}- {problem}", if shown == 0 { "" } else { "\n" });
            let bytes_left = max_bytes.saturating_sub(text.len() + more(shown + 1).len());
            if line.len() <= bytes_left {
                text.push_str(&line);
            } else if shown == 0 {
                text = cut(line, bytes_left.saturating_sub('…'.len_utf8())) + "…";
            } else {
                break;
            }
            shown += 1;
        }
        cut(text + &more(shown), max_bytes)
    }
}

fn cut(mut text: String, max_bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(max_bytes));
    text
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary(Limits::default().error_bytes()))
    }
}

impl std::error::Error for Problems {}
