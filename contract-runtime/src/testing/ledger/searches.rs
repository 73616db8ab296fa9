//! [`Searches`] against [`Search::matches`], which defines them.

use serde_json::json;

use super::table::{Table, at, key, next, row};
use crate::approval::{
    ProposalState::{self, Approved, Denied, Expired, Pending, Running},
    ledger::{Order, Row, Search, Searches},
};

/// Far ahead, so that no other check finds these rows due.
const LAPSE: i64 = 1 << 60;

pub(super) async fn check(table: &Table, searches: &dyn Searches) {
    each_filter_holds_in_each_order(table, searches).await;
    many_rows_lapse_in_another_order_than_they_came(table, searches).await;
    states_come_in_one_answer(table, searches).await;
}

/// Terms as the library writes them: compact, and in this order.
fn terms(tool: &str, target: &str) -> String {
    let (decoy, tool, target) = (json!(r#","tool":"a","target":"",""#), json!(tool), json!(target));
    format!(
        r#"{{"principal":{{"id":{decoy}}},"tool":{tool},"version":"1","target":{target},"summary":null}}"#
    )
}

/// Follows a search through its first pages.
async fn agrees(searches: &dyn Searches, rows: &[Row], mut search: Search) {
    for _ in 0..2 {
        let order = search.order;
        let mut expected: Vec<_> = rows.iter().filter(|row| search.matches(row)).collect();
        expected.sort_by(|one, other| order.compare(order.place(one), order.place(other)));
        expected.truncate(search.limit as usize);
        let found = searches.search(&search).await.expect("search answers");
        assert!(found.iter().eq(expected.iter().copied()), "the rows of {search:?}");
        let count = searches.count(&search).await.expect("count answers");
        assert_eq!(count as usize, expected.len(), "the count of {search:?}");
        let Some(last) = found.last() else { return };
        search.after = Some(order.place(last));
    }
}

async fn each_filter_holds_in_each_order(table: &Table, searches: &dyn Searches) {
    let long = "é".repeat(3000);
    let targets = ["", "a", "a\0b", "a\0c", "a\",\"", "a\\", &format!("{long}1"), &format!("{long}2")];
    let (tenant, askers, repeated, mut rows) = (key(), [key(), key()], key(), Vec::new());
    for (time, number) in (0..30_i64).zip(0_usize..) {
        let state = [Pending, Approved, Denied][number % 3];
        let made = Row {
            tenant: if number % 11 == 10 { key() } else { tenant },
            principal: askers[number % 2],
            call: if state == Denied && number < 20 { repeated } else { key() },
            created_at: at(100 + time % 5),
            lapses_at: Some(at(LAPSE + time % 7)),
            terms: terms(["a", "ab"][number / 4 % 2], targets[number % targets.len()]).into(),
            ..row()
        };
        rows.push(table.put(made, state).await);
    }
    rows.push(table.put(Row { tenant, terms: "damaged".into(), ..row() }, Pending).await);

    for state in [Pending, Approved, Denied] {
        let all = Search::new(tenant, state, 3);
        let mut filters = vec![
            Search { lapsed_by: Some(at(LAPSE + 3)), ..all.clone() },
            Search { since: Some(at(101)), until: Some(at(104)), ..all.clone() },
            Search { principal: Some(askers[0]), ..all.clone() },
            Search { call: Some(repeated), ..all.clone() },
            Search { call: Some(rows[3].call), principal: Some(askers[1]), ..all.clone() },
            Search { tool: Some("a".to_owned()), ..all.clone() },
            Search { tool: Some("ab".to_owned()), target: Some("a".to_owned()), ..all.clone() },
        ];
        filters.extend(targets.map(|target| Search { target: Some(target.to_owned()), ..all.clone() }));
        filters.push(all);
        for filter in filters {
            let live = Search { lapses_after: Some(at(LAPSE + 1)), ..filter.clone() };
            agrees(searches, &rows, Search { order: Order::Oldest, ..filter }).await;
            agrees(searches, &rows, Search { order: Order::Soonest, ..live.clone() }).await;
            agrees(searches, &rows, live).await;
        }
        agrees(searches, &rows, Search::new(tenant, state, 100)).await;
    }
}

async fn many_rows_lapse_in_another_order_than_they_came(table: &Table, searches: &dyn Searches) {
    let (tenant, mut rows) = (key(), Vec::new());
    for time in 0..300 {
        let made =
            Row { tenant, created_at: at(time), lapses_at: Some(at(LAPSE + time + time % 3 * 7)), ..row() };
        table.insert(&made, u32::MAX).await;
        rows.push(made);
    }
    for time in [0, 20, 21, 290, 291, 400].map(|time| Some(at(LAPSE + time))) {
        for order in [Order::Newest, Order::Oldest] {
            let all = Search { order, ..Search::new(tenant, Pending, 12) };
            agrees(searches, &rows, Search { lapses_after: time, ..all.clone() }).await;
            agrees(searches, &rows, Search { lapsed_by: time, ..all }).await;
        }
    }
}

async fn states_come_in_one_answer(table: &Table, searches: &dyn Searches) {
    let mut expected = Vec::new();
    for &state in ProposalState::ALL {
        expected.push((table.put(row(), state).await.id, state));
    }
    let overdue = table.put(Row { lapses_at: Some(at(60)), ..row() }, Pending).await;
    let late = table.put(Row { lapses_at: Some(at(60)), ..row() }, Running).await;
    expected.extend([(overdue.id, Expired), (late.id, Running)]);
    expected.sort_unstable();

    let asked: Vec<_> = expected.iter().map(|&(id, _)| id).chain((0..2000).map(|_| row().id)).collect();
    let mut states = searches.states(&asked).await.expect("states answers");
    states.sort_unstable();
    assert_eq!(states, expected, "each row that exists has its state, and only a pending one expires");
    assert_eq!(searches.states(&[]).await.expect("states answers"), []);
    for row in [overdue, late] {
        assert!(table.update(&next(&row, Expired), None).await);
    }
}
