//! What someone sees when signing in or out fails.

use askama::Template;
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};

#[derive(Template)]
#[template(path = "error.html")]
pub(super) struct PageError {
    status: StatusCode,
    message: &'static str,
}

impl PageError {
    pub(super) fn from_another_site() -> Self {
        let message = "This request did not come from a current page of this site, so nothing was changed.";
        Self { status: StatusCode::FORBIDDEN, message }
    }
}

impl From<anyhow::Error> for PageError {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!(cause = format!("{error:#}"), "a page failed");
        Self { status: StatusCode::SERVICE_UNAVAILABLE, message: "The service could not answer." }
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        (self.status, Html(self.render().unwrap_or_default())).into_response()
    }
}

pub(super) fn render(template: &impl Template) -> Result<Html<String>, PageError> {
    Ok(Html(template.render().map_err(anyhow::Error::from)?))
}
