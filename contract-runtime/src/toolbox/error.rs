use std::fmt;

/// A tool's name, and what is wrong with it.
pub(super) type Fault = (String, String);

/// Why a toolbox could not be built, merged or narrowed. It names each tool at fault, with the fix.
#[derive(Clone, PartialEq, Eq)]
pub struct BuildError {
    faults: Vec<Fault>,
}

impl BuildError {
    pub(super) fn unless_empty(faults: Vec<Fault>) -> Result<(), Self> {
        if faults.is_empty() { Ok(()) } else { Err(Self { faults }) }
    }

    /// The names of the tools at fault.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.faults.iter().map(|(tool, _)| tool.as_str())
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines =
            self.faults.iter().map(|(tool, reason)| format!("tool `{}`: {reason}", tool.escape_debug()));
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

/// The same as `Display`, since `unwrap` and `main` print this form.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}
