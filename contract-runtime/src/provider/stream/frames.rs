//! Cuts bytes into the JSON texts of events.
//!
//! Of server-sent events a reply needs only the fields `data` and `event`. The crates that decode them in full would
//! add about a tenth to a baseline of serde and schemars in each user's first build.

use std::mem;

use crate::provider::{error::ModelError, limits::over_limit, name::Provider};

const BOM: &[u8] = "\u{feff}".as_bytes();

/// How far a line is kept beyond the limit: its opening, and one byte to show that the limit is passed.
const LINE_MARGIN: usize = BOM.len() + "data: ".len() + 1;

pub(super) struct Frames {
    limit: usize,
    /// The line so far.
    line: Vec<u8>,
    /// `None` where each line is one event.
    server_sent: Option<ServerSent>,
}

pub(super) struct Frame {
    pub(super) text: String,
    /// Whether the event's name says so. Its text may not.
    pub(super) is_error: bool,
}

#[derive(Default)]
struct ServerSent {
    /// The event's `data` lines so far, each with a line feed after it.
    data: Vec<u8>,
    is_error: bool,
    is_past_first_line: bool,
    /// A line ended with a carriage return, so a line feed that comes next ends no other.
    is_after_return: bool,
}

impl Frames {
    pub(super) fn new(provider: Provider, limit: usize) -> Self {
        Self {
            limit,
            line: Vec::new(),
            server_sent: (provider != Provider::Bedrock).then(ServerSent::default),
        }
    }

    /// Takes bytes up to the end of the next event. `None` means that they ran out first.
    pub(super) fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<Frame>, ModelError> {
        match &mut self.server_sent {
            Some(events) => events.next(&mut self.line, bytes, self.limit),
            None => next_line(&mut self.line, bytes, self.limit),
        }
    }
}

fn next_line(line: &mut Vec<u8>, bytes: &mut &[u8], limit: usize) -> Result<Option<Frame>, ModelError> {
    let end = memchr::memchr(b'\n', bytes);
    let (piece, rest) = bytes.split_at(end.map_or(bytes.len(), |end| end + 1));
    *bytes = rest;
    if line.len().saturating_add(piece.len()) > limit {
        return Err(over_limit("an event", limit, "bytes"));
    }
    line.extend_from_slice(piece);
    if end.is_none() {
        return Ok(None);
    }
    let text = String::from_utf8(mem::take(line)).map_err(ModelError::malformed)?;
    Ok(Some(Frame { text, is_error: false }))
}

impl ServerSent {
    fn next(
        &mut self,
        line: &mut Vec<u8>,
        bytes: &mut &[u8],
        limit: usize,
    ) -> Result<Option<Frame>, ModelError> {
        while let Some((&first, rest)) = bytes.split_first() {
            if mem::take(&mut self.is_after_return) && first == b'\n' {
                *bytes = rest;
                continue;
            }
            let (piece, rest) = bytes.split_at(memchr::memchr2(b'\r', b'\n', bytes).unwrap_or(bytes.len()));
            *bytes = rest;
            // A comment or an unknown field may be of any length, and is cut off.
            let room = limit.saturating_add(LINE_MARGIN).saturating_sub(line.len());
            line.extend_from_slice(&piece[..piece.len().min(room)]);

            let text =
                if self.is_past_first_line { &line[..] } else { line.strip_prefix(BOM).unwrap_or(line) };
            let data = field(text, b"data");
            if data.is_some_and(|data| self.data.len() + data.len() > limit) {
                return Err(over_limit("an event", limit, "bytes"));
            }
            let Some((&ending, rest)) = bytes.split_first() else { break };
            *bytes = rest;
            (self.is_past_first_line, self.is_after_return) = (true, ending == b'\r');

            if let Some(data) = data {
                self.data.reserve(data.len() + 1);
                self.data.extend_from_slice(data);
                self.data.push(b'\n');
            } else if let Some(name) = field(text, b"event") {
                self.is_error = name == b"error";
            }
            let ends_event = text.is_empty();
            line.clear();
            if ends_event && let Some(frame) = self.take_event() {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// `None` for an event without data, such as a comment that keeps the connection open.
    fn take_event(&mut self) -> Option<Frame> {
        let (mut data, is_error) = (mem::take(&mut self.data), mem::take(&mut self.is_error));
        data.pop()?;
        // The standard asks for lossy decoding, which is slow for text that needs none.
        let text =
            String::from_utf8(data).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
        Some(Frame { text, is_error })
    }
}

/// The value of `line`, if it is the field `name`.
fn field<'a>(line: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    match line.strip_prefix(name)? {
        [b':', b' ', value @ ..] | [b':', value @ ..] | value @ [] => Some(value),
        _ => None,
    }
}
