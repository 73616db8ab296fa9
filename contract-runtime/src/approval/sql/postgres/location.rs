//! From a URL to a server, without ever repeating a part of the URL.

use std::{collections::HashMap, env, net::IpAddr, time::Duration};

use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

use super::tls::{Authority, Pem};

/// What sqlx is given. It would log the value of a parameter that it does not know, which may be a password's tail.
const FOR_SQLX: &[&str] = &[
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "user",
];

/// What this file reads.
const OWN: &[&str] = &["connect_timeout", "ssl", "sslcrl", "sslmode", "sslrootcert"];

/// Tuning for other clients, and marks that hosts put in their URLs. Nothing is lost without them.
const IGNORED: &[&str] = &[
    "client_encoding",
    "connection_limit",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "pgbouncer",
    "pool_timeout",
    "schema",
    "sslnegotiation",
    "sslsni",
    "supa",
    "target_session_attrs",
    "tcp_user_timeout",
];

/// Safeguards of libpq that this client lacks: the parameter, the values that do not ask for it, and what it does.
const LACKING: &[(&str, &[&str], &str)] = &[
    ("channel_binding", &["disable", "prefer"], "proves that the server knows the password"),
    ("gssencmode", &["disable", "prefer"], "encrypts with GSSAPI"),
    ("require_auth", &[], "limits how the server may ask for the password"),
    ("ssl_min_protocol_version", &["TLSv1", "TLSv1.1", "TLSv1.2"], "rules out TLS 1.2"),
    ("sslcrldir", &[], "reads a folder of revocation lists"),
];

pub(super) struct Location {
    pub(super) options: PgConnectOptions,
    /// The host, or the `hostaddr` that stands in for it.
    pub(super) address: String,
    /// Who alone may vouch for the server, if the URL names someone.
    pub(super) authority: Option<Authority>,
    pub(super) connect_timeout: Duration,
}

struct Parameters(HashMap<String, String>);

impl Parameters {
    /// The URL's value, or else that of libpq's variable.
    fn get(&self, name: &str) -> Option<String> {
        let variable = if name == "connect_timeout" { name.to_owned() } else { name.replace('_', "") };
        let value =
            self.0.get(name).cloned().or_else(|| env::var(format!("PG{}", variable.to_uppercase())).ok());
        value.filter(|value| !value.is_empty())
    }
}

impl Location {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (options, parameters) = split(text).map_err(|reason| {
            format!("{reason}; any of `@/?#&` in a name or a password must be percent-encoded")
        })?;
        for (name, harmless, purpose) in LACKING {
            if parameters.get(name).is_some_and(|value| !harmless.contains(&value.as_str())) {
                return Err(format!(
                    "`{name}` {purpose}, which this client cannot do; remove it from the URL or the environment, \
                     and set `sslmode=verify-full`, so that the server is known by its certificate"
                ));
            }
        }
        let connect_timeout = match parameters.get("connect_timeout").map(|seconds| seconds.parse::<i32>()) {
            Some(Err(_)) => return Err("`connect_timeout` must be a whole number of seconds".to_owned()),
            Some(Ok(seconds @ 1..)) => Duration::from_secs(seconds.unsigned_abs().into()),
            _ => Duration::MAX,
        };

        let is_socket = options.get_socket().is_some() || options.get_host().starts_with('/');
        if is_socket && parameters.get("hostaddr").is_some() {
            return Err(
                "`hostaddr` cannot go with a host that is a socket's folder; remove one of them from the \
                URL or the environment"
                    .to_owned(),
            );
        }
        let mode = mode_in_url(&parameters)?;
        let (mode, authority) =
            if is_socket { (PgSslMode::Disable, None) } else { security(mode, &parameters)? };
        let name = options.get_application_name().unwrap_or("contract-runtime").to_owned();
        let address = parameters.get("hostaddr").unwrap_or_else(|| options.get_host().to_owned());
        // The empty root takes the place of `PGSSLROOTCERT`, which sqlx would read as a file even if it is `system`.
        let options = options.ssl_mode(mode).ssl_root_cert_from_pem(Vec::new());
        let options = options.application_name(&name).extra_float_digits(None);
        Ok(Self { options, address, authority, connect_timeout })
    }
}

