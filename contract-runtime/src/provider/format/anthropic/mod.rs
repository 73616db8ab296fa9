//! Anthropic's Messages.

pub(super) mod read;
pub(super) mod stream;
pub(super) mod write;
