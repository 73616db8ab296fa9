//! From a statement's result to a [`Row`].

use sqlx::{ColumnIndex, Decode, Type};

use super::failure::Failure;
use crate::{
    approval::backend::{Row, Timestamp},
    tool::{Digest, ProposalId},
};

pub(crate) const COLUMNS: &str = "id, revision, state, tenant, principal, call, target, effect, \
    created_at, changed_at, lapses_at, arguments, terms, progress, seal";

/// The values of [`COLUMNS`] in an insert.
pub(crate) const NEW_VALUES: &str = "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15";

/// One row of a statement's result.
pub(crate) trait Columns {
    fn integer(&self, name: &str) -> Result<Option<i64>, Failure>;
    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>, Failure>;
    fn text(&self, name: &str) -> Result<&str, Failure>;

    fn number<T: TryFrom<i64>>(&self, name: &str) -> Result<T, Failure> {
        self.integer(name)?.and_then(|number| number.try_into().ok()).ok_or_else(|| damaged(name))
    }

    fn array<const N: usize>(&self, name: &str) -> Result<[u8; N], Failure> {
        self.bytes(name)?.and_then(|bytes| bytes.try_into().ok()).ok_or_else(|| damaged(name))
    }
}

impl<R: sqlx::Row> Columns for R
where
    for<'a> &'a str: ColumnIndex<R> + Decode<'a, R::Database> + Type<R::Database>,
    for<'a> Vec<u8>: Decode<'a, R::Database> + Type<R::Database>,
    for<'a> i64: Decode<'a, R::Database> + Type<R::Database>,
{
    fn integer(&self, name: &str) -> Result<Option<i64>, Failure> {
        Ok(self.try_get(name)?)
    }

    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self.try_get(name)?)
    }

    fn text(&self, name: &str) -> Result<&str, Failure> {
        Ok(self.try_get(name)?)
    }
}

fn damaged(column: &str) -> Failure {
    Failure::new(format!("the column `{column}` holds a value that no ledger writes"))
}

/// Leaves out a row without an id, which only carries the time.
pub(super) fn proposals(found: &[impl Columns]) -> Result<Vec<Row>, Failure> {
    let mut rows = Vec::with_capacity(found.len());
    for columns in found {
        if columns.bytes("id")?.is_some() {
            let id = ProposalId::from_bytes(columns.array("id")?);
            let named = |cause| Failure::new(format!("proposal {id} cannot be read: {cause}"));
            rows.push(proposal(id, columns).map_err(named)?);
        }
    }
    Ok(rows)
}

fn proposal(id: ProposalId, columns: &impl Columns) -> Result<Row, Failure> {
    let hash = |name| columns.array(name).map(Digest::from_bytes);
    let time = |name| columns.number(name).map(Timestamp::from_micros);
    Ok(Row {
        id,
        revision: columns.number("revision")?,
        state: columns.text("state")?.parse().map_err(|_| damaged("state"))?,
        tenant: hash("tenant")?,
        principal: hash("principal")?,
        call: hash("call")?,
        target: hash("target")?,
        effect: hash("effect")?,
        created_at: time("created_at")?,
        changed_at: time("changed_at")?,
        lapses_at: columns.integer("lapses_at")?.map(Timestamp::from_micros),
        arguments: columns.text("arguments")?.into(),
        terms: columns.text("terms")?.into(),
        progress: columns.text("progress")?.into(),
        seal: columns.text("seal")?.to_owned(),
    })
}
