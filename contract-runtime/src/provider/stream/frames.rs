//! Cuts bytes into the JSON texts of events.

use std::{mem, num::NonZeroUsize};

use sse_core::{SseDecoder, SseEvent};

use crate::provider::{error::ModelError, limits::over_limit, name::Provider};

pub(super) struct Frames {
    limit: usize,
    framing: Framing,
}

pub(super) struct Frame {
    pub(super) text: String,
    /// Whether the event's name says so. Its text may not.
    pub(super) is_error: bool,
}

enum Framing {
    ServerSent(SseDecoder),
    /// One event on each line. This holds the line so far.
    Lines(Vec<u8>),
}

impl Frames {
    pub(super) fn new(provider: Provider, limit: usize) -> Self {
        let framing = match provider {
            Provider::Bedrock => Framing::Lines(Vec::new()),
            _ => Framing::ServerSent(SseDecoder::with_limit(
                NonZeroUsize::new(limit).unwrap_or(NonZeroUsize::MIN),
            )),
        };
        Self { limit, framing }
    }

    /// Takes bytes up to the end of the next event. `None` means that they ran out first.
    pub(super) fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<Frame>, ModelError> {
        let too_large = || over_limit("an event", self.limit, "bytes");
        match &mut self.framing {
            Framing::ServerSent(decoder) => loop {
                match decoder.next(bytes).transpose().map_err(|_| too_large())? {
                    Some(SseEvent::Message(event)) => {
                        return Ok(Some(Frame { is_error: event.event == "error", text: event.data }));
                    }
                    Some(SseEvent::Retry(_)) => {}
                    None => return Ok(None),
                }
            },
            Framing::Lines(line) => {
                let end = memchr::memchr(b'\n', bytes);
                let (piece, rest) = bytes.split_at(end.map_or(bytes.len(), |end| end + 1));
                *bytes = rest;
                if line.len().saturating_add(piece.len()) > self.limit {
                    return Err(too_large());
                }
                line.extend_from_slice(piece);
                let text = end.map(|_| String::from_utf8(mem::take(line))).transpose();
                Ok(text.map_err(ModelError::malformed)?.map(|text| Frame { text, is_error: false }))
            }
        }
    }
}
