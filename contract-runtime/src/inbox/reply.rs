//! Responses, each with the headers that keep scripts out and other sites from framing it.

use askama::Template;
use http::{HeaderValue, Response, StatusCode, header};
use serde::Serialize;

use crate::web::{Body, to_json};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; \
                      frame-ancestors 'none'; base-uri 'none'";

pub(super) type Reply = Response<Body>;

pub(super) fn html(status: StatusCode, page: &impl Template) -> Reply {
    // Writing to a string fails only if a `Display` does, and none of ours can.
    protected(status, "text/html; charset=utf-8", page.render().unwrap_or_default())
}

pub(super) fn json(status: StatusCode, value: &impl Serialize) -> Reply {
    protected(status, "application/json", to_json(value))
}

pub(super) fn style(css: &str) -> Reply {
    let reply = protected(StatusCode::OK, "text/css; charset=utf-8", css.to_owned());
    with_header(reply, header::CACHE_CONTROL, Some(HeaderValue::from_static("max-age=300")))
}

pub(super) fn redirect(address: &str) -> Reply {
    with_header(
        protected(StatusCode::SEE_OTHER, "text/plain", String::new()),
        header::LOCATION,
        address.try_into().ok(),
    )
}

pub(super) fn with_header(mut reply: Reply, name: header::HeaderName, value: Option<HeaderValue>) -> Reply {
    if let Some(value) = value {
        reply.headers_mut().insert(name, value);
    }
    reply
}

fn protected(status: StatusCode, media_type: &'static str, text: String) -> Reply {
    let mut reply = Body::response(status, media_type, text);
    let headers = reply.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    reply
}
