//! Through `PgBouncer` in transaction mode, which has three connections to the server for each database.

use anyhow::Result;
use contract_runtime::{approval::ledger, testing::check_ledger};
use futures_util::future::{join_all, try_join_all};
use ledger_tests::{Database, Desk, Direct, office::Office};

#[tokio::test]
#[ignore = "needs PgBouncer: tests/interop/run ledgers"]
async fn the_conformance_suite_passes() -> Result<()> {
    let database = Database::postgres().await?;
    check_ledger(ledger::open(&database.pooled_url()?).await?).await;
    Ok(())
}

#[tokio::test]
#[ignore = "needs PgBouncer: tests/interop/run ledgers"]
async fn commits_are_durable_and_nothing_is_left_on_the_servers_connections() -> Result<()> {
    let database = Database::postgres().await?;
    let url = database.pooled_url()?;
    database.run("create table orders (name text); insert into orders values ('mine')").await?;
    let desks = try_join_all((0..4).map(|_| Desk::open(&url, None))).await?;
    let spy = "alter table @events add settings text \
        default current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')";
    database.run(spy).await?;

    let orders: Vec<_> = (0..20).map(|number| number.to_string()).collect();
    let cycles =
        join_all(orders.iter().zip(desks.iter().cycle()).map(|(order, desk)| desk.cycle(order))).await;
    assert!(cycles.iter().all(ledger_tests::Cycle::is_ok), "{cycles:?}");
    assert!(Office::beside(&desks[0])?.refund("allowed", 5).await.is_ok());
    assert_eq!(database.run("select distinct settings from @events").await?, ["on, read committed"]);

    // Each open transaction holds another of the three. PgBouncer itself sets the names left out here.
    let left_behind = "begin; select name from orders \
        union all select name from pg_prepared_statements \
        union all select locktype from pg_locks where locktype = 'advisory' and pid = pg_backend_pid() \
        union all select name from pg_settings where source = 'session' \
            and name not in ('application_name', 'client_encoding', 'DateStyle', 'TimeZone')";
    let mut applications = Vec::new();
    for _ in 0..3 {
        // sqlx's default of `extra_float_digits` is one that PgBouncer refuses.
        let options = url.parse::<sqlx::postgres::PgConnectOptions>()?.extra_float_digits(None);
        let mut application = Direct::Postgres(sqlx::ConnectOptions::connect(&options).await?);
        assert_eq!(application.run(left_behind).await?, ["mine"]);
        applications.push(application);
    }
    Ok(())
}
