//! The plans of searches, the feed and quotas.

use std::time::Duration;

use anyhow::Result;
use contract_runtime::{
    Caller, ProposalState,
    approval::{
        Query,
        ledger::{self, Backlog},
    },
};
use ledger_tests::{Database, Desk, manager, office::Office};

use crate::{Fields, logged};

const INDEXES: [&str; 16] = [
    "by_principal",
    "by_call",
    "by_tool",
    "by_target",
    "by_lapse",
    "by_lifetime",
    "listed",
    "open",
    "open_target",
    "refused_target",
    "due",
    "in_order",
    "spent_by",
    "kept",
    "granted",
    "expiring",
];

async fn exercise(url: &str) -> Result<Vec<Fields>> {
    let (desk, ledger) = (Desk::open(url, None).await?, ledger::open(url).await?);
    let (office, feed) = (Office::beside(&desk)?, ledger.feed().unwrap());
    Box::pin(logged(async {
        feed.subscribe("test").await?;
        assert!(office.refund("allowed", 5).await.is_ok());
        assert_eq!(office.refund("declined", 5).await.code(), "tool_failed");
        let asked = office.refund("asked", 200).await.proposal().unwrap().clone();
        for all in [Query::in_state(ProposalState::Pending), Query::in_state(ProposalState::Succeeded)] {
            let filtered = [
                all.clone().for_tool("refund"),
                all.clone().on_target("asked"),
                all.clone().asked_by(desk.session.principal()),
                all.clone().same_call_as(&asked),
            ];
            for query in filtered.into_iter().chain([all]) {
                desk.approver.list(query.clone(), &manager()).await?;
                desk.approver.list(query.clone().most_urgent_first(), &manager()).await?;
                desk.approver.count(query, &manager()).await?;
            }
        }
        ledger.searches().unwrap().states(&[asked.id()]).await?;
        feed.take("test", Duration::ZERO, 10).await?;
        feed.settle("test", Backlog::new(asked.id(), 1, 0), Duration::ZERO).await?;
        desk.approvals.prune().await?;
        Ok(())
    }))
    .await
}

#[tokio::test]
async fn sqlite_uses_each_index() -> Result<()> {
    let database = Database::sqlite()?;
    let events = exercise(&database.url).await?;
    let mut statements: Vec<_> =
        events.iter().filter_map(|event| event.get("db.statement")).flat_map(|sql| sql.split("; ")).collect();
    statements.sort_unstable();
    statements.dedup();

    let mut steps = Vec::new();
    // Other tests may be opening a PostgreSQL ledger meanwhile.
    for statement in
        statements.into_iter().filter(|sql| sql.contains('$') && sql.contains("contract_runtime_"))
    {
        let plan = database.run(&format!("explain query plan {}", statement.replace('$', "?"))).await?;
        let sorts_all =
            plan.iter().any(|step| step.contains("TEMP B-TREE FOR ORDER")) && !statement.contains("as few");
        let scans = plan.iter().any(|step| step.starts_with("SCAN contract_runtime"));
        assert!(!sorts_all && !scans, "{statement}: {plan:#?}");
        steps.extend(plan);
    }
    for index in INDEXES {
        let search = format!("INDEX contract_runtime_{index} (");
        assert!(steps.iter().any(|step| step.contains(&search)), "{index} is not in {steps:#?}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer: tests/interop/run ledgers"]
async fn postgres_uses_each_index_also_behind_a_pooler() -> Result<()> {
    for is_pooled in [false, true] {
        let database = Database::postgres().await?;
        for setting in [
            "session_preload_libraries = auto_explain",
            "auto_explain.log_min_duration = 0",
            "auto_explain.log_level = notice",
            "auto_explain.log_nested_statements = on",
        ] {
            database.run(&format!("alter database {} set {setting}", database.name)).await?;
        }
        let events = exercise(&if is_pooled { database.pooled_url()? } else { database.url.clone() }).await?;
        let messages = events.iter().filter_map(|event| event.get("message"));
        let plans: Vec<_> = messages.filter(|plan| plan.contains("Query Text")).collect();

        for plan in &plans {
            let lines: Vec<_> = plan.lines().collect();
            for (line, next) in lines.iter().zip(lines.iter().skip(1).chain(&[""])) {
                let tables = ["proposals", "backlogs", "spends", "grants"];
                let scans = line.contains("Scan")
                    && tables.iter().any(|table| line.contains(&format!(" on {table}")));
                assert!(!scans || next.contains(" Cond: "), "{plan}");
            }
        }
        for index in INDEXES {
            let is_used = plans.iter().any(|plan| plan.contains(&format!("using {index} on")));
            assert!(is_used, "{index} is not used; pooled: {is_pooled}");
        }
    }
    Ok(())
}
