mod diagnosis;
mod frames;

use std::fmt;

use serde::de::IgnoredAny;

use self::frames::{Frame, Frames};
use super::{
    delta::Delta,
    error::{ModelError, ModelErrorKind},
    format::{
        draft::Draft,
        reader::{Assembler, OnDelta, stream_error},
    },
    json::{self, Object},
    limits::{ReplyLimits, over_limit},
    name::Provider,
    quirks::{Quirk, Quirks},
    reply::Reply,
    stop::StopReason,
};

/// How much is kept of input that holds no event, to say what it is instead.
const OPENING_BYTES: usize = 64 << 10;

/// Reads a streamed reply as it arrives. Text comes out at once; calls only from [`finish`](Self::finish).
///
/// ```
/// use contract_runtime::{Provider, provider::{StopReason, StreamParser}};
///
/// let mut parser = StreamParser::new(Provider::OpenAiChat);
/// for chunk in [r#"data: {"choices": [{"delta": {"con"#, "tent\": \"Hi\"}}]}\n\n"] {
///     parser.push(chunk.as_bytes(), |text| print!("{text}"))?;
/// }
/// let reply = parser.finish(|text| print!("{text}"))?;
/// assert_eq!((reply.text(), reply.stop_reason()), ("Hi", StopReason::EndedEarly));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct StreamParser {
    provider: Provider,
    quirks: Quirks,
    limits: ReplyLimits,
    frames: Frames,
    assembler: Box<dyn Assembler>,
    bytes: usize,
    events: usize,
    heard_text: bool,
    /// The start of the input, until an event shows that it is in this format.
    opening: Option<Vec<u8>>,
    /// Whether `[DONE]` has come.
    closed: bool,
    failure: Option<ModelError>,
}

impl StreamParser {
    /// A parser with the default [`ReplyLimits`].
    #[must_use]
    pub fn new(provider: Provider) -> Self {
        Self::with_limits(provider, ReplyLimits::default())
    }

    /// A parser with these limits.
    #[must_use]
    pub fn with_limits(provider: Provider, limits: ReplyLimits) -> Self {
        Self {
            provider,
            quirks: Quirks::default(),
            limits,
            frames: Frames::new(provider, limits.bytes()),
            assembler: provider.assembler(),
            bytes: 0,
            events: 0,
            heard_text: false,
            opening: Some(Vec::new()),
            closed: false,
            failure: None,
        }
    }

    /// Allows for the quirks of the server that sends the stream.
    #[must_use]
    pub fn with_quirks(self, quirks: Quirks) -> Self {
        Self { quirks, ..self }
    }

    /// Takes the next bytes of what [`Provider::parse_stream`] reads, split anywhere.
    ///
    /// # Errors
    ///
    /// If the stream reports an error, is not in this format, or is over a limit. The error is final: every
    /// later call gives it again.
    pub fn push(&mut self, bytes: &[u8], on_text: impl FnMut(&str)) -> Result<(), ModelError> {
        self.push_deltas(bytes, Delta::text_only(on_text))
    }

    /// Like [`push`](Self::push), for a listener that also hears reasoning and calls.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn push_deltas(
        &mut self,
        mut bytes: &[u8],
        mut on_delta: impl FnMut(Delta<'_>),
    ) -> Result<(), ModelError> {
        self.admit(bytes.len(), |parser| {
            if let Some(opening) = &mut parser.opening {
                opening.extend(bytes.iter().take(OPENING_BYTES - opening.len()));
            }
            while let Some(frame) = parser.frames.next(&mut bytes)? {
                parser.frame(&frame, &mut on_delta)?;
            }
            Ok(())
        })
    }

