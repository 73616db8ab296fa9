use std::{
    convert::Infallible,
    future::poll_fn,
    pin::{Pin, pin},
    task::{Context, Poll},
    time::Duration,
};

use bytes::{Buf, BufMut, Bytes};
use http::{HeaderValue, Response, StatusCode, header};
use http_body::{Frame, SizeHint};
use tokio::time;

const LONGEST_UPLOAD: Duration = Duration::from_mins(1);

/// The body of a response of an inbox or a chat.
#[derive(Debug)]
pub struct Body(Source);

#[derive(Debug)]
enum Source {
    Whole(Option<Bytes>),
    #[cfg(feature = "ai-sdk")]
    Stream(tokio::sync::mpsc::UnboundedReceiver<Bytes>),
}

impl Body {
    #[cfg(feature = "ai-sdk")]
    pub(crate) fn streaming(pieces: tokio::sync::mpsc::UnboundedReceiver<Bytes>) -> Self {
        Self(Source::Stream(pieces))
    }

    pub(crate) fn response(status: StatusCode, media_type: &'static str, text: String) -> Response<Self> {
        let mut response = Response::new(Self(Source::Whole(Some(text.into()))));
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        response
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        #[cfg_attr(not(feature = "ai-sdk"), expect(unused_variables))] cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let piece = match &mut self.0 {
            Source::Whole(bytes) => bytes.take(),
            #[cfg(feature = "ai-sdk")]
            Source::Stream(pieces) => std::task::ready!(pieces.poll_recv(cx)),
        };
        Poll::Ready(piece.map(|bytes| Ok(Frame::data(bytes))))
    }

    fn size_hint(&self) -> SizeHint {
        match &self.0 {
            Source::Whole(bytes) => {
                SizeHint::with_exact(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64))
            }
            #[cfg(feature = "ai-sdk")]
            Source::Stream(_) => SizeHint::new(),
        }
    }
}

/// Why a request's body was not read.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Unread {
    TooLarge,
    Broken,
}

/// A body that declares more than `limit` bytes is refused before any is read.
pub(crate) async fn read_body(body: impl http_body::Body, limit: usize) -> Result<Vec<u8>, Unread> {
    if body.size_hint().lower() > limit as u64 {
        return Err(Unread::TooLarge);
    }
    let read = async {
        let (mut body, mut bytes) = (pin!(body), Vec::new());
        while let Some(frame) = poll_fn(|cx| body.as_mut().poll_frame(cx)).await {
            let Ok(data) = frame.map_err(|_| Unread::Broken)?.into_data() else { continue };
            if data.remaining() > limit - bytes.len() {
                return Err(Unread::TooLarge);
            }
            bytes.put(data);
        }
        Ok(bytes)
    };
    time::timeout(LONGEST_UPLOAD, read).await.unwrap_or(Err(Unread::Broken))
}
