//! A support agent for a small shop. Start reading at [`tools`], and go on to [`rules`].

pub mod accounts;
pub mod commands;
pub mod desk;
pub mod model;
pub mod page;
pub mod rules;
pub mod shop;
pub mod tasks;
pub mod tools;

pub use approvals_cli::{display, secrets, stop, terminal};
