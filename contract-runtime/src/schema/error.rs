use std::fmt;

/// A schema that cannot be enforced exactly: where, why, and what to do instead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SchemaError {
    path: String,
    reason: String,
    obstacle: Obstacle,
}

/// What decides whether `adapt` can stand in for a refusal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// The shape has no strict form.
    Shape,
    /// The schema is over a limit.
    Size,
    Other,
}

impl SchemaError {
    pub(crate) fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { path: path.into(), reason: reason.into(), obstacle: Obstacle::Other }
    }

    pub(crate) fn caused_by(self, obstacle: Obstacle) -> Self {
        Self { obstacle, ..self }
    }

    pub(crate) fn obstacle(&self) -> Obstacle {
        self.obstacle
    }

    /// The field at fault, such as `rows[].labels`. It is empty for the root.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.reason),
            path => write!(f, "`{path}`: {}", self.reason),
        }
    }
}

impl std::error::Error for SchemaError {}
