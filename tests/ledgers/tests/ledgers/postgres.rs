//! The server's defaults are the worst that a ledger could meet: see tests/interop/ledgers/run.sh.

use anyhow::Result;
use ledger_tests::{Database, Desk, setting};

use crate::opening::refusal;

/// The URL for the role `secure`, which the server lets in only with TLS and a password.
async fn secure_url(database: &Database, host: &str, parameters: &str) -> Result<String> {
    database.run(&format!("grant create on database {} to secure", database.name)).await?;
    let port = setting("CONTRACT_TEST_POSTGRES_PORT")?;
    Ok(format!("postgresql://secure:p%40ss%2Fword@{host}:{port}/{}?{parameters}", database.name))
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn tls_is_used_and_verified_as_the_url_says() -> Result<()> {
    let (database, certificates) = (Database::postgres().await?, setting("CONTRACT_TEST_CERTIFICATES")?);
    let verify = |mode, root| format!("sslmode={mode}&sslrootcert={certificates}/{root}.crt");
    // The certificate names the address 127.0.0.1 and nothing else.
    let (named, unnamed) = ("127.0.0.1", "localhost");

    for (host, parameters) in [
        (named, String::new()),
        (named, "sslmode=require".to_owned()),
        (named, verify("verify-full", "server")),
        (unnamed, verify("verify-ca", "server") + "&hostaddr=127.0.0.1"),
    ] {
        let desk = Desk::open(&secure_url(&database, host, &parameters).await?, None).await?;
        assert!(desk.cycle(&parameters).await.is_ok(), "{parameters}");
    }
    for (host, parameters, reason) in [
        (named, "sslmode=disable".to_owned(), "no encryption"),
        (named, "sslmode=verify-full".to_owned(), "invalid peer certificate"),
        (named, verify("verify-full", "other"), "invalid peer certificate"),
        (unnamed, verify("verify-full", "server") + "&hostaddr=127.0.0.1", "not valid for name"),
    ] {
        let error = refusal(&secure_url(&database, host, &parameters).await?).await;
        assert!(error.contains(reason), "{parameters}: {error}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn commits_are_synchronous_and_never_weaker_than_asked() -> Result<()> {
    let database = Database::postgres().await?;
    assert_eq!(database.run("show synchronous_commit").await?, ["off"]);
    assert_eq!(database.run("show default_transaction_isolation").await?, ["serializable"]);
    Desk::open(&database.url, None).await?;
    let spy = "alter table @events add settings text \
        default current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')";
    database.run(spy).await?;

    for asked in ["off", "local", "remote_apply"] {
        let url = format!("{}&options=-c%20synchronous_commit%3D{asked}", database.url);
        Desk::open(&url, None).await?.propose(asked).await?;
    }
    let seen = database.run("select settings from @events order by position").await?;
    assert_eq!(seen, ["on, read committed", "on, read committed", "remote_apply, read committed"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn its_tables_stay_apart_from_the_applications() -> Result<()> {
    let database = Database::postgres().await?;
    database.run("create table proposals (x int); create table events (x int)").await?;
    assert!(Desk::open(&database.url, None).await?.cycle("order").await.is_ok());

    let public = "select relname from pg_class where relnamespace = 'public'::regnamespace order by 1";
    assert_eq!(database.run(public).await?, ["events", "proposals"]);
    assert_eq!(database.run("select x from proposals union select x from events").await?, [""; 0]);
    Ok(())
}

/// Makes a role with no rights, and gives its URL. It has the name of the database.
async fn new_role(database: &Database) -> Result<String> {
    database.run(&format!("create role {} login", database.name)).await?;
    Ok(database.url.replace("//postgres@", &format!("//{}@", database.name)))
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_role_that_cannot_create_anything_uses_a_migrated_ledger() -> Result<()> {
    let database = Database::postgres().await?;
    let (url, role) = (new_role(&database).await?, &database.name);
    assert!(refusal(&url).await.contains("permission denied"));

    Desk::open(&database.url, None).await?;
    // As in docs/operations.md.
    let grants = format!(
        "grant usage on schema contract_runtime to {role};
         grant select on @ledger to {role};
         grant select, insert, update, delete on @proposals to {role};
         grant select, insert, delete on @events to {role};"
    );
    database.run(&grants).await?;
    let desk = Desk::open(&url, None).await?;
    assert!(desk.cycle("order").await.is_ok());
    assert_eq!(desk.approvals.prune().await?, 0);
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_role_that_was_given_the_schema_migrates_it() -> Result<()> {
    let database = Database::postgres().await?;
    let url = new_role(&database).await?;
    database.run(&format!("create schema contract_runtime authorization {}", database.name)).await?;
    assert!(Desk::open(&url, None).await?.cycle("order").await.is_ok());
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_database_that_cannot_hold_every_text_is_refused() -> Result<()> {
    let database = Database::postgres_with("encoding 'LATIN1'").await?;
    assert!(refusal(&database.url).await.contains("encoding is LATIN1"));
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_ledger_that_was_replaced_is_not_written_to() -> Result<()> {
    let database = Database::postgres().await?;
    let desk = Desk::open(&database.url, None).await?;
    let disconnect = "select pg_terminate_backend(pid, 60000) from pg_stat_activity \
        where datname = current_database() and application_name = 'contract-runtime'";
    assert_eq!(database.run(disconnect).await?, ["t"]);
    database.run("drop schema contract_runtime cascade").await?;
    Desk::open(&database.url, None).await?;

    assert_eq!(desk.dispatch("order", 1).await.code(), "unavailable");
    assert_eq!(database.run("select count(*) from @proposals").await?, ["0"]);
    Ok(())
}
