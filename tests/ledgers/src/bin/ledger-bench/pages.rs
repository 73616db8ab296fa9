//! What a page of 50 proposals and its count cost among 1,000 rows and among 100,000.

use anyhow::Result;
use contract_runtime::{
    Principal,
    ProposalState::{Expired, Pending},
    approval::Query,
};
use ledger_tests::{Desk, Direct, manager};

use crate::support::{copies, empty, micros, report, tidy};

const ROUNDS: usize = 41;

/// For copy number `n` of `rows`: whether it is overdue, and whether it is another tenant's. The newest come first.
const CROWDS: [(&str, &str, &str); 4] = [
    ("live", "false", "false"),
    ("overdue", "n > 100", "false"),
    ("half overdue", "n > rows / 2", "false"),
    ("other tenants'", "n > 100", "n > 200"),
];

/// Copies one pending proposal. An overdue copy was made two days earlier.
async fn fill(url: &str, rows: u32, is_overdue: &str, is_foreign: &str) -> Result<Desk> {
    let (desk, mut direct) = (Desk::open(url, None).await?, empty(url).await?);
    desk.propose("model").await?;
    let (id, hash, event) = match direct {
        Direct::Sqlite(_) => ("randomblob(16)", "randomblob(32)", ", last_event"),
        Direct::Postgres(_) => ("uuid_send(gen_random_uuid())", "sha256(uuid_send(gen_random_uuid()))", ""),
    };
    let age = format!(
        "n - case when {} then 172800000000 else 0 end",
        is_overdue.replace("rows", &rows.to_string())
    );
    let sql = format!(
        "{} insert into @proposals (id, revision, state, tenant, principal, call, target, effect, created_at, \
             changed_at, lapses_at, arguments, terms, progress, seal{event}) \
         select {id}, revision, state, case when {is_foreign} then {hash} else tenant end, principal, \
             {hash}, {hash}, {hash}, created_at - {age}, changed_at - {age}, lapses_at - {age}, arguments, \
             replace(terms, '\"model\"', '\"order-' || n || '\"'), progress, seal{event} \
         from @proposals, copies",
        copies(rows - 1)
    );
    direct.run(&sql).await?;
    tidy(&mut direct).await?;
    Ok(desk)
}

async fn page(desk: &Desk, query: &Query) -> Result<()> {
    desk.approver.list(query.clone(), &manager()).await?;
    desk.approver.count(query.clone(), &manager()).await?;
    Ok(())
}

pub async fn run(small: &str, large: &str) -> Result<()> {
    let queries = [
        ("pending", Query::in_state(Pending)),
        ("pending, most urgent", Query::in_state(Pending).most_urgent_first()),
        ("expired", Query::in_state(Expired)),
        ("expired, oldest", Query::in_state(Expired).most_urgent_first()),
        ("all", Query::all()),
        ("one target", Query::all().on_target("order-7")),
        ("a rare tool", Query::in_state(Pending).for_tool("other")),
        ("a rare tool, most urgent", Query::in_state(Pending).for_tool("other").most_urgent_first()),
        ("a rare asker", Query::in_state(Pending).asked_by(Principal::new("other").in_tenant("acme"))),
    ];
    println!(
        "a page with its count, among 100,000 rows / among 1,000; medians of {ROUNDS} interleaved rounds"
    );
    for (crowd, is_overdue, is_foreign) in CROWDS {
        let small = fill(small, 1000, is_overdue, is_foreign).await?;
        let large = fill(large, 100_000, is_overdue, is_foreign).await?;
        for (name, query) in &queries {
            let mut rounds = Vec::new();
            for _ in 0..ROUNDS {
                rounds.push([micros(page(&small, query)).await?, micros(page(&large, query)).await?]);
            }
            let fastest = |size: usize| rounds.iter().map(|round| round[size]).fold(f64::MAX, f64::min);
            let name = format!("{crowd}: {name} (best {:.0} and {:.0} µs)", fastest(0), fastest(1));
            report(&name, rounds.iter().map(|[small, large]| large / small));
        }
    }
    Ok(())
}
