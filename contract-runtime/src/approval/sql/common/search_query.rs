//! From a [`Search`] to a query that walks one index.
//!
//! A condition that must not sway the planner is written on an expression, such as `lapses_at + 0`.

use super::{engine::Engine, value::Values};
use crate::{
    approval::backend::{Order, Search, Timestamp},
    tool::ProposalState,
};

/// A time and an id, as an index orders them.
type Place<'a> = (Timestamp, &'a [u8]);

const BELOW_ALL_IDS: &[u8] = &[];
const ABOVE_ALL_IDS: &[u8] = &[u8::MAX; 17];
const EARLIEST: Timestamp = Timestamp::from_micros(i64::MIN);
const LATEST: Timestamp = Timestamp::from_micros(i64::MAX);

pub(super) struct SearchQuery<'a> {
    search: &'a Search,
    /// Whether it walks the index `by_lapse`, and not one in order of creation.
    by_lapse: bool,
    /// The name of each member of `terms` that is asked for, and its text up to the next member's name.
    members: Vec<(&'static str, String)>,
}

impl<'a> SearchQuery<'a> {
    pub(super) fn new(search: &'a Search, by_lapse: bool) -> Self {
        let mut members = Vec::new();
        for (name, wanted) in [("target", &search.target), ("tool", &search.tool)] {
            if let Some(wanted) = wanted {
                members.push((name, format!("\"{name}\":{},\"", serde_json::Value::from(wanted.as_str()))));
            }
        }
        Self { search, by_lapse, members }
    }

    /// The query for these `columns` of the rows.
    pub(super) fn sql<E: Engine>(&'a self, columns: &str, values: &mut Values<'a>) -> String {
        let Self { search, by_lapse, .. } = *self;
        let mut conditions = self.filters::<E>(values);
        let (mut created, mut lapses) = (self.created(), self.lapses());
        if let Some((time, id)) = &search.after {
            let place = (*time, id.as_bytes().as_slice());
            match search.order {
                Order::Newest => created.1 = created.1.min(place),
                Order::Oldest => created.0 = created.0.max(place),
                Order::Soonest => lapses.0 = lapses.0.max(place),
            }
        }
        conditions.push(between(if by_lapse { "created_at + 0" } else { "created_at" }, created, values));
        if by_lapse {
            conditions
                .push(format!("lapses_at + 0 is not null and {}", between("lapses_at", lapses, values)));
        } else if asks_about_lapses(search) {
            conditions.push(between("lapses_at + 0", lapses, values));
        }

        let rows = format!("from {}proposals where {}", E::PREFIX, conditions.join(" and "));
        let limit = values.add(search.limit);
        match search.order {
            Order::Newest => {
                format!("select {columns} {rows} order by created_at desc, id desc limit {limit}")
            }
            Order::Oldest => format!("select {columns} {rows} order by created_at, id limit {limit}"),
            Order::Soonest if by_lapse => {
                format!("select {columns} {rows} order by lapses_at, id limit {limit}")
            }
            Order::Soonest => format!(
                "select {columns} from (select * {rows} order by created_at, id limit {}) as few \
                 order by lapses_at, id limit {limit}",
                i64::MAX
            ),
        }
    }

    /// The conditions besides those on times. The narrowest filter picks the index.
    fn filters<E: Engine>(&'a self, values: &mut Values<'a>) -> Vec<String> {
        let search = self.search;
        let (tenant, state) = (values.add(&search.tenant), values.add(search.state));
        let (mut conditions, mut keys) = (Vec::new(), Vec::new());
        if let Some(call) = &search.call {
            keys.push(("call", format!("call = {}", values.add(call))));
        }
        if let Some(principal) = &search.principal {
            keys.push(("principal", format!("principal = {}", values.add(principal))));
        }
        conditions.extend(keys.iter().map(|(_, condition)| format!("({condition}) is true")));
        for (name, text) in &self.members {
            let (marker, text) = (format!("'\"{name}\":\"'"), values.add(text.as_str()));
            conditions
                .push(format!("substr(terms, {}(terms, {marker}), length({text})) = {text}", E::POSITION));
            keys.push((
                name,
                format!("{} = {}", E::member_key("terms", &marker), E::member_key(&text, &marker)),
            ));
        }
        let narrowest = ["call", "target", "principal", "tool"]
            .iter()
            .find_map(|wanted| keys.iter().find(|(name, _)| name == wanted));
        conditions.push(match narrowest {
            Some((_, key)) if !self.by_lapse && has_filter_indexes(search.state) => format!(
                "tenant = {tenant} and {key} and state || '' = {state} and state not in ('approved', 'running')"
            ),
            _ => format!("tenant = {tenant} and state in ({state})"),
        });
        conditions
    }

    fn created(&self) -> (Place<'a>, Place<'a>) {
        let Search { since, until, .. } = *self.search;
        (
            (since.unwrap_or(EARLIEST), BELOW_ALL_IDS),
            until.map_or((LATEST, ABOVE_ALL_IDS), |until| (until, BELOW_ALL_IDS)),
        )
    }

    fn lapses(&self) -> (Place<'a>, Place<'a>) {
        let Search { lapses_after, lapsed_by, .. } = *self.search;
        (
            lapses_after.map_or((EARLIEST, BELOW_ALL_IDS), |after| (after, ABOVE_ALL_IDS)),
            (lapsed_by.unwrap_or(LATEST), ABOVE_ALL_IDS),
        )
    }
}

fn between<'a>(time: &str, (low, high): (Place<'a>, Place<'a>), values: &mut Values<'a>) -> String {
    let [low, high] = [low, high].map(|(time, id)| format!("({}, {})", values.add(time), values.add(id)));
    format!("({time}, id) > {low} and ({time}, id) < {high}")
}

fn has_filter_indexes(state: ProposalState) -> bool {
    !matches!(state, ProposalState::Approved | ProposalState::Running)
}

pub(super) fn asks_about_lapses(search: &Search) -> bool {
    search.lapses_after.is_some() || search.lapsed_by.is_some()
}

pub(super) fn has_indexed_filter(search: &Search) -> bool {
    let Search { call, principal, target, tool, state, .. } = search;
    (call.is_some() || principal.is_some() || target.is_some() || tool.is_some())
        && has_filter_indexes(*state)
}
