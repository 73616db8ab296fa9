//! A [`Feed`] against what its trait says.

use std::time::Duration;

use super::{
    support::{at_once, fresh},
    table::{NO_CAP, RACERS, Table, at, next, row},
};
use crate::approval::{
    ProposalId,
    ProposalState::{Approved, Denied, Pending},
    ledger::{Backlog, Feed, Row},
};

const AT_ONCE: Duration = Duration::ZERO;
const NEVER: Duration = Duration::MAX;

pub(super) async fn check(table: &Table, feed: &dyn Feed) {
    a_backlog_follows_its_row(table, feed).await;
    backlogs_go_with_their_row_or_listener(table, feed).await;
    no_two_take_one_backlog(table, feed).await;
    no_event_is_lost_to_a_settlement(table, feed).await;
}

struct Listener<'a> {
    feed: &'a dyn Feed,
    name: String,
}

impl<'a> Listener<'a> {
    async fn new(feed: &'a dyn Feed) -> Self {
        let name = format!("check/{}", ProposalId::from_bytes(fresh()));
        feed.subscribe(&name).await.expect("subscribe answers");
        Self { feed, name }
    }

    async fn take(&self, lease: Duration) -> Vec<Backlog> {
        self.feed.take(&self.name, lease, 100).await.expect("take answers")
    }

    async fn settle(&self, backlog: Backlog, delay: Duration) {
        self.feed.settle(&self.name, backlog, delay).await.expect("settle answers");
    }

    async fn leave(&self) {
        self.feed.unsubscribe(&self.name).await.expect("unsubscribe answers");
    }
}

async fn a_backlog_follows_its_row(table: &Table, feed: &dyn Feed) {
    let mut current = table.put(row(), Pending).await;
    let id = current.id;
    let (listener, other) = (Listener::new(feed).await, Listener::new(feed).await);
    let backlog = |heard, failures| Backlog::new(id, heard, failures);
    assert_eq!(listener.take(AT_ONCE).await, [], "a listener is not told of what came before it");
    assert!(!table.update(&current, None).await);
    assert_eq!(listener.take(AT_ONCE).await, [], "a refused update leaves no backlog");

    for _ in 0..2 {
        current = next(&current, Pending);
        assert!(table.update(&current, None).await);
    }
    feed.subscribe(&listener.name).await.expect("subscribe answers");
    assert_eq!(listener.take(NEVER).await, [backlog(2, 0)], "two events make one backlog");
    current = next(&current, Approved);
    assert!(table.update(&current, None).await);
    assert_eq!(listener.take(AT_ONCE).await, [], "a lease holds, even if the row changes");

    listener.settle(backlog(4, 7), AT_ONCE).await;
    listener.settle(backlog(3, 0), NEVER).await;
    assert_eq!(listener.take(AT_ONCE).await, [backlog(4, 7)], "a backlog moves forwards only");
    listener.settle(backlog(4, 8), NEVER).await;
    assert_eq!(listener.take(AT_ONCE).await, [], "a delay holds");
    listener.settle(backlog(5, 0), AT_ONCE).await;
    listener.settle(backlog(4, 0), AT_ONCE).await;
    assert_eq!(listener.take(AT_ONCE).await, [], "a backlog that has heard everything is gone");
    assert!(table.update(&next(&current, Denied), None).await);
    assert_eq!(listener.take(AT_ONCE).await, [backlog(5, 0)], "the next event makes a new one");
    assert_eq!(other.take(AT_ONCE).await, [backlog(2, 0)], "each listener has its own");
    listener.leave().await;
    other.leave().await;
}

async fn backlogs_go_with_their_row_or_listener(table: &Table, feed: &dyn Feed) {
    let listener = Listener::new(feed).await;
    table.put(Row { changed_at: at(3), ..row() }, Denied).await;
    let kept = table.put(row(), Denied).await;
    table.0.prune(at(3), 100).await.expect("prune answers");
    assert_eq!(listener.take(AT_ONCE).await, [Backlog::new(kept.id, 0, 0)], "pruning deletes a backlog");

    listener.leave().await;
    table.put(row(), Denied).await;
    feed.subscribe(&listener.name).await.expect("subscribe answers");
    assert_eq!(listener.take(AT_ONCE).await, [], "nothing is kept for a listener that has left");
    listener.leave().await;
}

async fn no_two_take_one_backlog(table: &Table, feed: &dyn Feed) {
    let (listener, mut expected) = (Listener::new(feed).await, Vec::new());
    for _ in 0..RACERS {
        let made = row();
        table.insert(&made, NO_CAP).await;
        expected.push(made.id);
    }
    let racers = (0..RACERS).map(|_| (table.clone(), listener.name.clone()));
    let batches = at_once(racers.map(|(table, name)| async move {
        table.0.feed().expect("the feed stays").take(&name, NEVER, 2).await.expect("take answers")
    }))
    .await;
    assert!(batches.iter().all(|batch| batch.len() <= 2), "no more backlogs than the limit");
    let mut taken: Vec<_> = batches.concat().iter().map(|backlog| backlog.id).collect();
    taken.extend(listener.take(NEVER).await.iter().map(|backlog| backlog.id));
    taken.sort_unstable();
    expected.sort_unstable();
    assert_eq!(taken, expected, "each backlog is taken once");
    listener.leave().await;
}

async fn no_event_is_lost_to_a_settlement(table: &Table, feed: &dyn Feed) {
    let listener = Listener::new(feed).await;
    let mut current = row();
    table.insert(&current, NO_CAP).await;
    for _ in 0..4 * RACERS {
        let settled = Backlog::new(current.id, current.revision, 0);
        current = next(&current, Pending);
        let (writer, changed) = (table.clone(), current.clone());
        let change = tokio::spawn(async move { writer.update(&changed, None).await });
        listener.settle(settled, AT_ONCE).await;
        assert!(change.await.expect("update answers"));
        assert_eq!(listener.take(AT_ONCE).await, [settled], "an event at the moment of settling is kept");
    }
    listener.leave().await;
}
