//! Reading the parts of a response that both clients need.

use std::{
    error::Error,
    time::{Duration, SystemTime},
};

use reqwest::{
    Response,
    header::{DATE, HeaderName, RETRY_AFTER},
};

pub(super) fn header<'a>(response: &'a Response, name: &HeaderName) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The wait that `retry-after` asks for, if it is a date. It is read against the server's own clock.
pub(super) fn wait_until_date(response: &Response) -> Option<Duration> {
    let date = |name: HeaderName| httpdate::parse_http_date(header(response, &name)?).ok();
    let now = date(DATE).unwrap_or_else(SystemTime::now);
    Some(date(RETRY_AFTER)?.duration_since(now).unwrap_or_default())
}

/// The innermost error. reqwest's own message says only that sending failed.
pub(super) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a dyn Error {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error)
}
