//! Keeps other sites from posting to a service, or reaching it under a name of their own.

use http::{
    header::{HOST, ORIGIN},
    request::Parts,
    uri::Authority,
};

use super::setting::SettingError;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// The origins under which browsers reach a service, besides the loopback ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Site {
    origins: Vec<String>,
}

impl Site {
    /// Keeps the origin as a browser would send it.
    pub(crate) fn allow(&mut self, given: &str) -> Result<(), SettingError> {
        let origin = given.trim_end_matches('/').to_ascii_lowercase();
        let default_port = match origin.split_once("://") {
            Some(("https", host)) if is_host(host) => ":443",
            Some(("http", host)) if is_host(host) => ":80",
            _ => {
                return Err(SettingError(format!(
                    "{given:?} is not an origin; give http or https and one host in ASCII, with a port if it needs \
                     one but no path, such as \"https://shop.example\""
                )));
            }
        };
        self.origins.push(origin.strip_suffix(default_port).unwrap_or(&origin).to_owned());
        Ok(())
    }

    /// Says what is wrong with the request's `Host` or `Origin`, if anything is.
    pub(crate) fn check(&self, request: &Parts) -> Result<(), &'static str> {
        let sent = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        // HTTP/2 has the host in its URI.
        let host = sent(HOST).or(request.uri.authority().map(Authority::as_str)).unwrap_or_default();
        let name = name_of(host);
        let is_loopback = LOOPBACK.contains(&name.as_str());
        // A proxy may leave the port out, and no port makes a name someone else's.
        let is_ours = |origin: &String| origin.split_once("://").is_some_and(|(_, own)| name_of(own) == name);
        if name.is_empty() || !is_loopback && !self.origins.iter().any(is_ours) {
            return Err("This service is not set up for the address that was used to reach it.");
        }

        // Browsers send `Origin` with every post.
        let Some(origin) = sent(ORIGIN) else { return Ok(()) };
        let is_same_loopback = is_loopback && origin.split_once("://").is_some_and(|(_, from)| from == host);
        if is_same_loopback || self.origins.iter().any(|own| own == origin) {
            Ok(())
        } else {
            Err("This request came from another site, so nothing was changed.")
        }
    }
}

/// Whether it is a name or an address, with or without a port, and nothing else.
fn is_host(text: &str) -> bool {
    let Ok(authority) = text.parse::<Authority>() else { return false };
    let name = authority.host();
    let port = authority.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    !name.is_empty() && !name.contains('*') && text == format!("{name}{port}")
}

fn name_of(host: &str) -> String {
    host.parse::<Authority>().map(|host| host.host().to_ascii_lowercase()).unwrap_or_default()
}
