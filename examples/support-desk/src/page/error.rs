//! What the approver sees when a request fails.

use askama::Template;
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use contract_runtime::ApprovalError;

#[derive(Template)]
#[template(path = "error.html")]
pub(super) struct PageError {
    pub(super) status: StatusCode,
    pub(super) message: String,
}

impl PageError {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub(super) fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is nothing at this address")
    }

    pub(super) fn from_another_site() -> Self {
        Self::new(
            StatusCode::FORBIDDEN,
            "this request did not come from the approval page, so nothing was changed",
        )
    }
}

impl From<ApprovalError> for PageError {
    fn from(error: ApprovalError) -> Self {
        let status = match error {
            ApprovalError::NotFound => return Self::not_found(),
            ApprovalError::Ledger(_) | ApprovalError::PolicyFailed => {
                return anyhow::Error::from(error).into();
            }
            ApprovalError::Refused(_) => StatusCode::FORBIDDEN,
            ApprovalError::NoteTooLong => StatusCode::UNPROCESSABLE_ENTITY,
            _ => StatusCode::CONFLICT,
        };
        Self::new(status, error.to_string())
    }
}

impl From<anyhow::Error> for PageError {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!(cause = format!("{error:#}"), "the approval page failed");
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the service could not answer; reload to see how things stand",
        )
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        (self.status, Html(self.render().unwrap_or_default())).into_response()
    }
}
