//! [`Quotas`] against what their trait says.

use std::time::Duration;

use tokio::time::sleep;

use super::{
    support::at_once,
    table::{RACERS, Table, at, ids, key, next, row},
};
use crate::approval::{
    Digest,
    ProposalState::{self, Approved, Denied, NotApplied, Pending, Revoked, Running},
    ledger::{
        Charge, GrantRow, Lookup, Quotas, Row,
        Spending::{self, Over, Refused, Stored},
    },
};

const DAY: Duration = Duration::from_hours(24);

pub(super) async fn check(table: &Table, quotas: &dyn Quotas) {
    let till = Till { table, quotas };
    a_spend_is_all_or_nothing(&till).await;
    sums_are_exact(&till).await;
    a_row_gives_back_what_it_spent(&till).await;
    a_window_slides(&till).await;
    no_race_passes_a_limit(&till).await;
    grants_are_kept(quotas).await;
    a_contested_target_is_found(table).await;
}

struct Till<'a> {
    table: &'a Table,
    quotas: &'a dyn Quotas,
}

fn claimed() -> Row {
    Row { state: Running, ..row() }
}

fn charge(name: Digest, amount: u64, most: u64) -> Charge {
    Charge::new(name, amount, Some(most), DAY)
}

impl Till<'_> {
    async fn spend(&self, row: &Row, charges: &[Charge]) -> Spending {
        self.quotas.spend(row, "{}", None, charges).await.expect("spend answers")
    }

    async fn give_back(&self, row: &Row) -> bool {
        self.quotas.give_back(row, "{}").await.expect("give_back answers")
    }

    async fn spent(&self, name: Digest) -> u64 {
        self.quotas.spent(name, DAY).await.expect("spent answers")
    }
}

async fn a_spend_is_all_or_nothing(till: &Till<'_>) {
    let (wide, narrow, first) = (key(), key(), claimed());
    let charges = [charge(wide, 6, 100), charge(narrow, 6, 100), charge(narrow, 6, 11)];
    assert_eq!(till.spend(&first, &charges).await, Stored);
    assert_eq!(till.table.get(first.id).await.as_ref(), Some(&first), "a new row is stored with its spends");
    let second = next(&till.table.put(row(), Approved).await, Running);
    assert_eq!(till.spend(&second, &charges).await, Over, "every charge is checked");
    assert_eq!(
        till.spend(&claimed(), &[charge(key(), 2, 1)]).await,
        Over,
        "an amount can be too large alone"
    );

    let fits = [charge(wide, 5, 100), charge(narrow, 5, 11)];
    for (refused, why) in [
        (first.clone(), "a row that exists"),
        (Row { call: first.call, ..claimed() }, "a call that is unfinished"),
        (next(&till.table.put(Row { target: first.target, ..row() }, Approved).await, Running), "a fence"),
        (next(&second, Running), "a revision that does not follow"),
    ] {
        assert_eq!(till.spend(&refused, &fits).await, Refused, "{why}");
    }
    for late in [&second, &claimed()] {
        assert_eq!(till.quotas.spend(late, "{}", Some(at(1)), &fits).await.expect("spend answers"), Refused);
    }
    assert_eq!([till.spent(wide).await, till.spent(narrow).await], [6, 6], "only a stored row spends, once");
    assert_eq!(till.spend(&second, &fits).await, Stored, "a quota can be used up exactly");
    assert_eq!(till.table.events(second.id).await.len(), 3, "only a stored row leaves an event");
    assert_eq!(till.spend(&claimed(), &[Charge::new(narrow, 5, None, DAY)]).await, Stored);
    assert_eq!(till.spent(narrow).await, 16, "a charge without a most always fits");
    assert_eq!(till.spend(&claimed(), &[]).await, Stored, "a row may have no charges");
}

async fn sums_are_exact(till: &Till<'_>) {
    let (name, mut rows) = (key(), Vec::new());
    for amount in [u64::from(u32::MAX), 1, (1 << 63) - (1 << 32), (1 << 63) - 2] {
        assert_eq!(till.spend(&claimed(), &[charge(name, amount, u64::MAX)]).await, Stored);
    }
    assert_eq!(till.spent(name).await, u64::MAX - 1);
    assert_eq!(till.spend(&claimed(), &[charge(name, 2, u64::MAX)]).await, Over, "no sum is rounded");
    for _ in 0..3 {
        let made = claimed();
        assert_eq!(till.spend(&made, &[Charge::new(name, u64::MAX, None, Duration::MAX)]).await, Stored);
        rows.push(made);
    }
    assert_eq!(till.quotas.spent(name, Duration::MAX).await.expect("spent answers"), u64::MAX);
    assert_eq!(till.spend(&claimed(), &[charge(name, 1, u64::MAX)]).await, Over, "no sum wraps round");
    for made in rows {
        assert!(till.give_back(&next(&made, NotApplied)).await);
    }
    assert_eq!(till.spend(&claimed(), &[charge(name, 1, u64::MAX)]).await, Stored, "no sum is capped");
}

