//! The inbox and the chat, through their `tower` services. Real browsers and clients are in `tests/interop`.

mod chat;
mod inbox;
mod rig;
