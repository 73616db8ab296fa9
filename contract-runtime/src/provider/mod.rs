//! The wire formats of model providers: tool definitions, requests, replies, streams and results.
//!
//! Nothing here does I/O, so it works with any HTTP client. [`Model`] is the trait for one.

mod conversation;
mod draft;
mod error;
mod export;
mod format;
mod json;
mod limits;
mod made;
mod model;
mod name;
mod parse;
mod reply;
mod request;
mod result;
mod stop;
mod stream;
mod usage;

pub use conversation::Conversation;
pub use error::{ModelError, ModelErrorKind};
pub use export::*;
pub use limits::ReplyLimits;
pub use model::{Model, TextListener};
pub use name::{Provider, UnknownProvider};
pub use reply::Reply;
pub use request::{Request, ToolChoice};
pub use result::{ResultError, ToolResult};
pub use stop::StopReason;
pub use stream::StreamParser;
pub use usage::Usage;
