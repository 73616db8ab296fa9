//! Pages on which people decide on proposals, and the same as JSON. Needs the feature `inbox`.
//!
//! Start at [`Inbox`].

// From the bottom up: `settings` and a `visit`; what is read (`search`, `dossier`) and what is done (`decision`); the
// `page`s and `json` that show it; and `routes`, which joins them.
mod clock;
mod decision;
mod dossier;
mod draft;
mod filter;
mod json;
mod page;
mod problem;
mod reply;
mod routes;
mod search;
mod service;
mod settings;
mod tools;
mod visit;
mod words;

pub use service::Inbox;

pub use crate::web::{Body, SettingError};
