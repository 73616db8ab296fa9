//! Gemini's `generateContent`.

pub(super) mod read;
pub(super) mod stream;
pub(super) mod write;
