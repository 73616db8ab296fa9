//! A shop with rules, for the tests of the inbox and the chat.

pub mod folder;
pub mod puppet;
pub mod shop;
