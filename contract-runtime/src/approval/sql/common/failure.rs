use std::fmt;

/// The SQLSTATE that the PostgreSQL function `in_time` raises.
const TOO_LATE: &str = "CR001";

#[derive(Debug)]
pub(crate) enum Failure {
    /// A unique index or a time limit refused the statement, which changed nothing.
    Refused,
    /// Only the message is kept: the details of a database's error can quote a row.
    Other(String),
}

impl Failure {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self::Other(message.to_string())
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error() {
            Some(refusal) if refusal.is_unique_violation() => Self::Refused,
            Some(refusal) if refusal.code().as_deref() == Some(TOO_LATE) => Self::Refused,
            Some(refusal) => Self::new(refusal.message()),
            None => Self::new(error),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Refused => "a unique index or a time limit refused a row",
            Self::Other(message) => message,
        })
    }
}
