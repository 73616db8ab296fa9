//! Writes a result's JSON to a stream as the text that the toolbox has checked.
//!
//! rmcp takes structured content only as a `Value`, and building that tree costs more than the whole dispatch. So:
//!
//! 1. [`Mark::wrap`] hands rmcp an object whose one key is a mark, and whose value is the JSON as a string.
//! 2. rmcp writes its message, with that object, to a [`Verbatim`].
//! 3. The `Verbatim` writes the JSON in place of the object.
//!
//! The mark is random and is never sent, so no text from a tool or a client can pass for it.

use std::{
    collections::BTreeMap,
    io, mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use memchr::memmem::Finder;
use serde_json::{Deserializer, Map, Value};
use tokio::io::AsyncWrite;

#[derive(Clone)]
pub(super) struct Mark(String);

impl Mark {
    pub(super) fn random() -> io::Result<Self> {
        let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
        Ok(Self(format!("{:016x}{:016x}", random()?, random()?)))
    }

    /// `json` must be valid.
    pub(super) fn wrap(&self, json: &str) -> Value {
        // A line break would end the message. In valid JSON it can only stand between tokens.
        let line = match memchr::memchr2(b'\n', b'\r', json.as_bytes()) {
            Some(_) => json.replace(['\n', '\r'], " "),
            None => json.to_owned(),
        };
        Map::from_iter([(self.0.clone(), line.into())]).into()
    }
}

/// Holds what is written until it is flushed, which rmcp does after each whole message.
pub(super) struct Verbatim<W> {
    output: W,
    /// Finds a marked object up to its value.
    opening: Finder<'static>,
    written: Vec<u8>,
    /// What goes out next, of which so many bytes have gone.
    outgoing: (Vec<u8>, usize),
}

impl<W> Verbatim<W> {
    pub(super) fn new(output: W, mark: &Mark) -> Self {
        let opening = Finder::new(&format!("{{\"{}\":", mark.0)).into_owned();
        Self { output, opening, written: Vec::new(), outgoing: (Vec::new(), 0) }
    }
}

/// Replaces each marked object with the JSON in it.
fn unwrap_marked(mut messages: Vec<u8>, opening: &Finder<'_>) -> io::Result<Vec<u8>> {
    let mut done = 0;
    while let Some(offset) = opening.find(&messages[done..]) {
        let start = done + offset;
        let mut objects =
            Deserializer::from_slice(&messages[start..]).into_iter::<BTreeMap<String, String>>();
        let mut object = objects.next().ok_or(io::ErrorKind::InvalidData)??;
        let (_mark, json) = object.pop_first().ok_or(io::ErrorKind::InvalidData)?;
        let end = start + objects.byte_offset();
        // The JSON is shorter than the object that held it.
        done = start + json.len();
        messages[start..done].copy_from_slice(json.as_bytes());
        messages.drain(done..end);
    }
    Ok(messages)
}

impl<W: AsyncWrite + Unpin> AsyncWrite for Verbatim<W> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        // Otherwise replies would pile up here once the output has failed.
        let (outgoing, sent) = &self.outgoing;
        if *sent < outgoing.len() {
            ready!(self.as_mut().poll_flush(context))?;
        }
        self.written.extend_from_slice(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { output, opening, written, outgoing: (outgoing, sent) } = self.get_mut();
        loop {
            while *sent < outgoing.len() {
                match ready!(Pin::new(&mut *output).poll_write(context, &outgoing[*sent..]))? {
                    0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                    count => *sent += count,
                }
            }
            (*outgoing, *sent) = (unwrap_marked(mem::take(written), opening)?, 0);
            if outgoing.is_empty() {
                return Pin::new(output).poll_flush(context);
            }
        }
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(context))?;
        Pin::new(&mut self.output).poll_shutdown(context)
    }
}
