//! Creating a ledger's tables, and bringing them up to date.
//!
//! The column `version` is the oldest schema that a process must know. `additions` counts the later migrations, which
//! a process that does not know them can work beside.

use std::time::Duration;

use tokio::time;

use super::{
    columns::Columns,
    engine::{Connection, Engine},
    failure::Failure,
};
use crate::approval::backend::random;

const VERSION: u32 = 1;

const OPENING_TIMEOUT: Duration = Duration::from_mins(1);
/// Indexing a large ledger takes long.
const MIGRATION_TIMEOUT: Duration = Duration::from_hours(1);

/// The one row of the `ledger` table.
struct Installed {
    id: [u8; 16],
    /// How many have been run.
    migrations: usize,
}

/// Gives a connection to a database that is up to date, and the ledger's id.
pub(super) async fn open<E: Engine>(engine: &E) -> Result<(E::Connection, [u8; 16]), Failure> {
    let mut connection = within(OPENING_TIMEOUT, engine.connect(true)).await?;
    match migrate::<E>(&mut connection).await {
        Ok(id) => Ok((connection, id)),
        Err(failure) => {
            // This removes SQLite's working files.
            let _ = time::timeout(Duration::from_secs(5), connection.finish()).await;
            Err(failure)
        }
    }
}

/// Gives one more connection, if the database is still the ledger that was opened.
pub(super) async fn reopen<E: Engine>(engine: &E, id: [u8; 16]) -> Result<E::Connection, Failure> {
    let mut connection = engine.connect(false).await?;
    match installed::<E>(&mut connection).await? {
        Some(ledger) if ledger.id == id && ledger.migrations >= E::MIGRATIONS.len() => Ok(connection),
        _ => Err(Failure::new("the ledger was removed or replaced after this process opened it")),
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    match time::timeout(limit, work).await {
        Ok(answer) => answer,
        Err(_) => Err(Failure::new(format!("it was locked or silent for {limit:?}"))),
    }
}

async fn migrate<E: Engine>(connection: &mut E::Connection) -> Result<[u8; 16], Failure> {
    // A ledger that is up to date needs no lock, and no right to create anything.
    let found = within(OPENING_TIMEOUT, installed::<E>(connection)).await?;
    within(OPENING_TIMEOUT, connection.adopt(found.is_some())).await?;
    if let Some(ledger) = found.filter(|ledger| ledger.migrations >= E::MIGRATIONS.len()) {
        return Ok(ledger.id);
    }
    within(OPENING_TIMEOUT, connection.begin_migration()).await?;
    within(MIGRATION_TIMEOUT, run_migrations::<E>(connection))
        .await
        .map_err(|cause| Failure::new(format!("its tables could not be created or upgraded: {cause}")))
}

async fn run_migrations<E: Engine>(connection: &mut E::Connection) -> Result<[u8; 16], Failure> {
    // Another process may have been faster.
    let Installed { id, migrations } = match installed::<E>(connection).await? {
        Some(ledger) => ledger,
        None => Installed { id: random().map_err(Failure::new)?, migrations: 0 },
    };
    let prefix = E::PREFIX;
    for (additions, script) in (0_u32..).zip(E::MIGRATIONS).skip(migrations) {
        connection.script(script).await?;
        let (record, value) = if additions == 0 {
            (format!("insert into {prefix}ledger (id, version) values ($1, {VERSION})"), id.as_slice().into())
        } else {
            (format!("update {prefix}ledger set additions = $1"), additions.into())
        };
        connection.fetch(&record.into(), &[value]).await?;
    }
    connection.commit_migration().await?;
    Ok(id)
}

/// Refuses a ledger of a later version.
async fn installed<E: Engine>(connection: &mut E::Connection) -> Result<Option<Installed>, Failure> {
    let columns = connection.script(E::LEDGER_COLUMNS).await?;
    if columns.is_empty() {
        return Ok(None);
    }
    let has_additions = columns.iter().any(|column| matches!(column.text("name"), Ok("additions")));
    let additions = if has_additions { "additions" } else { "cast(0 as bigint) as additions" };
    let table = format!("{}ledger", E::PREFIX);
    let rows = connection.fetch(&format!("select id, version, {additions} from {table}").into(), &[]).await?;
    let [row] = rows.as_slice() else {
        return Err(Failure::new(format!("the table {table} has {} rows, and should have one", rows.len())));
    };
    let version: u32 = row.number("version")?;
    if version > VERSION {
        return Err(Failure::new(format!(
            "its schema is version {version}, from a newer contract-runtime; this one knows up to version {VERSION}"
        )));
    }
    let additions: u16 = row.number("additions")?;
    Ok(Some(Installed { id: row.array("id")?, migrations: 1 + usize::from(additions) }))
}
