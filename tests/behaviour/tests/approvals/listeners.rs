//! Hearing of changes, and waiting for a decision.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use contract_runtime::{
    ApprovalError, Approvals, Controls, ProposalId, ProposalState,
    approval::{ListenerError, Notice},
};
use serde_json::json;
use tokio::{
    sync::mpsc::{self, UnboundedReceiver},
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use crate::{
    desk::{self, Desk, SECOND, member},
    office::{DAY, Office, call, held},
    probe::Fault,
};

async fn listen(approvals: &Approvals, name: &str) -> UnboundedReceiver<Notice> {
    let (sender, notices) = mpsc::unbounded_channel();
    let listener = move |notice| {
        let sent = sender.send(notice);
        async { Ok(sent?) }
    };
    approvals.listen(name, listener).await.unwrap();
    notices
}

/// What arrives until all is quiet, as `state cause`.
async fn heard(notices: &mut UnboundedReceiver<Notice>) -> Vec<String> {
    let mut heard = Vec::new();
    while let Ok(Some(notice)) = timeout(2 * SECOND, notices.recv()).await {
        heard.push(format!("{} {}", notice.state(), notice.cause()));
    }
    heard
}

#[tokio::test(start_paused = true)]
async fn each_listener_hears_each_change_in_order_whichever_process_made_it() {
    let office = Office::new();
    let earlier = office.propose("order-0", 5000).await;
    let (mut one, mut other) =
        (listen(&office.approvals, "one").await, listen(&office.approvals, "other").await);
    let replica = office.replica();
    assert!(replica.resume(&replica.approved("order-1", 5000).await).await.is_ok());
    for notices in [&mut one, &mut other] {
        assert_eq!(
            heard(notices).await,
            ["pending proposed", "approved decided", "running claimed", "succeeded finished"]
        );
    }
    office.deny(&earlier).await;
    assert_eq!(heard(&mut one).await, ["denied decided"]);
}

#[tokio::test(start_paused = true)]
async fn an_expiry_is_heard_although_nobody_reads_the_proposal() {
    let office = Office::new();
    let mut notices = listen(&office.approvals, "bell").await;
    office.propose("order-1", 5000).await;
    office.clock.advance(DAY);
    assert_eq!(heard(&mut notices).await, ["pending proposed", "expired lapsed"]);
}

#[tokio::test(start_paused = true)]
async fn a_write_within_an_allowance_never_asks_for_a_decision() {
    let office = Office::new();
    let mut notices = listen(&office.approvals, "bell").await;
    assert!(office.refund("order-1", 5).await.is_ok());
    assert_eq!(heard(&mut notices).await, ["running allowed", "succeeded finished"]);
}

#[tokio::test(start_paused = true)]
async fn a_notice_has_ids_states_summary_and_references_and_nothing_private() {
    let office = Office::new();
    let mut notices = listen(&office.approvals, "bell").await;
    let controls = Controls::new().reference("chat", "c-7");
    let proposal = held(&office.toolbox.dispatch_with(&office.clerk, &call("order-1", 5000), controls).await);
    office
        .approver
        .approve_with_note(proposal.id(), proposal.digest(), &member("max"), "private")
        .await
        .unwrap();
    assert_eq!(office.get(&proposal).await.references()["chat"], "c-7");

    assert!(notices.recv().await.unwrap().asks_for_decision());
    let notice = notices.recv().await.unwrap();
    assert!(!format!("{notice:?}").contains("private"));
    let mut view = serde_json::to_value(&notice).unwrap();
    view["at"].take().as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(
        view,
        json!({
            "id": format!("{}-2", proposal.id()), "proposal": proposal.id(), "state": "approved", "cause": "decided",
            "actor": {"id": "max", "tenant": "acme"}, "at": null, "principal": {"id": "ann", "tenant": "acme"},
            "tool": "refund", "summary": "Refund 5000 cents", "references": {"chat": "c-7"},
        })
    );
}

#[tokio::test]
async fn references_have_a_limit() {
    let office = Office::new();
    let controls = Controls::new().reference("chat", "x".repeat(4093));
    let outcome = office.toolbox.dispatch_with(&office.clerk, &call("order-1", 5000), controls).await;
    assert_eq!(outcome.code(), "unavailable");
}

#[tokio::test(start_paused = true)]
async fn what_happens_while_no_process_listens_is_heard_by_the_next() {
    let office = Office::new();
    let first = office.replica();
    let mut unused = listen(&first.approvals, "bell").await;
    drop(first);
    assert!(unused.recv().await.is_none(), "the listener ends with its approvals");

    office.approved("order-1", 5000).await;
    let (one, other) = (office.replica(), office.replica());
    let (mut here, mut there) =
        (listen(&one.approvals, "bell").await, listen(&other.approvals, "bell").await);
    assert_eq!([heard(&mut here).await, heard(&mut there).await].concat().len(), 2);

    office.approvals.forget_listener("bell").await.unwrap();
    office.propose("order-2", 5000).await;
    assert!(heard(&mut here).await.is_empty() && heard(&mut there).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_listener_that_fails_panics_or_hangs_is_told_again_and_holds_up_nothing_else() {
    let (office, tries) = (Office::new(), Arc::new(AtomicU32::new(0)));
    let ((sender, mut notices), counter) = (mpsc::unbounded_channel(), Arc::clone(&tries));
    let listener = move |notice: Notice| {
        let is_awkward = notice.summary() == Some("Refund 5000 cents") && notice.asks_for_decision();
        let (attempt, sender) = (is_awkward.then(|| counter.fetch_add(1, Ordering::Relaxed)), sender.clone());
        async move {
            match attempt {
                Some(0) => Err(ListenerError::from("busy").with_retry_after(Duration::from_mins(5))),
                Some(1) => panic!("a bug"),
                Some(2) => std::future::pending().await,
                _ => Ok(sender.send(notice)?),
            }
        }
    };
    office.approvals.listen("bell", listener).await.unwrap();

    let started = Instant::now();
    office.approved("order-1", 5000).await;
    office.propose("order-2", 6000).await;
    assert_eq!(started.elapsed(), Duration::ZERO);
    assert_eq!(heard(&mut notices).await, ["pending proposed"]);

    for (minutes, expected) in [(4, 1), (1, 2), (1, 3)] {
        office.clock.advance(Duration::from_mins(minutes));
        sleep(Duration::from_mins(1)).await;
        assert_eq!(tries.load(Ordering::Relaxed), expected);
    }
    office.clock.advance(Duration::from_mins(1));
    assert_eq!(heard(&mut notices).await, ["pending proposed", "approved decided"]);
}

#[tokio::test(start_paused = true)]
async fn many_notices_are_all_heard() {
    let office = Office::with(Approvals::builder().max_open_proposals(1000));
    let mut notices = listen(&office.approvals, "bell").await;
    for order in 0..200 {
        office.approved(&order.to_string(), 5000).await;
    }
    assert_eq!(heard(&mut notices).await.len(), 400);
}

#[tokio::test]
async fn a_bad_name_and_a_ledger_without_a_feed_are_refused() {
    let quiet = |_| async { Ok(()) };
    assert!(Office::new().approvals.listen("a b", quiet).await.unwrap_err().to_string().contains("name"));
    assert!(Desk::new().approvals.listen("bell", quiet).await.unwrap_err().to_string().contains("no feed"));
}

#[tokio::test(start_paused = true)]
async fn a_wait_ends_with_a_decision_here_or_elsewhere_or_with_the_expiry() {
    let office = Office::new();
    let (here, elsewhere) = (office.propose("a", 5000).await, office.propose("b", 5000).await);
    let (ignored, shared) = (office.propose("c", 5000).await, office.propose("d", 60_000).await);
    let [first, second, third, fourth] = [&here, &elsewhere, &ignored, &shared]
        .map(|proposal| tokio::spawn(office.approvals.wait(proposal.id())));
    office.approve(&shared, "max").await.unwrap_err();
    sleep(SECOND).await;
    assert!(![&first, &second, &third, &fourth].iter().any(|wait| wait.is_finished()));

    let started = Instant::now();
    office.deny(&here).await;
    assert_eq!((first.await.unwrap().unwrap(), started.elapsed()), (ProposalState::Denied, Duration::ZERO));
    office.replica().approve(&elsewhere, "max").await.unwrap();
    assert_eq!(second.await.unwrap().unwrap(), ProposalState::Approved);
    office.clock.advance(DAY);
    assert_eq!([third.await.unwrap().unwrap(), fourth.await.unwrap().unwrap()], [ProposalState::Expired; 2]);

    assert_eq!(office.approvals.wait(here.id()).await.unwrap(), ProposalState::Denied);
    let unknown = office.approvals.wait(ProposalId::from_bytes([0; 16])).await;
    assert!(matches!(unknown, Err(ApprovalError::NotFound)));
}

#[tokio::test(start_paused = true)]
async fn waiters_share_their_queries_and_stop_them_when_they_leave() {
    let desk = Desk::new();
    let id = desk.propose(&desk::call("order-1", 500)).await.id();
    let mut queries = Vec::new();
    for count in [10, 1000, 0] {
        let before = desk.ledger.switches().reads;
        let mut waiters: JoinSet<_> = (0..count).map(|_| desk.approvals.wait(id)).collect();
        sleep(Duration::from_millis(1900)).await;
        waiters.shutdown().await;
        sleep(SECOND).await;
        queries.push(desk.ledger.switches().reads - before);
    }
    assert_eq!(queries, [8, 8, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_wait_outlasts_a_short_outage_and_reports_a_long_one() {
    let desk = Desk::new();
    let proposal = desk.propose(&desk::call("order-1", 500)).await;
    desk.ledger.switches().always = Some(Fault::Refuse);
    let started = Instant::now();
    assert!(matches!(desk.approvals.wait(proposal.id()).await, Err(ApprovalError::Ledger(_))));
    assert!(started.elapsed() >= Duration::from_secs(30));

    let wait = tokio::spawn(desk.approvals.wait(proposal.id()));
    sleep(10 * SECOND).await;
    desk.ledger.switches().always = None;
    desk.restarted(desk::keys()).approve(&proposal).await;
    assert_eq!(wait.await.unwrap().unwrap(), ProposalState::Approved);
}

#[test]
fn a_wait_survives_the_runtime_of_an_earlier_one() {
    let runtime =
        || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let office = Office::new();
    let proposal = runtime().block_on(async {
        let proposal = office.propose("order-1", 5000).await;
        timeout(SECOND, office.approvals.wait(proposal.id())).await.unwrap_err();
        proposal
    });
    runtime().block_on(async {
        office.replica().deny(&proposal).await;
        assert_eq!(office.approvals.wait(proposal.id()).await.unwrap(), ProposalState::Denied);
    });
}
