//! The wire formats of model providers: tool definitions, requests, replies, streams and results.
//!
//! Nothing here does I/O, so it works with any HTTP client. [`Model`] is the trait for one.

mod choice;
mod conversation;
mod delta;
mod error;
mod error_body;
mod export;
mod format;
mod json;
mod limits;
mod made;
mod message;
mod model;
mod name;
mod parse;
mod quirks;
mod reply;
mod request;
mod result;
mod stop;
mod stream;
mod turn;
mod usage;

pub use choice::ToolChoice;
pub use conversation::Conversation;
pub use delta::{Delta, DeltaListener};
pub use error::{ModelError, ModelErrorKind};
pub use export::*;
pub use limits::ReplyLimits;
pub use message::{Attachment, Message, Pdf, UserMessage};
pub use model::{Model, TextListener};
pub use name::{Provider, UnknownProvider};
pub use quirks::{Quirk, Quirks};
pub use reply::Reply;
pub use request::Request;
pub use result::{ResultError, ToolResult};
pub use stop::StopReason;
pub use stream::StreamParser;
pub use usage::Usage;
pub(crate) use usage::tokens_in;
