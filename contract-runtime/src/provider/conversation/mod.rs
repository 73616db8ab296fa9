//! A conversation: what it holds (`history`), and how it is shortened, sent and stored.

mod entry;
mod history;
mod late;
mod render;
mod reshape;
mod stored;

pub use history::Conversation;
