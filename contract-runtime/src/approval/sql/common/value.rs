//! The values of a statement.

use std::{sync::Arc, time::Duration};

use sqlx::{AssertSqlSafe, Database, Encode, Type, query::Query};

use crate::{
    approval::backend::{Row, Timestamp},
    tool::{Digest, ProposalId, ProposalState},
};

/// About 146,000 years, so that adding a duration to the clock cannot overflow.
const LONGEST_MICROS: i64 = i64::MAX / 2;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Integer(Option<i64>),
    /// Ids and hashes.
    Bytes(Option<&'a [u8]>),
    /// The name of a state or a listener, which is no secret.
    Name(&'a str),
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
    i64: |number| Self::Integer(Some(number));
    u32: |number| i64::from(number).into();
    Duration: |span| i64::try_from(span.as_micros()).unwrap_or(i64::MAX).min(LONGEST_MICROS).into();
    Timestamp: |time| Some(time).into();
    Option<Timestamp>: |time| Self::Integer(time.map(Timestamp::as_micros));
    &'a [u8]: |bytes| Self::Bytes(Some(bytes));
    &'a Digest: |hash| Some(hash).into();
    Option<&'a Digest>: |hash| Self::Bytes(hash.map(|hash| hash.as_bytes().as_slice()));
    &'a ProposalId: |id| Some(id).into();
    Option<&'a ProposalId>: |id| Self::Bytes(id.map(|id| id.as_bytes().as_slice()));
    ProposalState: |state| Self::Name(state.as_str());
    &'a str: |text| Self::Text(text);
}

/// The values of a statement that is being put together.
#[derive(Default)]
pub(super) struct Values<'a>(pub(super) Vec<Value<'a>>);

impl<'a> Values<'a> {
    /// Gives the value's placeholder.
    pub(super) fn add(&mut self, value: impl Into<Value<'a>>) -> String {
        self.0.push(value.into());
        format!("${}", self.0.len())
    }
}

pub(crate) fn query<'a, D>(sql: &Arc<str>, values: &[Value<'a>]) -> Query<'a, D, D::Arguments>
where
    D: Database,
    Option<i64>: Encode<'a, D> + Type<D>,
    Option<&'a [u8]>: Encode<'a, D> + Type<D>,
    &'a str: Encode<'a, D> + Type<D>,
{
    // Statements are put together from constants alone.
    let mut query = sqlx::query(AssertSqlSafe(Arc::clone(sql)));
    for value in values {
        query = match *value {
            Value::Integer(number) => query.bind(number),
            Value::Bytes(bytes) => query.bind(bytes),
            Value::Name(text) | Value::Text(text) => query.bind(text),
        };
    }
    query
}

/// `$1` to `$15` are the columns, `$16` is the event and `$17` the cap or the time limit.
pub(super) fn to_insert<'a>(row: &'a Row, event: &'a str, limit: Value<'a>) -> [Value<'a>; 17] {
    [
        (&row.id).into(),
        row.revision.into(),
        row.state.into(),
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
        limit,
    ]
}

/// `$1` to `$7` are the id and the columns that change, `$8` is the event and `$9` the time limit.
pub(super) fn to_update<'a>(row: &'a Row, event: &'a str, before: Option<Timestamp>) -> [Value<'a>; 9] {
    [
        (&row.id).into(),
        row.revision.into(),
        row.state.into(),
        row.changed_at.into(),
        row.lapses_at.into(),
        Value::Text(&row.progress),
        Value::Text(&row.seal),
        event.into(),
        before.into(),
    ]
}
