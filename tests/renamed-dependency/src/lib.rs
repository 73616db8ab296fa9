//! The least friendly home for a tool: no serde or schemars, the runtime under another name, the prelude's names
//! taken, and every lint an error.

#![deny(missing_docs, warnings, clippy::pedantic, unreachable_pub, unused_qualifications, unused_results)]
#![forbid(unsafe_code)]

use contracts::{Approved, Invocation, ToolError, tool, tools};

macro_rules! shadow {
    ($($name:ident)*) => {$(
        /// Hides the prelude's item of this name.
        #[derive(Debug, Clone, Copy)]
        pub struct $name;
    )*};
}

shadow!(Option Some None Ok Err Box Vec String Send Sync Sized Default Into From Future);

/// A tool's result.
pub type Result<T> = core::result::Result<T, ToolError>;

/// Add two numbers.
///
/// # Errors
/// When the sum is too large.
#[tool(read, crate = ::contracts, rename_all = "camelCase", authorize = *user == 7, timeout = TIMEOUT)]
pub async fn add(
    #[context] user: &u8,
    /// The first number.
    #[schemars(range(min = 1))]
    first_number: u8,
    #[serde(default)] second_number: u8,
) -> Result<u8> {
    first_number.checked_add(second_number).ok_or_else(|| ToolError::new("The sum is too large."))
}

const TIMEOUT: core::time::Duration = core::time::Duration::from_secs(5);

/// Forget a note.
#[tool(write, crate = ::contracts, version = 2, preview = format!("Forget note {id}"), target = id)]
pub async fn forget(_approved: &Approved, _invocation: &Invocation, id: u32, _reason: u8) {}

/// Tools that are methods.
#[derive(Debug)]
pub struct Notes;

#[tools(crate = ::contracts)]
impl Notes {
    /// Count the notes.
    #[tool(read, validate = self.is_open())]
    pub async fn count(&self, at_most: u32, #[cfg(feature = "admin")] _of_user: u32) -> u32 {
        at_most.min(3)
    }

    /// Say who wrote the notes.
    #[cfg(feature = "admin")]
    #[tool(read)]
    pub async fn authors(&self) -> [u8; 1] {
        [7]
    }

    /// Whether the notes can be read.
    ///
    /// # Errors
    /// Never.
    pub fn is_open(&self) -> Result<()> {
        Result::Ok(())
    }
}
