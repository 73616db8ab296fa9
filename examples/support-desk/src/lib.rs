//! A support agent for a small shop. Start reading at [`tools`].

pub mod accounts;
pub mod commands;
pub mod desk;
mod display;
mod key;
pub mod model;
pub mod page;
mod secrets;
pub mod shop;
mod stop;
pub mod tasks;
pub mod terminal;
pub mod tools;
