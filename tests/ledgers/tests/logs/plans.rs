//! The plans of the very statements that a ledger runs.

use std::collections::BTreeSet;

use anyhow::Result;
use contract_runtime::ProposalState;
use ledger_tests::{Database, Desk, manager};

use crate::{Fields, logged};

const INDEXES: [&str; 8] =
    ["unfinished", "fencing", "open", "refused", "succeeded", "finished", "lapsing", "listed"];

/// Uses each of a ledger's operations, and gives what was logged.
async fn exercise(url: &str, order: &str) -> Result<Vec<Fields>> {
    let desk = Desk::open(url, None).await?;
    logged(async {
        let cycle = desk.cycle(order).await;
        assert!(cycle.is_ok());
        desk.trail(cycle.proposal.unwrap()).await?;
        desk.approver.list(ProposalState::Succeeded, &manager()).await?;
        desk.approvals.prune().await?;
        Ok(())
    })
    .await
}

#[tokio::test]
async fn sqlite_searches_an_index_for_every_statement() -> Result<()> {
    let database = Database::sqlite()?;
    let events = exercise(&database.url, "order").await?;
    let statements = events.iter().filter_map(|event| event.get("db.statement"));

    let mut steps = BTreeSet::new();
    for statement in statements.filter(|sql| sql.contains("contract_runtime_proposals") && sql.contains('$'))
    {
        steps.extend(database.run(&format!("explain query plan {}", statement.replace('$', "?"))).await?);
    }
    let is_slow = |step: &String| step.starts_with("SCAN contract_runtime") || step.contains("TEMP B-TREE");
    assert!(!steps.iter().any(is_slow), "{steps:#?}");
    for index in INDEXES {
        let search = format!("INDEX contract_runtime_{index} (");
        assert!(steps.iter().any(|step| step.contains(&search)), "{index} is not in {steps:#?}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn postgres_searches_an_index_for_every_statement_whatever_its_statistics() -> Result<()> {
    let database = Database::postgres().await?;
    let explain = ["log_min_duration=0", "log_level=notice", "log_nested_statements=on"]
        .map(|setting| format!("%20-cauto_explain.{setting}"))
        .concat();
    let url = format!("{}&options=-csession_preload_libraries=auto_explain{explain}", database.url);
    let grow = "insert into @proposals overriding system value \
        select -n, uuid_send(gen_random_uuid()), revision, state, tenant, principal, sha256(int4send(n)), \
            sha256(int4send(n)), sha256(int4send(n)), created_at - n, changed_at - n, null, '', '', '', '' \
        from @proposals, generate_series(1, 5000) as n where number = 1; analyze";

    for (order, then) in [("never analysed", "vacuum analyze"), ("one row", grow), ("many rows", "")] {
        let events = exercise(&url, order).await?;
        let messages = events.iter().filter_map(|event| event.get("message"));
        let plans: Vec<_> = messages
            .filter(|plan| plan.contains("Query Text") && !plan.contains("contract_runtime.ledger"))
            .collect();
        let lines: Vec<_> = plans.iter().flat_map(|plan| plan.lines()).collect();
        let all = lines.join("\n");

        for (line, next) in lines.iter().zip(&lines[1..]) {
            if line.contains(" on proposals") || line.contains(" on events") {
                assert!(!line.contains("Scan") || next.contains("Index Cond"), "{order}: {line}\n{all}");
            }
        }
        for index in INDEXES {
            assert!(all.contains(&format!("using {index} on")), "{order}: {index} is not in\n{all}");
        }
        database.run(then).await?;
    }
    Ok(())
}
