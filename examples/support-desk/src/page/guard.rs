//! Keeps other sites from posting to the desk's own pages, framing them, or reaching them under a name of their own.
//! The inbox does the same for itself.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::error::PageError;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; \
     form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub(super) async fn own_site_only(
    State(hosts): State<Arc<[String; 2]>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let sent = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = sent(header::HOST).filter(|host| hosts.iter().any(|own| own == host));
    // Browsers send `Origin` with every post.
    let from_here = sent(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == host);
    let response = if host.is_some() && from_here {
        next.run(request).await
    } else {
        PageError::from_another_site().into_response()
    };
    let protections = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (protections, response).into_response()
}
