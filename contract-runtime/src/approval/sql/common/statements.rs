//! The SQL that all engines share. Each condition on `state` is spelt as in its index, or SQLite would not use it.

use std::{array, sync::Arc};

use super::Engine;

pub(crate) const COLUMNS: &str = "id, revision, state, tenant, principal, call, target, effect, \
    created_at, changed_at, lapses_at, arguments, terms, progress, seal";

/// The values of [`COLUMNS`] in an insert.
pub(crate) const NEW_VALUES: &str = "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15";

/// The end of an update: its assignments and its conditions. `clock` is an expression for the time.
pub(crate) fn swap(clock: &str) -> String {
    format!(
        "revision = $2, state = $3, changed_at = $4, lapses_at = $5, progress = $6, seal = $7 \
         where id = $1 and revision = $2 - 1 and ($9 is null or {clock} < $9)"
    )
}

/// The rows that each field of a lookup asks for. Where a search is ordered, `= $2` would make SQLite prepare the
/// statement anew for each value, and `in ($2)` does not.
const SEARCHES: [&[&str]; 4] = [
    &["id = $1"],
    &[
        "call = $2 and state in ('pending', 'approved', 'running', 'uncertain')",
        "call in ($2) and state in ('denied', 'revoked') order by changed_at desc limit 1",
    ],
    &["target = $3 and state in ('running', 'uncertain')"],
    &["effect in ($4) and state = 'succeeded' order by changed_at desc limit 1"],
];

pub(super) struct Statements {
    /// One for each set of [`SEARCHES`], by its bits.
    find: [Arc<str>; 1 << SEARCHES.len()],
    pub(super) insert: Arc<str>,
    pub(super) update: Arc<str>,
    pub(super) list: Arc<str>,
    pub(super) due: Arc<str>,
    pub(super) events: Arc<str>,
    pub(super) prune: Arc<str>,
}

impl Statements {
    pub(super) fn new<E: Engine>() -> Self {
        let prefix = E::PREFIX;
        let rows = |condition: &str| format!("select {COLUMNS} from {prefix}proposals where {condition}");
        let find = |bits: usize| {
            let chosen = SEARCHES.iter().enumerate().filter(|(field, _)| bits >> field & 1 == 1);
            let parts = chosen
                .flat_map(|(_, conditions)| *conditions)
                .map(|condition| format!("select * from ({}) as part", rows(condition)));
            E::find(parts.reduce(|all, part| format!("{all} union all {part}"))).into()
        };
        Self {
            find: array::from_fn(find),
            insert: E::insert().into(),
            update: E::update().into(),
            list: rows(
                "tenant = $1 and state = $2 and (created_at, id) < ($3, $4) \
                 order by created_at desc, id desc limit $5",
            )
            .into(),
            due: rows("($1 is null or tenant = $1) and lapses_at <= $2 order by lapses_at limit $3").into(),
            events: format!(
                "select event from {prefix}events \
                 where proposal = (select number from {prefix}proposals where id = $1) order by position"
            )
            .into(),
            prune: E::prune(&format!(
                "select id from {prefix}proposals \
                 where state not in ('pending', 'approved', 'running', 'uncertain') and changed_at <= $1 \
                 order by changed_at limit $2"
            ))
            .into(),
        }
    }

    /// The statement for a lookup that has these of id, call, target and effect.
    pub(super) fn find(&self, fields: [bool; SEARCHES.len()]) -> &Arc<str> {
        &self.find[fields.iter().rev().fold(0, |bits, &is_set| bits << 1 | usize::from(is_set))]
    }
}
