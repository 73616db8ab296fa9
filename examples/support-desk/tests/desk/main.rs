//! The tour, the exports, the answers and the inbox, through the real program.

mod answer;
#[path = "../common/mod.rs"]
mod common;
mod inbox;
mod storage;
mod tools;
