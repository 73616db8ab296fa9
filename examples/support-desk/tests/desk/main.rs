//! The tour, the exports, the answers and the inbox, through the real program.

mod answer;
mod chat;
mod classify;
#[path = "../common/mod.rs"]
mod common;
mod inbox;
mod model_server;
mod rules;
mod serve;
#[cfg(unix)]
mod signals;
mod storage;
#[cfg(unix)]
mod terminal;
mod tools;
