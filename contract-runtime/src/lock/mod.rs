//! The contract lock file: what each tool promised, and whether today's toolbox still keeps it.
//!
//! Write the file once, commit it, and check it in a test:
//!
//! ```
//! use contract_runtime::{Toolbox, lock, tool};
//!
//! /// Add two numbers.
//! #[tool(read)]
//! async fn add(left: u16, right: u16) -> u32 {
//!     u32::from(left) + u32::from(right)
//! }
//!
//! let toolbox = Toolbox::<()>::builder().tool::<add>().build()?;
//! # let path = std::env::temp_dir().join(format!("contracts-{}.lock.json", std::process::id()));
//! lock::write(&toolbox, &path)?;
//! lock::assert_compatible(&toolbox, &path);
//! # std::fs::remove_file(path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod error;
mod file;
mod meaning;
mod report;
mod schema;
mod tool;

use std::path::Path;

pub use error::LockError;
pub use file::Lock;
pub use report::{Change, Impact, Report};

use crate::toolbox::Toolbox;

/// Writes the toolbox's contracts to `path`. This accepts every change, so review the file's diff.
///
/// # Errors
/// When the file cannot be written, or is in a newer format.
pub fn write<C>(toolbox: &Toolbox<C>, path: impl AsRef<Path>) -> Result<(), LockError> {
    Lock::of(toolbox).write(path)
}

/// Compares the toolbox with the lock file at `path`. [`Report::passes`] gives the verdict.
///
/// # Errors
/// When the file is missing, malformed or in a newer format.
pub fn check<C>(toolbox: &Toolbox<C>, path: impl AsRef<Path>) -> Result<Report, LockError> {
    Ok(Lock::read(path)?.compare(&Lock::of(toolbox)))
}

/// [`check`] as one line of a test.
///
/// # Panics
/// With the report, when a change fails or the file cannot be read.
#[track_caller]
pub fn assert_compatible<C>(toolbox: &Toolbox<C>, path: impl AsRef<Path>) {
    let path = path.as_ref();
    match check(toolbox, path) {
        Ok(report) => assert!(report.passes(), "the tools no longer match {}:\n{report}", path.display()),
        Err(error) => panic!("{error}"),
    }
}
