//! The settings that every HTTP client of this crate has.

use std::{net::IpAddr, time::Duration};

use reqwest::{Client, ClientBuilder, StatusCode, Url, redirect};

use super::{error::ConfigError, response::root_cause};

const MOST_REDIRECTS: usize = 3;

/// A client for a model at `url`.
pub(super) fn for_model(url: &Url, connect_timeout: Duration) -> Result<Client, ConfigError> {
    let origin = url.origin();
    // reqwest strips only the credentials that it knows from a redirect, and `x-api-key` is not one.
    let redirects = redirect::Policy::custom(move |attempt| {
        let keeps_body =
            matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
        if keeps_body && attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    build(Client::builder().connect_timeout(connect_timeout).redirect(redirects), url)
}

/// Finishes a client that will send to `url`. It never sends a request again by itself.
pub(super) fn build(client: ClientBuilder, url: &Url) -> Result<Client, ConfigError> {
    let mut client = client
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .referer(false)
        .retry(reqwest::retry::never());
    if is_loopback(url) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // Otherwise a machine without root certificates could not even reach a local server.
        client = client.tls_certs_only([]);
    }
    client
        .build()
        .map_err(|error| ConfigError::new(format!("cannot start an HTTP client: {}", root_cause(&error))))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
