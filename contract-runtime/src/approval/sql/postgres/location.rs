//! From a URL to a server, without ever repeating a part of the URL.

use sqlx::postgres::PgConnectOptions;

use crate::approval::ledger::LedgerError;

/// sqlx ignores any other parameter and logs its value, which may be a password or the tail of one.
const PARAMETERS: &[&str] = &[
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "user",
];

pub(super) fn parse(url: &str) -> Result<PgConnectOptions, LedgerError> {
    let refused = |reason: &str| {
        LedgerError::new(format!(
            "the PostgreSQL ledger cannot be opened: {reason}; any of `@/?#&` in a name or a password must be \
             percent-encoded"
        ))
    };
    let (address, parameters) = url.split_once('?').unwrap_or((url, ""));
    // A bare `/` or `#` in a password would turn its parts into a host and a database, which errors name.
    let database = address.split_once("://").map(|(_, rest)| rest.split_once('/').unwrap_or_default().1);
    if database.is_none_or(|database| database.contains('@')) || url.contains('#') {
        return Err(refused("its URL is not of the form postgres://user:password@host:port/database"));
    }
    let mut names = parameters.split_terminator('&').map(|pair| pair.split_once('=').unwrap_or_default().0);
    if !names.all(|name| PARAMETERS.contains(&name)) {
        return Err(refused(&format!("its URL takes no parameters but {}", PARAMETERS.join(", "))));
    }
    url.parse().map_err(|_| refused("its URL has a host, port, `sslmode` or escape that is not valid"))
}
