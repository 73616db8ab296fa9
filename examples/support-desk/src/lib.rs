//! A support agent for a small shop. Start reading at [`tools`].

pub mod commands;
pub mod desk;
mod key;
pub mod shop;
pub mod terminal;
pub mod tools;
