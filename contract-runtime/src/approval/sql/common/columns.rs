//! From a [`Row`] to a statement's values, and from a statement's columns back.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, ColumnIndex, Database, Decode, Encode, Type, query::Query};

use super::Failure;
use crate::{
    approval::ledger::{Row, Timestamp},
    tool::{Digest, ProposalId},
};

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Integer(Option<i64>),
    Bytes(Option<&'a [u8]>),
    Text(&'a str),
}

macro_rules! values_from {
    ($($type:ty: |$value:ident| $converted:expr;)*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from($value: $type) -> Self {
                $converted
            }
        }
    )*};
}

values_from! {
    u32: |number| Self::Integer(Some(number.into()));
    Timestamp: |time| Some(time).into();
    Option<Timestamp>: |time| Self::Integer(time.map(Timestamp::as_micros));
    &'a Digest: |hash| Some(hash).into();
    Option<&'a Digest>: |hash| Self::Bytes(hash.map(|hash| hash.as_bytes().as_slice()));
    &'a ProposalId: |id| Some(id).into();
    Option<&'a ProposalId>: |id| Self::Bytes(id.map(|id| id.as_bytes().as_slice()));
    &'a str: |text| Self::Text(text);
}

pub(crate) fn query<'a, D>(sql: &Arc<str>, values: &[Value<'a>]) -> Query<'a, D, D::Arguments>
where
    D: Database,
    Option<i64>: Encode<'a, D> + Type<D>,
    Option<&'a [u8]>: Encode<'a, D> + Type<D>,
    &'a str: Encode<'a, D> + Type<D>,
{
    // Statements are put together from constants alone.
    values.iter().fold(sqlx::query(AssertSqlSafe(Arc::clone(sql))), |query, value| match *value {
        Value::Integer(number) => query.bind(number),
        Value::Bytes(bytes) => query.bind(bytes),
        Value::Text(text) => query.bind(text),
    })
}

/// `$1` to `$15` are the columns, `$16` is the event and `$17` the cap.
pub(super) fn to_insert<'a>(row: &'a Row, event: &'a str, cap: u32) -> [Value<'a>; 17] {
    [
        (&row.id).into(),
        row.revision.into(),
        row.state.as_str().into(),
        (&row.tenant).into(),
        (&row.principal).into(),
        (&row.call).into(),
        (&row.target).into(),
        (&row.effect).into(),
        row.created_at.into(),
        row.changed_at.into(),
        row.lapses_at.into(),
        Value::Text(&row.arguments),
        Value::Text(&row.terms),
        Value::Text(&row.progress),
        Value::Text(&row.seal),
        event.into(),
        cap.into(),
    ]
}

/// `$1` to `$7` are the id and the columns that change, `$8` is the event and `$9` the time limit.
pub(super) fn to_update<'a>(row: &'a Row, event: &'a str, before: Option<Timestamp>) -> [Value<'a>; 9] {
    [
        (&row.id).into(),
        row.revision.into(),
        row.state.as_str().into(),
        row.changed_at.into(),
        row.lapses_at.into(),
        Value::Text(&row.progress),
        Value::Text(&row.seal),
        event.into(),
        before.into(),
    ]
}

/// One row of a statement's result.
pub(crate) trait Columns {
    fn integer(&self, name: &str) -> Result<Option<i64>, Failure>;
    fn bytes(&self, name: &str) -> Result<Option<&[u8]>, Failure>;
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
    for<'a> &'a [u8]: Decode<'a, R::Database> + Type<R::Database>,
    for<'a> i64: Decode<'a, R::Database> + Type<R::Database>,
{
    fn integer(&self, name: &str) -> Result<Option<i64>, Failure> {
        Ok(self.try_get(name)?)
    }

    fn bytes(&self, name: &str) -> Result<Option<&[u8]>, Failure> {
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
