//! OpenAI's Responses.

pub(super) mod read;
pub(super) mod stream;
mod streamed;
pub(super) mod write;
