//! PostgreSQL's URLs as libpq reads them, and as hosts hand them out.

use std::{env, process::Stdio};

use anyhow::{Result, bail};
use ledger_tests::{Database, Desk, setting};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
    process::Command,
};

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
        ("sslmode=", "`sslmode` is not valid"),
        ("sslmode=&ssl=true", "`sslmode` is not valid"),
        ("sslmode=disable&ssl=true", "`ssl=true` demands TLS"),
        ("ssl=true&sslmode=allow", "`ssl=true` demands TLS"),
        ("ssl=true&sslmode=prefer", "`ssl=true` demands TLS"),
        ("hostaddr=localhost", "`hostaddr` is not an IP address"),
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
async fn a_socket_and_an_address_are_refused_together() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path().display().to_string();
    for url in [
        format!("postgres:///db?host={folder}&hostaddr=127.0.0.1"),
        format!("postgres://{}/db?hostaddr=127.0.0.1", folder.replace('/', "%2F")),
    ] {
        let error = refusal(&url).await;
        assert!(error.contains("`hostaddr` cannot go with"), "{error}");
    }
    Ok(())
}

/// It runs itself again as the client, which needs an environment of its own.
#[tokio::test]
async fn an_address_without_a_host_is_asked_for_tls_although_a_default_socket_exists() -> Result<()> {
    if let Ok(url) = env::var("CONTRACT_TEST_CLIENT_OF") {
        refusal(&url).await;
        return Ok(());
    }
    for (parameter, variable) in [("&hostaddr=127.0.0.1", ""), ("", "127.0.0.1")] {
        let server = TcpListener::bind("127.0.0.1:0").await?;
        let port = server.local_addr()?.port().to_string();
        let _socket =
            tempfile::Builder::new().prefix(&format!(".s.PGSQL.{port}")).rand_bytes(0).tempfile_in("/tmp")?;
        let mut client = Command::new(env::current_exe()?)
            .arg("an_address_without_a_host_is_asked_for_tls")
            .env("CONTRACT_TEST_CLIENT_OF", format!("postgres:///db?sslmode=require{parameter}"))
            .envs([("PGPORT", port.as_str()), ("PGHOSTADDR", variable)])
            .env_remove("PGHOST")
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let (mut stream, _) = tokio::select! {
            accepted = server.accept() => accepted?,
            _ = client.wait() => bail!("the client never came to the address"),
        };
        // The message `SSLRequest`.
        assert_eq!((stream.read_u32().await?, stream.read_u32().await?), (8, 80_877_103));
        stream.write_all(b"N").await?;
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
