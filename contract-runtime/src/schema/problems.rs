use std::fmt;

/// One way in which a value breaks its schema.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    path: String,
    message: String,
}

impl Problem {
    /// Where it is, such as `rows[0].qty`. It is empty for the whole value.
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

/// Why a value was refused.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problems {
    listed: Vec<Problem>,
}

impl Problems {
    pub(crate) fn one(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { listed: vec![Problem { path: path.into(), message: message.into() }] }
    }

    /// The first problems found, in the order of the text.
    #[must_use]
    pub fn listed(&self) -> &[Problem] {
        &self.listed
    }

    /// One line for each problem, in at most `max_bytes`.
    #[must_use]
    pub fn summary(&self, max_bytes: usize) -> String {
        let mut text: String =
            self.listed.iter().map(|p| ["- ", &p.path, ": ", &p.message, "\n"].concat()).collect();
        text.truncate(text.floor_char_boundary(max_bytes));
        text
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary(2048))
    }
}

impl std::error::Error for Problems {}
