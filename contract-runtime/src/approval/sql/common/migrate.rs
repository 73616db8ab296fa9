//! Creating a ledger's tables, and bringing them up to date.

use sqlx::Connection;

use super::{Columns, Engine, Failure, Value};
use crate::approval::ledger::random;

/// The one row of the `ledger` table.
struct Installed {
    version: usize,
    id: [u8; 16],
}

/// Gives a connection to a database of the present version, and the ledger's id.
pub(super) async fn open<E: Engine>(engine: &E) -> Result<(E::Connection, [u8; 16]), Failure> {
    let mut connection = engine.connect(true).await?;
    match migrate::<E>(&mut connection).await {
        Ok(id) => Ok((connection, id)),
        Err(failure) => {
            // Closing rolls back, and removes SQLite's working files.
            let _ = connection.close().await;
            Err(failure)
        }
    }
}

/// Gives one more connection, if the database is still the ledger that was opened.
pub(super) async fn reopen<E: Engine>(engine: &E, id: [u8; 16]) -> Result<E::Connection, Failure> {
    let mut connection = engine.connect(false).await?;
    match installed::<E>(&mut connection).await? {
        Some(ledger) if ledger.id == id && ledger.version == E::MIGRATIONS.len() => Ok(connection),
        _ => Err(Failure::new("the ledger was removed or replaced after this process opened it")),
    }
}

async fn migrate<E: Engine>(connection: &mut E::Connection) -> Result<[u8; 16], Failure> {
    // A ledger that is up to date needs no lock, and no right to create anything.
    let found = installed::<E>(connection).await?;
    E::adopt(connection, found.is_some()).await?;
    if let Some(ledger) = found.filter(|ledger| ledger.version == E::MIGRATIONS.len()) {
        return Ok(ledger.id);
    }

    E::script(connection, E::BEGIN_MIGRATION).await?;
    let Installed { version, id } = match installed::<E>(connection).await? {
        Some(ledger) => ledger,
        None => Installed { version: 0, id: random().map_err(Failure::new)? },
    };
    let record = format!(
        "insert into {}ledger (id, version) values ($1, $2) on conflict (id) do update set version = $2",
        E::PREFIX
    )
    .into();
    for (reached, script) in (1_u32..).zip(E::MIGRATIONS).skip(version) {
        E::script(connection, script).await?;
        E::fetch(connection, &record, &[Value::Bytes(Some(&id)), reached.into()]).await?;
    }
    E::script(connection, "commit").await?;
    Ok(id)
}

/// Refuses a ledger of a later version.
async fn installed<E: Engine>(connection: &mut E::Connection) -> Result<Option<Installed>, Failure> {
    if E::script(connection, E::IS_INSTALLED).await?.is_empty() {
        return Ok(None);
    }
    let table = format!("{}ledger", E::PREFIX);
    let rows = E::fetch(connection, &format!("select id, version from {table}").into(), &[]).await?;
    let [row] = rows.as_slice() else {
        return Err(Failure::new(format!("the table {table} has {} rows, and should have one", rows.len())));
    };
    let (version, known) = (row.number("version")?, E::MIGRATIONS.len());
    if version > known {
        return Err(Failure::new(format!(
            "its schema is version {version}, from a newer contract-runtime; this one knows up to version {known}"
        )));
    }
    Ok(Some(Installed { version, id: row.array("id")? }))
}
