//! The SQL of the operations that every ledger has. Each condition on `state` is spelt as in its index, or SQLite
//! would not use it.

use std::{array, sync::Arc};

use super::{columns::COLUMNS, engine::Engine};

/// The rows that each field of a lookup asks for. Where a search is ordered, `= $2` would make SQLite prepare the
/// statement anew for each value, and `in ($2)` does not.
const LOOKUPS: [&[&str]; 5] = [
    &["id = $1"],
    &[
        "call = $2 and state in ('pending', 'approved', 'running', 'uncertain')",
        "call in ($2) and state in ('denied', 'revoked') order by changed_at desc limit 1",
    ],
    &["target = $3 and state in ('running', 'uncertain')"],
    &["effect in ($4) and state = 'succeeded' order by changed_at desc limit 1"],
    &[
        "target in ($5) and state || '' in ('pending', 'approved') order by lapses_at desc limit 1",
        "target in ($5) and state || '' in ('denied', 'revoked') order by changed_at desc limit 1",
    ],
];

pub(super) struct Statements {
    /// One for each set of [`LOOKUPS`], by its bits.
    find: [Arc<str>; 1 << LOOKUPS.len()],
    pub(super) insert: Arc<str>,
    pub(super) update: Arc<str>,
    pub(super) due: Arc<str>,
    pub(super) due_in_tenant: Arc<str>,
    pub(super) events: Arc<str>,
    pub(super) prune: Arc<str>,
}

impl Statements {
    pub(super) fn new<E: Engine>() -> Self {
        let prefix = E::PREFIX;
        let rows = |condition: &str| format!("select {COLUMNS} from {prefix}proposals where {condition}");
        let part = |condition: &str| format!("select * from ({}) as part", rows(condition));
        let find = |bits: usize| {
            let mut parts = Vec::new();
            for (field, conditions) in LOOKUPS.iter().enumerate() {
                if bits >> field & 1 == 1 {
                    parts.extend(conditions.iter().map(|condition| part(condition)));
                }
            }
            E::find((!parts.is_empty()).then(|| parts.join(" union all "))).into()
        };
        let due_in_state = ["pending", "approved", "running"].map(|state| {
            part(&format!(
                "tenant = $3 and state = '{state}' and lapses_at + 0 is not null and lapses_at <= $1 \
                 order by lapses_at, id limit $2"
            ))
        });
        Self {
            find: array::from_fn(find),
            insert: E::insert().into(),
            update: E::update().into(),
            due: rows("lapses_at <= $1 order by lapses_at limit $2").into(),
            due_in_tenant: format!("{} limit $2", due_in_state.join(" union all ")).into(),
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

    /// The statement for a lookup that has these of its fields.
    pub(super) fn find(&self, fields: [bool; LOOKUPS.len()]) -> &Arc<str> {
        &self.find[fields.iter().rev().fold(0, |bits, &is_set| bits << 1 | usize::from(is_set))]
    }
}
