//! Ledgers that version 1 wrote must open, verify and run for ever.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use contract_runtime::{
    ProposalState::{
        self, Approved, Denied, Expired, NotApplied, Pending, Revoked, Running, Succeeded, Uncertain,
    },
    approval::{Finding, Query},
};
use ledger_tests::{
    Database, Desk, Session,
    golden::{AGES, Facts, call, open},
    manager, on_both,
};
use tokio::process::Command;

on_both!(
    version_1_reads_as_it_was_written,
    version_1_can_be_finished,
    version_1_ends_up_with_the_schema_of_a_new_ledger
);

/// Fills the database from the golden file, and gives the facts about its rows.
async fn restore(database: &Database) -> Result<Vec<Facts>> {
    restore_format(database, 1).await
}

pub async fn restore_format(database: &Database, format: u32) -> Result<Vec<Facts>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("golden/{format}"));
    let facts = if database.is_sqlite() {
        fs::write(database.file(), fs::read(folder.join("sqlite.db"))?)?;
        "sqlite.json"
    } else {
        let mut psql = Command::new("psql");
        psql.args(["-qX", "--set=ON_ERROR_STOP=1", &database.url, "--file"]).arg(folder.join("postgres.sql"));
        let output = psql.output().await?;
        ensure!(output.status.success(), "{output:?}");
        "postgres.json"
    };
    Ok(serde_json::from_slice(&fs::read(folder.join(facts))?)?)
}

async fn version_1_reads_as_it_was_written(database: Database) -> Result<()> {
    let rows = restore(&database).await?;
    let (_, approver) = open(&database.url, AGES).await?;
    let page = approver.list(Query::all(), &manager()).await?;
    assert_eq!((rows.len(), page.proposals().len()), (10, 10));

    for (facts, proposal) in rows.iter().zip(page.proposals().iter().rev()) {
        assert!(proposal.is_verified(), "{}", facts.state);
        assert_eq!(&Facts::of(proposal, &approver, facts.token.clone()).await?, facts);
    }
    Ok(())
}

async fn version_1_can_be_finished(database: Database) -> Result<()> {
    let rows = restore(&database).await?;
    let (toolbox, approver) = open(&database.url, AGES).await?;
    let (session, manager) = (Session { effects: Some(database.effects()), stop_at: None }, manager());

    for Facts { state, id, digest, token, .. } in rows {
        // The same call still has the same hashes, and so finds its row.
        let again = async || toolbox.dispatch(&session, &call(state)).await;
        match state {
            Pending | Approved => assert_eq!(again().await.proposal().unwrap().id(), id),
            Running | Uncertain | Denied | Revoked => assert_eq!(again().await.code(), code_of(state)),
            Succeeded => assert_eq!(again().await.proposal().unwrap().repeat_of(), Some(id)),
            _ => {}
        }
        let outcome = match (state, token) {
            (Pending, _) => {
                toolbox.execute(&session, &call(state), &approver.approve(id, digest, &manager).await?).await
            }
            (_, Some(token)) => toolbox.execute(&session, &call(state), &token.parse()?).await,
            (_, None) => toolbox.resume(&session, id).await,
        };
        assert_eq!(outcome.code(), code_of(state), "{state}");
        if outcome.is_ok() {
            assert_eq!(outcome.model_text(), r#""9007199254740993, Normal, 0.25 Zoë\u0000😀, ""#);
        }
        if state == Uncertain {
            assert_eq!(approver.reconcile(id, Finding::NotApplied, &manager, "").await?.state(), NotApplied);
        }
    }
    assert_eq!(database.effects().all()?, ["pending", "approved"]);
    Ok(())
}

fn code_of(state: ProposalState) -> &'static str {
    match state {
        Pending | Approved | Succeeded => "ok",
        Running => "in_progress",
        Uncertain => "uncertain",
        NotApplied => "tool_failed",
        Denied | Revoked => "approval_denied",
        Expired => "approval_expired",
        _ => "approval_stale",
    }
}

/// This fails if a released migration is edited.
async fn version_1_ends_up_with_the_schema_of_a_new_ledger(old: Database) -> Result<()> {
    let (new, describe) = if old.is_sqlite() {
        (Database::sqlite()?, "select replace(sql, char(13), '') from sqlite_schema order by name")
    } else {
        let describe = "select indexdef from pg_indexes where schemaname = 'contract_runtime' \
            union all select concat_ws(' ', table_name, column_name, data_type, is_nullable, is_identity) \
                from information_schema.columns where table_schema = 'contract_runtime' \
            union all select pg_get_functiondef(oid) from pg_proc \
                where pronamespace = 'contract_runtime'::regnamespace \
            order by 1";
        (Database::postgres().await?, describe)
    };
    restore(&old).await?;
    for database in [&old, &new] {
        Desk::open(&database.url, None).await?;
    }
    assert_eq!(old.run(describe).await?, new.run(describe).await?);
    Ok(())
}