async fn a_row_gives_back_what_it_spent(till: &Till<'_>) {
    let (names, rows) = ([key(), key()], [claimed(), claimed(), claimed(), claimed()]);
    for (made, amount) in rows.iter().zip([1, 2, 4, 8]) {
        assert_eq!(till.spend(made, &names.map(|name| charge(name, amount, 15))).await, Stored);
    }
    assert!(!till.give_back(&rows[0]).await, "giving back needs the next revision");
    for (number, left) in [(1, 13), (3, 5), (0, 4)] {
        let ended = Row { changed_at: at(2), ..next(&rows[number], NotApplied) };
        assert!(till.give_back(&ended).await);
        assert_eq!([till.spent(names[0]).await, till.spent(names[1]).await], [left; 2]);
        assert_eq!(till.table.get(ended.id).await, Some(ended));
    }
    assert!(
        till.give_back(&next(&till.table.put(row(), Running).await, NotApplied)).await,
        "nothing to give"
    );

    assert!(till.table.update(&Row { changed_at: at(2), ..next(&rows[2], Denied) }, None).await);
    till.table.0.prune(at(2), 100).await.expect("prune answers");
    let now = till.table.0.find(Lookup::default()).await.expect("find answers").now;
    till.quotas.prune_quotas(now, 100).await.expect("prune_quotas answers");
    assert_eq!(till.spent(names[0]).await, 4, "pruning frees nothing early");
}

async fn a_window_slides(till: &Till<'_>) {
    let (name, window) = (key(), Duration::from_millis(200));
    let now = async || till.table.0.find(Lookup::default()).await.expect("find answers").now;
    assert_eq!(till.spend(&claimed(), &[charge(name, 5, 5)]).await, Stored);
    let spent_by = now().await;
    sleep(window + Duration::from_millis(20)).await;
    // A clock that a test controls has not moved.
    if now().await.since(spent_by) > window + Duration::from_millis(2) {
        assert_eq!(till.quotas.spent(name, window).await.expect("spent answers"), 0);
        assert_eq!(till.spend(&claimed(), &[Charge::new(name, 5, Some(5), window)]).await, Stored);
        assert_eq!(till.spent(name).await, 10, "each window is held against the same spends");
    }
}

/// The racers name the same quotas in different orders, and some give back, which must not deadlock.
async fn no_race_passes_a_limit(till: &Till<'_>) {
    for _ in 0..4 {
        let names = [key(), key(), key()];
        let racers = (0..RACERS).map(|number| (till.table.clone(), number));
        let kept = at_once(racers.map(|(table, number)| async move {
            let till = Till { table: &table, quotas: table.0.quotas().expect("the quotas stay") };
            let (made, mut charges) = (claimed(), names.map(|name| charge(name, 2, 11)));
            charges.rotate_left(number % 3);
            let is_stored = till.spend(&made, &charges).await == Stored;
            is_stored && !(number % 4 == 0 && till.give_back(&next(&made, NotApplied)).await)
        }))
        .await;
        let kept: u64 = kept.into_iter().map(u64::from).sum();
        assert!((1..=5).contains(&kept), "{kept} spends of 2 were stored under a most of 11");
        for name in names {
            assert_eq!(till.spent(name).await, 2 * kept, "what is spent is what was stored and kept");
        }
    }
}

async fn grants_are_kept(quotas: &dyn Quotas) {
    let (tenant, scope) = (key(), key());
    let put = async |grant: &GrantRow| quotas.put_grant(grant).await.expect("put_grant answers");
    let listed = async |scope, after| {
        let mut grants = quotas.grants(tenant, scope, at(after)).await.expect("grants answers");
        grants.sort_by_key(|grant| grant.expires_at);
        grants
    };
    let grant = |scope, time| GrantRow {
        revision: 1,
        tenant,
        scope,
        expires_at: at(time),
        text: "{\"a\":  \"\\u0000 ' 🧾\"}".to_owned(),
        seal: "k.x".to_owned(),
        ..GrantRow::new(row().id)
    };
    let (early, late, other) = (grant(scope, 10), grant(scope, 11), grant(key(), 12));
    assert!(!put(&GrantRow { revision: 2, ..early.clone() }).await, "an update never creates a grant");
    for new in [&early, &late, &other, &GrantRow { tenant: key(), ..grant(scope, 11) }] {
        assert!(put(new).await && !put(new).await, "a grant is stored once");
    }
    let late = GrantRow { revision: 2, text: "{}".to_owned(), seal: String::new(), ..late };
    assert!(put(&late).await && !put(&late).await, "an update needs the last revision");
    assert_eq!(quotas.grant(late.id).await.expect("grant answers").as_ref(), Some(&late));
    assert_eq!(listed(Some(scope), 9).await, [early.clone(), late.clone()], "the grants of a scope");
    assert_eq!(
        listed(None, 10).await,
        [late.clone(), other.clone()],
        "a tenant's grants that have not expired"
    );

    while quotas.prune_quotas(at(10), 1).await.expect("prune_quotas answers") {}
    assert_eq!(quotas.grant(early.id).await.expect("grant answers"), None, "an expired grant is pruned");
    assert_eq!(listed(None, 0).await, [late, other], "the others are kept");
}

async fn a_contested_target_is_found(table: &Table) {
    let target = key();
    let on_target =
        |time| Row { target, changed_at: at(time), lapses_at: Some(at((1 << 60) + time)), ..row() };
    let latest = [table.put(on_target(300), Approved).await, table.put(on_target(300), Revoked).await];
    for &state in ProposalState::ALL.iter().filter(|&&state| state != ProposalState::Uncertain) {
        let competes = matches!(state, Pending | Approved | Denied | Revoked);
        table.put(on_target(if competes { 200 } else { 400 }), state).await;
    }
    let found = table.find(Lookup { contested: Some(target), ..Lookup::default() }).await;
    assert_eq!(ids(&found), ids(&latest), "a target's last open and last refused row");
}
