//! One folder for each wire format: `read` for replies, `stream` for their events and `write` for requests.
//!
//! A stream is assembled into the body that the same reply has when it is not streamed, so one reader
//! decides what both mean.

mod anthropic;
mod bedrock;
mod blocks;
mod chat;
pub(super) mod draft;
mod gemini;
mod interactions;
pub(super) mod mend;
pub(super) mod reader;
mod responses;
mod restated;
pub(super) mod writer;

use self::{
    reader::{Assembler, Reader},
    writer::Writer,
};
use super::name::Provider;

impl Provider {
    pub(super) fn reader(self) -> &'static dyn Reader {
        match self {
            Self::OpenAiChat => &chat::read::Chat,
            Self::OpenAiResponses => &responses::read::Responses,
            Self::Anthropic => &anthropic::read::Anthropic,
            Self::Gemini => &gemini::read::Gemini,
            Self::GeminiInteractions => &interactions::read::Interactions,
            Self::Bedrock => &bedrock::read::Bedrock,
        }
    }

    pub(super) fn assembler(self) -> Box<dyn Assembler> {
        match self {
            Self::OpenAiChat => Box::<chat::stream::Stream>::default(),
            Self::OpenAiResponses => Box::<responses::stream::Stream>::default(),
            Self::Anthropic => Box::<anthropic::stream::Stream>::default(),
            Self::Gemini => Box::<gemini::stream::Stream>::default(),
            Self::GeminiInteractions => Box::<interactions::stream::Stream>::default(),
            Self::Bedrock => Box::<bedrock::stream::Stream>::default(),
        }
    }

    pub(super) fn writer(self) -> &'static dyn Writer {
        match self {
            Self::OpenAiChat => &chat::write::Chat,
            Self::OpenAiResponses => &responses::write::Responses,
            Self::Anthropic => &anthropic::write::Anthropic,
            Self::Gemini => &gemini::write::Gemini,
            Self::GeminiInteractions => &interactions::write::Interactions,
            Self::Bedrock => &bedrock::write::Bedrock,
        }
    }
}
