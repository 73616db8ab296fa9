//! An agent's runs as the UI message stream of Vercel's AI SDK, versions 6 and 7. Needs the feature `ai-sdk`.
//!
//! Start at [`Chat`].

mod chunks;
mod decisions;
mod ending;
mod request;
mod service;
mod store;
mod stored;
mod turn;

pub use service::Chat;
pub use store::{ChatStore, StoreError, StoredChat};

pub use crate::web::{Body, SettingError};
