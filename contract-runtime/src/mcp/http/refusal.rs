use std::{error::Error, fmt};

use http::{HeaderValue, Response, StatusCode, header::WWW_AUTHENTICATE};

use super::body::{self, Body};

/// Why an HTTP request has no caller. The request goes no further.
#[derive(Debug, Clone)]
#[must_use]
pub struct Refusal {
    status: StatusCode,
    challenge: Option<HeaderValue>,
}

impl Refusal {
    /// 401, with `WWW-Authenticate: Bearer`: the credential is missing or wrong.
    pub fn unauthorized() -> Self {
        Self { status: StatusCode::UNAUTHORIZED, challenge: Some(HeaderValue::from_static("Bearer")) }
    }

    /// 403: the credential is good, but not for this server.
    pub fn forbidden() -> Self {
        Self { status: StatusCode::FORBIDDEN, challenge: None }
    }

    /// 503: the credential could not be checked.
    pub fn unavailable() -> Self {
        Self { status: StatusCode::SERVICE_UNAVAILABLE, challenge: None }
    }

    /// Sets `WWW-Authenticate`, for example to `Bearer resource_metadata="…"`, which starts a client's OAuth flow.
    pub fn with_challenge(self, challenge: HeaderValue) -> Self {
        Self { challenge: Some(challenge), ..self }
    }

    pub(super) fn into_response(self) -> Response<Body> {
        let mut response = body::bare(self.status);
        response.headers_mut().extend(self.challenge.map(|challenge| (WWW_AUTHENTICATE, challenge)));
        response
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the request was refused with {}", self.status)
    }
}

impl Error for Refusal {}
