use std::fmt;

use crate::approval::visible;

/// The most bytes of a message, which may quote a file.
const MESSAGE_BYTES: usize = 500;

/// A file that cannot be read or written, or a case that cannot be run. It names the file and the line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EvalError {
    file: String,
    line: Option<usize>,
    message: String,
}

impl EvalError {
    pub(super) fn new(file: impl fmt::Display, line: Option<usize>, message: impl fmt::Display) -> Self {
        let mut message = message.to_string();
        shorten(&mut message);
        Self { file: file.to_string(), line, message }
    }

    /// The line at fault, counted from 1.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for EvalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Doubling the backslashes of a path would only confuse.
        let file: Vec<_> = self.file.split('\\').map(visible).collect();
        f.write_str(&file.join("\\"))?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", visible(&self.message))
    }
}

impl std::error::Error for EvalError {}

pub(super) fn shorten(message: &mut String) {
    if message.len() > MESSAGE_BYTES {
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
        message.push('…');
    }
}

/// The error without serde's position, which counts from the start of what it was given.
pub(super) fn unplaced(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.trim_end_matches(&format!(" at line {} column {}", error.line(), error.column())).to_owned()
}
