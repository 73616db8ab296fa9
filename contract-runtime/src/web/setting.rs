use std::{error::Error, fmt};

/// A setting of an inbox or a chat cannot be used. The message says how to write it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingError(pub(crate) String);

impl fmt::Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for SettingError {}
