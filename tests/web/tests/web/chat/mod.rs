//! The chat's stream, chunk by chunk. The real client judges it in `tests/interop/ai-sdk`.

mod answers;
mod desk;
mod keeping;
mod stream;
