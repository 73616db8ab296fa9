//! What a person can read and decide.

mod decide;
mod grants;
mod read;

pub use read::Approver;