fn split(text: &str) -> Result<(PgConnectOptions, Parameters), String> {
    const INVALID: &str = "its URL has a host, port or escape that is not valid";

    let (address, query) = text.split_once('?').unwrap_or((text, ""));
    // A bare `/` or `#` in a password would turn its parts into a host and a database, which errors name.
    let database = address.split_once("://").map(|(_, rest)| rest.split_once('/').unwrap_or_default().1);
    if database.is_none_or(|database| database.contains('@')) || text.contains('#') {
        return Err("its URL is not of the form postgres://user:password@host:port/database".to_owned());
    }
    let mut for_sqlx = Vec::new();
    for pair in query.split_terminator('&') {
        let name = pair.split_once('=').unwrap_or_default().0;
        if FOR_SQLX.contains(&name) {
            for_sqlx.push(pair);
        } else if !OWN.contains(&name) && !IGNORED.contains(&name) && LACKING.iter().all(|row| row.0 != name)
        {
            let known = [FOR_SQLX, OWN].concat().join(", ");
            return Err(format!("its URL has an unknown parameter; remove all but {known}"));
        }
    }
    let mut url = Url::parse(text).map_err(|_| INVALID)?;
    let parameters = Parameters(url.query_pairs().into_owned().collect());
    url.set_query(Some(&for_sqlx.join("&")));
    if let Some(address) = parameters.get("hostaddr") {
        address.parse::<IpAddr>().map_err(|_| "its `hostaddr` is not an IP address")?;
        // sqlx's default host can be a socket's folder, which it would take in place of the address, and without TLS.
        if url.host_str().is_none_or(str::is_empty) && parameters.get("host").is_none() {
            url.query_pairs_mut().append_pair("host", &address);
        }
    }
    Ok((PgConnectOptions::from_url(&url).map_err(|_| INVALID)?, parameters))
}

fn parse_mode(mode: &str) -> Result<PgSslMode, String> {
    mode.parse().map_err(|_| "its `sslmode` is not valid".to_owned())
}

/// What `sslmode` and `ssl` ask for together.
fn mode_in_url(parameters: &Parameters) -> Result<Option<PgSslMode>, String> {
    let mode = parameters.0.get("sslmode").map(String::as_str).map(parse_mode).transpose()?;
    match (parameters.0.get("ssl").map(String::as_str), mode) {
        (None, _) => Ok(mode),
        (Some("true"), Some(PgSslMode::Disable | PgSslMode::Allow | PgSslMode::Prefer)) => {
            Err("`ssl=true` demands TLS, and its `sslmode` does not; remove one of them".to_owned())
        }
        (Some("true"), _) => Ok(mode.or(Some(PgSslMode::Require))),
        (Some(_), _) => Err("`ssl` can only be `true`; use `sslmode`".to_owned()),
    }
}

/// libpq's rules: a root certificate, named or in its usual place, is the only authority and is always asked.
fn security(
    in_url: Option<PgSslMode>,
    parameters: &Parameters,
) -> Result<(PgSslMode, Option<Authority>), String> {
    let root = parameters.get("sslrootcert");
    let is_system = root.as_deref() == Some("system");
    let mode = match (in_url, parameters.get("sslmode")) {
        (Some(mode), _) => mode,
        (None, Some(variable)) => parse_mode(&variable)?,
        (None, None) if is_system => PgSslMode::VerifyFull,
        (None, None) => PgSslMode::Prefer,
    };
    let root = root.map(Pem::named).or_else(|| Pem::usual("root.crt"));
    match (mode, root) {
        (PgSslMode::VerifyFull, _) if is_system => Ok((mode, None)),
        _ if is_system => Err("`sslrootcert=system` needs `sslmode=verify-full`".to_owned()),
        (PgSslMode::VerifyCa, None) => {
            Err("`sslmode=verify-ca` needs `sslrootcert`, since anyone can get a \
            certificate from a public authority; name the file, or use `verify-full`"
                .to_owned())
        }
        (PgSslMode::Require | PgSslMode::VerifyCa | PgSslMode::VerifyFull, Some(root)) => {
            let authority = Authority {
                root,
                revoked: parameters.get("sslcrl").map(Pem::named).or_else(|| Pem::usual("root.crl")),
                checks_name: matches!(mode, PgSslMode::VerifyFull),
                certificate: parameters.get("sslcert").map(Pem::named),
                key: parameters.get("sslkey").map(Pem::named),
            };
            Ok((mode, Some(authority)))
        }
        (PgSslMode::VerifyFull, None) if parameters.get("sslcrl").is_some() => {
            Err("`sslcrl` needs `sslrootcert`".to_owned())
        }
        _ => Ok((mode, None)),
    }
}
