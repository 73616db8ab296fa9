//! Parses the calls on a stream itself, and leaves every other line to rmcp.
//!
//! rmcp tries a message as each kind of request in turn, and copies it on the way. That costs several times as much as
//! the dispatch. So:
//!
//! 1. rmcp reads from a [`Sieve`], which holds each line back until it is whole.
//! 2. If the line is a well-formed `tools/call`, the sieve parses it and tells rmcp that nothing has come.
//! 3. The [`Shortcut`] then gives that call as rmcp's next message.
//!
//! rmcp asks for more only when it has dealt with all earlier lines, so a call and its cancellation keep their order.

use std::{
    future::poll_fn,
    io, mem,
    pin::{Pin, pin},
    sync::mpsc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use rmcp::{
    RoleServer,
    model::{
        CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest,
        JsonRpcVersion2_0, RequestId, ServerJsonRpcMessage,
    },
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, ReadBuf};

pub(super) struct Shortcut<R: AsyncRead + Unpin, W: AsyncWrite> {
    transport: AsyncRwTransport<RoleServer, Sieve<R>, W>,
    calls: mpsc::Receiver<ClientJsonRpcMessage>,
}

impl<R: AsyncRead + Send + Unpin, W: AsyncWrite + Send + Unpin + 'static> Shortcut<R, W> {
    pub(super) fn new(input: R, output: W, most_bytes: usize) -> Self {
        let (sender, calls) = mpsc::channel();
        let sieve = Sieve {
            input: BufReader::new(input),
            most_bytes,
            line: Vec::new(),
            is_in_long_line: false,
            for_rmcp: Bytes::new(),
            calls: sender,
        };
        Self { transport: AsyncRwTransport::new(sieve, output).with_max_line_length(most_bytes), calls }
    }
}

impl<R: AsyncRead + Send + Unpin, W: AsyncWrite + Send + Unpin + 'static> Transport<RoleServer>
    for Shortcut<R, W>
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let (mut other, calls) = (pin!(self.transport.receive()), &mut self.calls);
        poll_fn(move |context| match other.as_mut().poll(context) {
            Poll::Pending if let Ok(call) = calls.try_recv() => Poll::Ready(Some(call)),
            polled => polled,
        })
        .await
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.transport.close()
    }
}

struct Sieve<R> {
    input: BufReader<R>,
    most_bytes: usize,
    line: Vec<u8>,
    /// A line over the limit goes to rmcp as it comes, and no part of it may pass for a call.
    is_in_long_line: bool,
    for_rmcp: Bytes,
    calls: mpsc::Sender<ClientJsonRpcMessage>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Sieve<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { input, most_bytes, line, is_in_long_line, for_rmcp, calls } = self.get_mut();
        while for_rmcp.is_empty() {
            let available = ready!(Pin::new(&mut *input).poll_fill_buf(context))?;
            if available.is_empty() {
                *for_rmcp = mem::take(line).into();
                break;
            }
            let line_break = memchr::memchr(b'\n', available);
            let taken = line_break.map_or(available.len(), |position| position + 1);
            line.extend_from_slice(&available[..taken]);
            input.consume(taken);

            if *is_in_long_line || line.len() > *most_bytes {
                *is_in_long_line = line_break.is_none();
                *for_rmcp = mem::take(line).into();
            } else if line_break.is_some() {
                let line = mem::take(line);
                if let Some(call) = parse_call(&line) {
                    let _ = calls.send(call);
                    // No wake-up is needed, since `Shortcut::receive` is about to look.
                    return Poll::Pending;
                }
                *for_rmcp = line.into();
            }
        }
        buffer.put_slice(&for_rmcp.split_to(for_rmcp.len().min(buffer.remaining())));
        Poll::Ready(Ok(()))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    #[serde(rename = "method")]
    _method: CallToolRequestMethod,
    id: RequestId,
    #[serde(borrow)]
    params: &'a RawValue,
}

/// `None` for anything unusual, so that rmcp alone decides what is wrong with it.
fn parse_call(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let Envelope { id, params, .. } = serde_json::from_slice(line).ok()?;
    // serde would also take an array for a struct.
    if !line.starts_with(b"{") || !params.get().starts_with('{') {
        return None;
    }
    let mut call = CallToolRequest::new(serde_json::from_str::<CallToolRequestParams>(params.get()).ok()?);
    // rmcp looks for `_meta` among a request's extensions.
    if let Some(meta) = call.params.meta.take() {
        call.extensions.insert(meta);
    }
    Some(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(call), id))
}
