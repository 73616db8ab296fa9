//! What the inbox and the chat share: bodies, JSON, and the check of where a request comes from.

mod body;
mod json;
mod setting;
mod site;

pub use body::Body;
pub(crate) use body::{Unread, read_body};
pub(crate) use json::{is_json, to_json};
pub use setting::SettingError;
pub(crate) use site::Site;
