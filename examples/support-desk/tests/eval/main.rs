//! Evaluation: the library on a small application of its own, and `support-desk eval`.

mod bank;
mod command;
#[path = "../common/mod.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod common;
mod dangers;
mod files;
mod gate;
mod hooks;
#[path = "../desk/model_server.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod model_server;
mod tasks;