    /// Takes the JSON text of one event that is decoded already: a server-sent event's data, or a Bedrock
    /// event under its name, such as `{"messageStop": {"stopReason": "end_turn"}}`.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn push_event(&mut self, event: &str, on_text: impl FnMut(&str)) -> Result<(), ModelError> {
        self.push_event_deltas(event, Delta::text_only(on_text))
    }

    /// Like [`push_event`](Self::push_event), for a listener that also hears reasoning and calls.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn push_event_deltas(
        &mut self,
        event: &str,
        mut on_delta: impl FnMut(Delta<'_>),
    ) -> Result<(), ModelError> {
        self.admit(event.len(), |parser| {
            parser.limits.check_bytes(event.len())?;
            parser.event(event, &mut on_delta)
        })
    }

    /// Whether the stream has sent its last event, so that there is no need to wait for more.
    #[must_use]
    pub fn is_closed(&self) -> bool {
        self.closed || self.assembler.is_closed()
    }

    /// Ends the stream. `on_text` hears what it has not yet: a last event that lacks only its line ending,
    /// or the text of a server that sends no deltas.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push). A stream that just ends is a reply that
    /// [`EndedEarly`](StopReason::EndedEarly).
    pub fn finish(self, on_text: impl FnMut(&str)) -> Result<Reply, ModelError> {
        self.finish_deltas(Delta::text_only(on_text))
    }

    /// Like [`finish`](Self::finish), for a listener that also hears reasoning and calls.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn finish_deltas(mut self, mut on_delta: impl FnMut(Delta<'_>)) -> Result<Reply, ModelError> {
        self.failure.take().map_or(Ok(()), Err)?;
        if let Ok(Some(last)) = self.frames.next(&mut &b"\n\n"[..])
            && (last.text == "[DONE]"
                || serde_json::from_str::<IgnoredAny>(last.text.trim_start_matches('\u{feff}')).is_ok())
        {
            self.frame(&last, &mut on_delta)?;
        }
        if let Some(opening) = &self.opening {
            diagnosis::of_opening(self.provider, opening).map_or(Ok(()), Err)?;
        }
        let mut draft = Draft::new(self.limits, self.closed && self.quirks.has(Quirk::NoStopReason));
        draft.unsupported = self.assembler.unsupported().map(Into::into);
        self.provider.reader().read(&self.assembler.finish(), &mut draft)?;
        let reply = Reply::from_draft(draft, self.provider, StopReason::EndedEarly);
        if !self.heard_text && !reply.text().is_empty() {
            on_delta(Delta::Text(reply.text()));
        }
        Ok(reply)
    }

    fn admit(
        &mut self,
        bytes: usize,
        read: impl FnOnce(&mut Self) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        if self.failure.is_none() {
            self.bytes = self.bytes.saturating_add(bytes);
            let limit = self.limits.stream_bytes();
            self.failure = if self.bytes > limit {
                Some(over_limit("the stream", limit, "bytes"))
            } else {
                read(self).err()
            };
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn frame(&mut self, frame: &Frame, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        if frame.is_error && !self.is_closed() {
            return Err(stream_error(self.provider, &frame.text));
        }
        self.event(&frame.text, on_delta)
    }

    fn event(&mut self, event: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let event = event.trim_start_matches('\u{feff}').trim_ascii();
        self.closed |= event == "[DONE]";
        if event.is_empty() || self.is_closed() {
            return Ok(());
        }
        self.events += 1;
        if self.opening.is_some() {
            self.check_format(event)?;
        }
        let mut on_delta = |delta: Delta<'_>| {
            if !matches!(delta, Delta::Text("") | Delta::Reasoning("") | Delta::Arguments { text: "", .. }) {
                self.heard_text |= matches!(delta, Delta::Text(_));
                on_delta(delta);
            }
        };
        self.assembler.event(event, &mut on_delta).map_err(|error| match error.kind() {
            ModelErrorKind::Malformed => error.map_text(|cause| format!("event {}: {cause}", self.events)),
            _ => error,
        })?;
        self.limits.check_calls(self.assembler.calls())
    }

    /// Ends the opening at the first event that is in this format.
    fn check_format(&mut self, event: &str) -> Result<(), ModelError> {
        match json::parse::<Object>(event) {
            Ok(object) if self.provider.reader().is_event(&object) => self.opening = None,
            Ok(_) => diagnosis::of_event(self.provider, event).map_or(Ok(()), Err)?,
            Err(_) => {
                return Err(diagnosis::of_text(self.provider, self.opening.as_deref().unwrap_or_default()));
            }
        }
        Ok(())
    }
}

impl Provider {
    /// Reads a whole stream of server-sent events, within the default [`ReplyLimits`].
    ///
    /// For Bedrock it takes decoded events, one JSON object on each line, such as
    /// `{"messageStop": {"stopReason": "end_turn"}}`. [`StreamParser`] reads a stream as it arrives.
    ///
    /// # Errors
    ///
    /// If the stream reports an error, is not in this format, or is over a limit. One that just ends is a reply
    /// that [`EndedEarly`](StopReason::EndedEarly).
    pub fn parse_stream(self, events: &str) -> Result<Reply, ModelError> {
        let mut parser = StreamParser::new(self);
        parser.push(events.as_bytes(), |_| {})?;
        parser.finish(|_| {})
    }
}

impl fmt::Debug for StreamParser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamParser")
            .field("provider", &self.provider)
            .field("bytes", &self.bytes)
            .field("events", &self.events)
            .finish_non_exhaustive()
    }
}
