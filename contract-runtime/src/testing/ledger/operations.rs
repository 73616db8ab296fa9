//! Each operation against what the trait says of it.

use std::{cmp::Reverse, time::Duration};

use super::{
    support::at_once,
    table::{NO_CAP, RACERS, Table, at, ids, key, next, row},
};
use crate::approval::{
    ProposalState,
    ProposalState::{Approved, Denied, Pending, Revoked, Running, Succeeded, Uncertain},
    ledger::{Insertion, Listing, Lookup, Row},
};

pub(super) async fn check(table: &Table) {
    rows_come_back_unchanged(table).await;
    an_update_needs_the_last_revision(table).await;
    an_update_can_be_too_late(table).await;
    the_unique_rules_hold_in_every_state(table).await;
    the_cap_counts_open_rows_that_have_not_lapsed(table).await;
    a_lookup_finds_holders_and_the_latest(table).await;
    listings_are_ordered_and_paged(table).await;
    due_rows_are_found(table).await;
    only_old_finished_rows_are_pruned(table).await;
    races_have_one_winner(table).await;
}

async fn rows_come_back_unchanged(table: &Table) {
    // Spacing, order, escapes and normal forms must all survive, so a JSON column will not do.
    let odd =
        format!("{{\"z\": \"\\u0000 ' \\\\ % e\u{301} \u{202e} 🧾\",  \"a\":\"{}\"}}", "x".repeat(1 << 20));
    let (arguments, terms, seal) = (odd.as_str().into(), odd.as_str().into(), "k.x".to_owned());
    let first = Row { arguments, terms, seal, created_at: at(1_700_000_000_000_001), ..row() };
    assert!(table.get(first.id).await.is_none(), "an unknown id finds nothing");
    assert!(table.events(first.id).await.is_empty(), "an unknown id has no events");
    assert_eq!(table.insert(&first, NO_CAP).await, Insertion::Stored);
    assert!(table.get(first.id).await.as_ref() == Some(&first), "an inserted row comes back unchanged");

    let second =
        Row { progress: odd.as_str().into(), seal: String::new(), changed_at: at(7), ..next(&first, Denied) };
    assert!(table.0.update(&second, &odd, None).await.expect("update answers"));
    assert!(table.get(first.id).await == Some(second), "an updated row comes back unchanged");
    assert!(table.events(first.id).await == [r#""1""#, &odd], "events come back unchanged");
    assert_eq!(table.insert(&first, NO_CAP).await, Insertion::Duplicate, "an id is stored once");
    assert_eq!(table.0.id(), table.0.id(), "a ledger's id stays the same");
}

async fn an_update_needs_the_last_revision(table: &Table) {
    assert!(!table.update(&next(&row(), Approved), None).await, "an update never creates a row");
    let mut current = table.put(row(), Approved).await;
    for revision in [1, 2, 4] {
        let outdated = Row { revision, ..next(&current, Revoked) };
        assert!(!table.update(&outdated, None).await, "revision {revision} does not follow 2");
    }
    assert_eq!(table.get(current.id).await.as_ref(), Some(&current), "a refused update changes nothing");
    for state in [Running, Approved].repeat(5) {
        current = next(&current, state);
        assert!(table.update(&current, None).await);
    }
    let expected: Vec<_> = (1..=12).map(|revision| format!(r#""{revision}""#)).collect();
    assert_eq!(table.events(current.id).await, expected, "each change has one event, in order");
}

async fn an_update_can_be_too_late(table: &Table) {
    let snapshot = table.0.find(Lookup::default()).await.expect("find answers");
    assert_eq!(snapshot.rows, [], "an empty lookup finds nothing");
    assert!(snapshot.now > at(1_000_000_000_000_000), "the clock counts microseconds since 1970");
    let claimed = next(&table.put(row(), Approved).await, Running);
    assert!(!table.update(&claimed, Some(snapshot.now)).await, "an update at or after `before` is refused");
    assert_eq!(table.events(claimed.id).await.len(), 2, "a late update leaves no event");
    let in_time = snapshot.now.plus(Duration::from_hours(1));
    assert!(table.update(&claimed, Some(in_time)).await, "an update before `before` is made");
}

async fn the_unique_rules_hold_in_every_state(table: &Table) {
    for &state in ProposalState::ALL {
        let holder = table.put(row(), state).await;
        let same_call = Row { call: holder.call, ..row() };
        let expected = if state.is_finished() { Insertion::Stored } else { Insertion::Duplicate };
        assert_eq!(table.insert(&same_call, NO_CAP).await, expected, "the same call beside a {state} row");
        assert_eq!(table.events(same_call.id).await.len(), usize::from(state.is_finished()));

        let claimed = next(&table.put(Row { target: holder.target, ..row() }, Approved).await, Running);
        assert_eq!(table.update(&claimed, None).await, !state.is_fencing(), "a claim beside a {state} row");
        assert_eq!(table.events(claimed.id).await.len(), 3 - usize::from(state.is_fencing()));
    }
}

async fn the_cap_counts_open_rows_that_have_not_lapsed(table: &Table) {
    let principal = key();
    let own = || Row { principal, ..row() };
    for &state in ProposalState::ALL {
        table.put(own(), state).await;
    }
    table.put(Row { lapses_at: Some(at(100)), ..own() }, Pending).await;
    table.put(Row { lapses_at: Some(at(101)), ..own() }, Pending).await;
    let refused = own();
    assert_eq!(table.insert(&refused, 3).await, Insertion::Full, "three rows count towards the cap");
    assert_eq!(table.get(refused.id).await, None, "a refused row is not stored");
    assert_eq!(table.insert(&own(), 4).await, Insertion::Stored, "only three rows count towards the cap");
    assert_eq!(table.insert(&row(), 1).await, Insertion::Stored, "each principal has a cap of its own");
    assert_eq!(table.insert(&row(), 0).await, Insertion::Full, "a cap of zero admits nothing");
}

async fn a_lookup_finds_holders_and_the_latest(table: &Table) {
    let (call, target, effect) = (key(), key(), key());
    let alike = |time| Row { call, target, effect, changed_at: at(time), ..row() };
    let (refused, succeeded) = (table.put(alike(300), Revoked).await, table.put(alike(300), Succeeded).await);
    for &state in ProposalState::ALL.iter().filter(|state| state.is_finished()) {
        table.put(alike(if state.is_refused() || state == Succeeded { 200 } else { 400 }), state).await;
    }
    let open = table.put(alike(100), Approved).await;
    let fence = table.put(Row { call: key(), ..alike(100) }, Uncertain).await;

    let none = Lookup::default();
    for (lookup, expected) in [
        (Lookup { call: Some(call), ..none }, vec![&open, &refused]),
        (Lookup { call: Some(fence.call), ..none }, vec![&fence]),
        (Lookup { target: Some(target), ..none }, vec![&fence]),
        (Lookup { effect: Some(effect), ..none }, vec![&succeeded]),
        (Lookup { id: Some(open.id), target: Some(target), ..none }, vec![&open, &fence]),
        (
            Lookup { id: None, call: Some(call), target: Some(target), effect: Some(effect), ..none },
            vec![&open, &refused, &fence, &succeeded],
        ),
        (
            Lookup { id: Some(open.id), call: Some(key()), target: Some(key()), effect: Some(key()), ..none },
            vec![&open],
        ),
    ] {
        let expected: Vec<Row> = expected.into_iter().cloned().collect();
        assert_eq!(ids(&table.find(lookup).await), ids(&expected), "the rows of {lookup:?}");
    }
    let denied = table.put(row(), Denied).await;
    assert_eq!(
        table.find(Lookup { call: Some(denied.call), ..none }).await.pop(),
        Some(denied),
        "a denial is found"
    );
}

async fn listings_are_ordered_and_paged(table: &Table) {
    let (tenant, mut expected) = (key(), Vec::new());
    for time in [300, 100, 200, 200, 200, 200, 400] {
        expected.push(table.put(Row { tenant, created_at: at(time), ..row() }, Approved).await);
    }
    table.put(Row { tenant, ..row() }, Pending).await;
    table.put(row(), Approved).await;
    expected.sort_by_key(|row| Reverse((row.created_at, row.id)));

    let mut below = None;
    for page in expected.chunks(3).chain([&[][..]]) {
        let listed = table.0.list(Listing { tenant, state: Approved, below, limit: 3 }).await;
        assert_eq!(listed.expect("list answers"), page, "a page has one tenant and state, newest first");
        below = page.last().map(|row| (row.created_at, row.id));
    }
}

async fn due_rows_are_found(table: &Table) {
    let (tenant, mut due) = (key(), Vec::new());
    let lapsing = |time| Row { tenant, lapses_at: Some(at(time)), ..row() };
    for state in [Pending, Approved, Running] {
        due.push(table.put(lapsing(50), state).await);
    }
    let later = table.put(lapsing(51), Pending).await;
    table.put(lapsing(50), Uncertain).await;
    let foreign = table.put(Row { tenant: key(), ..lapsing(50) }, Pending).await;

    let found = async |tenant, limit| table.0.due(tenant, at(50), limit).await.expect("due answers");
    assert_eq!(ids(&found(Some(tenant), 100).await), ids(&due), "a tenant's rows that have lapsed by then");
    assert_eq!(found(Some(tenant), 2).await.len(), 2, "no more due rows than the limit");
    let everyone = found(None, 10_000).await;
    assert!(due.iter().chain([&foreign]).all(|row| everyone.contains(row)), "every tenant's due rows");
    assert!(!everyone.contains(&later), "a row that lapses later is not due");
    for row in due.iter().chain([&later, &foreign]) {
        assert!(table.update(&next(row, ProposalState::Expired), None).await);
    }
}

async fn only_old_finished_rows_are_pruned(table: &Table) {
    let prune = async |limit| table.0.prune(at(5), limit).await.expect("prune answers");
    let mut old = Vec::new();
    for &state in ProposalState::ALL {
        old.push(table.put(Row { changed_at: at(5), ..row() }, state).await);
    }
    let recent = table.put(Row { created_at: at(1), changed_at: at(6), ..row() }, Succeeded).await;

    assert_eq!(
        [prune(4).await, prune(4).await, prune(4).await],
        [4, 2, 0],
        "six finished rows go, four at a time"
    );
    for row in old {
        let (kept, state) = (!row.state.is_finished(), row.state);
        assert_eq!(table.get(row.id).await.is_some(), kept, "an old {state} row after pruning");
        assert_eq!(
            !table.events(row.id).await.is_empty(),
            kept,
            "the events of an old {state} row after pruning"
        );
    }
    assert!(table.get(recent.id).await.is_some(), "a row that changed later is kept");
}

async fn races_have_one_winner(table: &Table) {
    let stored = async |rows: Vec<Row>, cap| {
        let racers = rows.into_iter().map(|row| (table.clone(), row));
        let answers = at_once(racers.map(|(table, row)| async move { table.insert(&row, cap).await })).await;
        answers.into_iter().filter(|&answer| answer == Insertion::Stored).count()
    };
    let updated = async |rows: Vec<Row>| {
        let racers = rows.into_iter().map(|row| (table.clone(), row));
        let answers = at_once(racers.map(|(table, row)| async move { table.update(&row, None).await })).await;
        answers.into_iter().filter(|&made| made).count()
    };
    for _ in 0..4 {
        let shared = key();
        let same_call = (0..RACERS).map(|_| Row { call: shared, ..row() }).collect();
        assert_eq!(stored(same_call, NO_CAP).await, 1, "one call inserted many times at once");
        let same_principal = (0..RACERS).map(|_| Row { principal: shared, ..row() }).collect();
        assert_eq!(stored(same_principal, 3).await, 3, "many inserts at once under a cap of three");

        let claimed = next(&table.put(row(), Approved).await, Running);
        assert_eq!(updated(vec![claimed.clone(); RACERS]).await, 1, "one row updated many times at once");
        assert_eq!(table.events(claimed.id).await.len(), 3, "only the winner leaves an event");

        let mut same_target = Vec::new();
        for _ in 0..RACERS {
            same_target.push(next(&table.put(Row { target: shared, ..row() }, Approved).await, Running));
        }
        assert_eq!(updated(same_target).await, 1, "many claims on one target at once");
    }
}
