use std::fmt::Write;

use anyhow::Result;
use contract_runtime::Approvals;
use ledger_tests::{Database, Desk, SECRET, keys, on_both, setting};
use tokio::net::TcpListener;

use crate::logged;

on_both!(a_write_logs_no_key_token_or_argument);

/// All that is returned and logged when these URLs fail to open.
async fn told_of(urls: &[String]) -> Result<String> {
    let mut told = String::new();
    let events = logged(async {
        for url in urls {
            let error = anyhow::Error::from(Approvals::open(url, keys()?).await.unwrap_err());
            writeln!(told, "{error:#} {error:#?}")?;
        }
        Ok(())
    })
    .await?;
    Ok(format!("{told} {events:?}"))
}

#[tokio::test]
async fn no_part_of_a_password_shows_however_the_url_is_miswritten() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let server = listener.local_addr()?;
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });

    let told = told_of(&[
        format!("postgres://user:hunter@{server}/db"),
        format!("postgres://user:hunter@hunter@{server}/db"),
        format!("postgres://user:hunter%ff@{server}/db"),
        format!("postgres://{server}/hunter@{server}/db"),
        format!("postgres://{server}?hunter@{server}/db"),
        format!("postgres://{server}?hunter=hunter@{server}/db"),
        format!("postgres://{server}#hunter@{server}/db"),
        format!("postgres://{server}/db?password=hunter"),
        format!("postgres://{server}/db?password=a&hunter=hunter"),
        format!("postgres://{server}/db?sslpassword=hunter"),
        format!("postgres://{server}/db?sslmode=require;password=hunter"),
        format!("postgres:user:hunter@{server}/db"),
        format!("postgress://user:hunter@{server}/db"),
        format!("sqlite://user:hunter@{server}/db"),
        "postgres://user:hunter@127.0.0.1:hunter/db".to_owned(),
        "sqlite://ledger.db?key=hunter".to_owned(),
        "host=127.0.0.1 password=hunter".to_owned(),
    ])
    .await?;
    assert!(!told.contains("hunter") && !told.contains(SECRET), "{told}");
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_password_does_not_show_when_the_server_refuses() -> Result<()> {
    let server = format!("127.0.0.1:{}", setting("CONTRACT_TEST_POSTGRES_PORT")?);
    let told = told_of(&[
        format!("postgres://secure:hunter@{server}/postgres"),
        format!("postgres://secure:p%40ss%2Fword@{server}/missing"),
    ])
    .await?;
    assert!(told.contains("password authentication failed") && told.contains("does not exist"), "{told}");
    assert!(["hunter", "p@ss", "p%40ss"].iter().all(|password| !told.contains(password)), "{told}");
    Ok(())
}

async fn a_write_logs_no_key_token_or_argument(database: Database) -> Result<()> {
    let url = database.url.replace("//postgres@", "//postgres:hunter@");
    let (mut shown, mut tag) = (String::new(), String::new());
    let events = logged(async {
        let desk = Desk::open(&url, None).await?;
        let token = desk.approved("private-order").await?;
        assert!(desk.execute("private-order", &token).await.is_ok());
        shown = format!("{desk:?} {token:?}");
        tag.extend(token.expose().rsplit('.').next());
        Ok(())
    })
    .await?;

    let told = format!("{shown} {events:?}");
    assert!(told.contains("db.statement") && told.contains("a proposal changed"), "{told}");
    for secret in ["hunter", SECRET, &tag, "private-order"] {
        assert!(!told.contains(secret), "{secret} is in {told}");
    }
    Ok(())
}
