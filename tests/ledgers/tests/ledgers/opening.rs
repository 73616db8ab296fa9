use std::fs;

use anyhow::Result;
use contract_runtime::Approvals;
use ledger_tests::{Database, Desk, keys, on_both};

on_both!(
    a_newer_ledger_is_refused_untouched,
    a_failed_migration_leaves_nothing,
    a_token_fits_one_ledger_only
);

/// Why the ledger cannot be opened.
pub async fn refusal(url: &str) -> String {
    Approvals::open(url, keys().unwrap()).await.unwrap_err().to_string()
}

async fn a_newer_ledger_is_refused_untouched(database: Database) -> Result<()> {
    let (table, bytes) = if database.is_sqlite() {
        ("create table @ledger (id blob, version integer, more text)", "x'00'")
    } else {
        ("create schema contract_runtime; create table @ledger (id bytea, version bigint, more text)", "'0'")
    };
    database.run(&format!("{table}; insert into @ledger values ({bytes}, 2, 'new')")).await?;
    let before = fs::read(database.file()).ok();

    let error = refusal(&database.url).await;
    assert!(error.contains("version 2, from a newer contract-runtime"), "{error}");
    assert_eq!(fs::read(database.file()).ok(), before);
    assert_eq!(database.run("select version from @ledger").await?, ["2"]);
    assert!(database.run("select 1 from @proposals").await.is_err());
    Ok(())
}

async fn a_failed_migration_leaves_nothing(database: Database) -> Result<()> {
    if !database.is_sqlite() {
        database.run("create schema contract_runtime").await?;
    }
    database.run("create table @events (name text); insert into @events values ('mine')").await?;

    let error = refusal(&database.url).await;
    assert!(error.contains("already exists"), "{error}");
    assert_eq!(database.run("select name from @events").await?, ["mine"]);
    assert!(database.run("select 1 from @ledger").await.is_err());

    database.run("drop table @events").await?;
    assert!(Desk::open(&database.url, None).await?.cycle("order").await.is_ok());
    Ok(())
}

async fn a_token_fits_one_ledger_only(database: Database) -> Result<()> {
    let token = Desk::open(&database.url, None).await?.approved("order").await?;
    database.run("update @ledger set id = (select id from @proposals)").await?;

    let copy = Desk::open(&database.url, database.effects()).await?;
    assert_eq!(copy.execute("order", &token).await.code(), "approval_invalid");
    assert_eq!(database.effects().count("order")?, 0);
    Ok(())
}

#[tokio::test]
async fn a_url_with_something_around_it_is_refused() -> Result<()> {
    let database = Database::sqlite()?;
    let url = &database.url;
    for padded in [format!("{url}\r"), format!("{url}\n"), format!(" {url}"), format!("\u{feff}{url}")] {
        assert!(refusal(&padded).await.contains("a space, a line break or a byte order mark"));
    }
    assert_eq!(fs::read_dir(database.folder())?.count(), 0);
    Ok(())
}
