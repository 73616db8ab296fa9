//! OpenAI's Chat Completions.

mod calls;
mod details;
pub(super) mod read;
pub(super) mod stream;
pub(super) mod write;
