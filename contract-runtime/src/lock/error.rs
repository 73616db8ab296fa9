use std::{
    fmt, io,
    path::{Path, PathBuf},
};

/// A lock file that cannot be read or written. It names the file and, for bad content, the line.
#[derive(Debug)]
pub struct LockError {
    file: Option<PathBuf>,
    cause: Cause,
}

#[derive(Debug)]
pub(super) enum Cause {
    Read(io::Error),
    Write(io::Error),
    Malformed(serde_json::Error),
    Format { found: u64, known: u64 },
}

impl LockError {
    pub(super) fn new(file: Option<&Path>, cause: Cause) -> Self {
        Self { file: file.map(Path::to_owned), cause }
    }

    /// The line at fault, counted from 1.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        match &self.cause {
            Cause::Malformed(error) => Some(error.line()),
            _ => None,
        }
    }
}

impl fmt::Display for LockError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_deref().unwrap_or(Path::new("the lock text")).display();
        match &self.cause {
            Cause::Read(error) if error.kind() == io::ErrorKind::NotFound => {
                write!(f, "{file} does not exist; write the lock file first")
            }
            Cause::Read(error) => write!(f, "cannot read {file}: {error}"),
            Cause::Write(error) => write!(f, "cannot write {file}: {error}"),
            Cause::Malformed(error) => {
                write!(f, "{file} is not a valid lock file: {}", super::report::Visible(&error.to_string()))
            }
            Cause::Format { found, known } => write!(
                f,
                "{file} is in lock format {found}, and this version of contract-runtime reads format {known}; \
                 upgrade the library"
            ),
        }
    }
}

impl std::error::Error for LockError {}
