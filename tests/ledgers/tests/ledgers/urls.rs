//! PostgreSQL's URLs as libpq reads them, and as hosts hand them out.

use anyhow::Result;
use ledger_tests::{Database, Desk, setting};
use tokio::net::TcpListener;

use crate::opening::refusal;

#[tokio::test]
async fn what_cannot_be_honoured_is_refused_with_the_way_out() -> Result<()> {
    // It accepts connections, and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("postgres://user@{}/db", silent.local_addr()?);
    for (parameters, advice) in [
        (
            "sslmode=require&channel_binding=require",
            "remove it from the URL or the environment, and set `sslmode",
        ),
        ("gssencmode=require", "`gssencmode` encrypts"),
        ("sslmode=verify-ca", "needs `sslrootcert`"),
        ("sslmode=require&sslrootcert=system", "needs `sslmode=verify-full`"),
        ("sslmode=require&sslrootcert=missing.crt", "`sslrootcert` cannot be read"),
        ("sslmode=require&sslrootcert=Cargo.toml", "in the PEM format"),
        ("sslmode=required", "`sslmode` is not valid"),
        ("connect_timeout=soon", "whole number of seconds"),
        ("connect_timeout=1", "no connection was made within 1s"),
        ("colour=red", "unknown parameter; remove all but"),
    ] {
        let error = refusal(&format!("{url}?{parameters}")).await;
        assert!(error.contains(advice), "{parameters}: {error}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_named_authority_is_always_asked_and_stock_parameters_work() -> Result<()> {
    let (database, folder) = (Database::postgres().await?, setting("CONTRACT_TEST_CERTIFICATES")?);
    let url = |parameters: &str| database.url.replace("sslmode=disable", &parameters.replace('~', &folder));
    let encrypted = "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) \
        where datname = current_database() and application_name = 'contract-runtime'";

    for parameters in [
        "sslmode=require&sslrootcert=~/server.crt",
        "ssl=true",
        "sslmode=require&channel_binding=prefer&connect_timeout=60&target_session_attrs=read-write",
        "sslmode=require&pgbouncer=true&connection_limit=1&schema=public&keepalives=1&gssencmode=disable",
    ] {
        let desk = Desk::open(&url(parameters), None).await?;
        // Large enough to fill the buffers on its way.
        assert!(desk.cycle(&parameters.repeat(1000)).await.is_ok(), "{parameters}");
        assert_eq!(database.run(encrypted).await?, ["t"], "{parameters}");
    }
    for (parameters, reason) in [
        ("sslmode=require&sslrootcert=~/other.crt", "invalid peer certificate"),
        ("sslmode=verify-ca&sslrootcert=~/other.crt", "invalid peer certificate"),
        ("ssl=true&sslrootcert=~/other.crt", "invalid peer certificate"),
        ("sslrootcert=system", "invalid peer certificate"),
        ("sslmode=require&sslrootcert=~/server.crt&sslcrl=~/other.crt", "`sslcrl` does not hold"),
        ("sslmode=require&sslrootcert=~/server.crt&user=other", "valid client certificate"),
        // The role was let in by its certificate, and has no rights.
        (
            "sslmode=require&sslrootcert=~/server.crt&user=other&sslcert=~/other.crt&sslkey=~/other.key",
            "permission",
        ),
    ] {
        let error = refusal(&url(parameters)).await;
        assert!(error.contains(reason), "{parameters}: {error}");
    }
    Ok(())
}
