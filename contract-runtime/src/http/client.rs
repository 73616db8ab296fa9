//! The settings that every HTTP client of this crate has.

use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url};

use super::{attempt::root_cause, error::ConfigError};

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
