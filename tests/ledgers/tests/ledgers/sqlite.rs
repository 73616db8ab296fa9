use std::fs;

use anyhow::Result;
use ledger_tests::{Database, Desk};

use crate::opening::refusal;

#[tokio::test]
async fn the_file_is_created_on_first_use_unless_the_url_forbids_it() -> Result<()> {
    let database = Database::sqlite()?;
    refusal(&format!("{}?mode=rw", database.url)).await;
    assert!(!database.file().exists());

    let token = Desk::open(&database.url, None).await?.approved("order").await?;
    assert_eq!(database.run("pragma journal_mode").await?, ["wal"]);
    let again = Desk::open(&format!("{}?mode=rw", database.url), None).await?;
    assert_eq!(again.execute("order", &token).await.code(), "ok");
    Ok(())
}

#[tokio::test]
async fn a_path_may_hold_spaces_and_escapes() -> Result<()> {
    let database = Database::sqlite()?;
    Desk::open(&format!("sqlite:{}/käse %23 100%25.db", database.folder().display()), None).await?;
    assert!(database.folder().join("käse # 100%.db").exists());
    Ok(())
}

#[tokio::test]
async fn a_url_that_names_no_durable_file_is_refused() -> Result<()> {
    let database = Database::sqlite()?;
    let url = &database.url;
    for (url, reason) in [
        ("sqlite::memory:".to_owned(), "must name a file"),
        ("sqlite://".to_owned(), "must name a file"),
        (format!("{url}?mode=memory"), "takes no parameter"),
        (format!("{url}?immutable=1"), "takes no parameter"),
        (format!("{url}/below.db"), "its folder does not exist"),
        (format!("sqlite://{}", database.folder().display()), "other than a file"),
    ] {
        let error = refusal(&url).await;
        assert!(error.contains(reason), "{url}: {error}");
    }
    assert_eq!(fs::read_dir(database.folder())?.count(), 0);
    Ok(())
}

async fn is_refused_untouched(database: &Database, reason: &str) -> Result<()> {
    let before = fs::read(database.file())?;
    let error = refusal(&database.url).await;
    assert!(error.contains(reason), "{error}");
    assert_eq!(fs::read(database.file())?, before);
    Ok(())
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused_untouched() -> Result<()> {
    for content in ["\n", "ab", &"order,cents\n".repeat(1000)] {
        let database = Database::sqlite()?;
        fs::write(database.file(), content)?;
        is_refused_untouched(&database, "not a database").await?;
    }
    Ok(())
}

#[tokio::test]
async fn another_programs_database_is_refused_untouched() -> Result<()> {
    for (pragma, reason) in [("application_id = 7", "another program"), ("encoding = 'utf-16'", "not UTF-8")]
    {
        let database = Database::sqlite()?;
        database.run(&format!("pragma {pragma}; create table tiles (x)")).await?;
        is_refused_untouched(&database, reason).await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_applications_own_file_keeps_its_tables_and_settings() -> Result<()> {
    let database = Database::sqlite()?;
    database
        .run("pragma user_version = 9; create table events (x); insert into events values ('mine')")
        .await?;

    for order in ["first", "second"] {
        assert!(Desk::open(&database.url, None).await?.cycle(order).await.is_ok());
    }
    let kept = database.run("pragma user_version; pragma journal_mode; select x from events").await?;
    assert_eq!(kept, ["9", "delete", "mine"]);
    Ok(())
}

#[tokio::test]
async fn a_read_only_file_is_refused_untouched() -> Result<()> {
    let database = Database::sqlite()?;
    let copy = Database::sqlite()?;
    Desk::open(&copy.url, None).await?;
    copy.run(&format!("vacuum into '{}'", database.file().display())).await?;
    // Permissions do not bind root. SQLite opens a file with this "write version" as it opens one without them.
    let mut bytes = fs::read(database.file())?;
    bytes[18] = 3;
    fs::write(database.file(), bytes)?;
    database.run("select 1 from @ledger").await?;
    is_refused_untouched(&database, "readonly").await
}
