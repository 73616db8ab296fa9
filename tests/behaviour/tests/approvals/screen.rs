//! What an approver's screen needs, on a ledger with searches and on one without.

use std::time::{Duration, UNIX_EPOCH};

use contract_runtime::{
    ApprovalError, Approvals, Approved, Call, Principal, Proposal, ProposalState, ToolError, Toolbox,
    approval::{Action, ManualClock, Query, Review, ledger::MemoryLedger},
    tool,
};
use serde_json::json;

use crate::{
    desk::{self, Desk, SECOND, call_of, member},
    office::{DAY, Office, arguments, held},
};

/// Refund an order.
#[tool(write, target = order)]
async fn refund(_: &Approved, order: String, cents: u64) -> String {
    format!("{order} {cents}")
}

/// Send a voucher.
#[tool(write)]
async fn voucher(_: &Approved, order: String, cents: u64) -> String {
    format!("{order} {cents}")
}

fn toolbox(approvals: Approvals) -> Toolbox<desk::Session> {
    Toolbox::builder().approvals(approvals).tool::<refund>().tool::<voucher>().build().unwrap()
}

/// The same desk on both kinds of ledger.
fn desks(settings: &contract_runtime::approval::ApprovalsBuilder) -> [Desk; 2] {
    let plain = Desk::with(settings.clone());
    let clock = ManualClock::new();
    let (approvals, approver) = settings.clone().in_memory_with_clock(clock.clone());
    let toolbox = toolbox(approvals.clone());
    [Desk { toolbox, approvals, approver, clock, ..plain.clone() }, plain]
}

/// Every page of the query, two at a time, as `target cents`.
async fn all(desk: &Desk, query: Query, viewer: &Principal) -> Vec<String> {
    let (mut found, mut cursor) = (Vec::new(), None);
    loop {
        let page = desk.approver.list(query.clone().with_limit(2).after(cursor), viewer).await.unwrap();
        let line =
            |proposal: &Proposal| format!("{} {}", proposal.target(), proposal.preview().fields()[0].value());
        found.extend(page.proposals().iter().map(line));
        cursor = page.next();
        if cursor.is_none() {
            assert_eq!(desk.approver.count(query, viewer).await.unwrap() as usize, found.len());
            return found;
        }
    }
}

#[tokio::test]
async fn filters_combine_and_counts_agree_with_the_pages() {
    for desk in desks(&Approvals::builder()) {
        let (start, bob) = (desk.clock.now(), desk.called_by(member("bob")));
        let denied = desk.deny(&desk.propose(&desk::call("a", 1)).await, "No.").await;
        for (asker, tool, order, cents) in [
            (&desk, "refund", "a", 2),
            (&bob, "refund", "a", 3),
            (&bob, "voucher", "b", 4),
            (&desk, "refund", "b\0", 5),
        ] {
            desk.clock.advance(Duration::from_mins(5));
            asker.propose(&call_of(tool, order, cents)).await;
        }
        desk.clock.advance(SECOND);
        let again = desk.propose(&desk::call("a", 1)).await;
        desk.called_by(Principal::new("ann")).propose(&desk::call("a", 9)).await;

        let (pending, minute) = (Query::in_state(ProposalState::Pending), |n| start + Duration::from_mins(n));
        for (query, expected) in [
            (pending.clone(), &["a 1", "b\0 5", "bob 4", "a 3", "a 2"][..]),
            (pending.clone().for_tool("voucher"), &["bob 4"]),
            (pending.clone().asked_by(member("bob")), &["bob 4", "a 3"]),
            (pending.clone().asked_by(member("bob")).for_tool("refund"), &["a 3"]),
            (pending.clone().on_target("b\0"), &["b\0 5"]),
            (pending.clone().since(minute(10)).until(minute(20)), &["bob 4", "a 3"]),
            (pending.on_target("c"), &[]),
            (Query::all().on_target("a"), &["a 1", "a 3", "a 2", "a 1"]),
            (Query::all().same_call_as(&again), &["a 1", "a 1"]),
            (Query::all().asked_by(Principal::new("ann")), &[]),
        ] {
            assert_eq!(all(&desk, query.clone(), &desk.manager).await, expected, "{query:?}");
        }
        let earlier = desk
            .approver
            .list(Query::in_state(ProposalState::Denied).same_call_as(&again), &desk.manager)
            .await;
        let earlier = earlier.unwrap().proposals().to_vec();
        assert_eq!((earlier[0].id(), earlier[0].reason()), (denied.id(), Some("No.")));
    }
}

#[tokio::test]
async fn the_most_urgent_come_first_and_the_overdue_count_as_what_they_have_become() {
    for desk in desks(&Approvals::builder()) {
        let mut proposals = Vec::new();
        for cents in 1..=5 {
            proposals.push(desk.propose(&desk::call("a", cents)).await);
            desk.clock.advance(Duration::from_hours(1));
        }
        for proposal in [&proposals[4], &proposals[3]] {
            desk.approve(proposal).await;
            desk.clock.advance(SECOND);
        }
        let urgent = |state| all(&desk, Query::in_state(state).most_urgent_first(), &desk.manager);
        assert_eq!(urgent(ProposalState::Pending).await, ["a 1", "a 2", "a 3"]);
        assert_eq!(urgent(ProposalState::Approved).await, ["a 5", "a 4"]);

        desk.clock.advance(Duration::from_hours(20));
        desk.get(&proposals[0]).await;
        assert_eq!(urgent(ProposalState::Pending).await, ["a 3"]);
        assert_eq!(urgent(ProposalState::Expired).await, ["a 1", "a 2", "a 4", "a 5"]);
        let page = desk.approver.list(Query::all(), &desk.manager).await.unwrap();
        assert_eq!(page.proposals().iter().filter(|it| it.state() == ProposalState::Expired).count(), 4);
    }
}

#[tokio::test]
async fn a_listing_writes_nothing_and_a_count_stops_at_its_most() {
    let [with_searches, plain] = desks(&Approvals::builder().max_open_proposals(2000));
    for desk in [&with_searches, &plain] {
        for cents in 0..=u64::from(Query::MOST_COUNTED) {
            desk.propose(&desk::call("a", cents)).await;
        }
        desk.approvals.wait_for_writes().await;
        desk.clock.advance(DAY);
        let writes = desk.ledger.switches().writes;
        let counts = [ProposalState::Pending, ProposalState::Expired]
            .map(|state| desk.approver.count(state, &desk.manager));
        let counts = futures_util::future::try_join_all(counts).await.unwrap();
        assert_eq!((counts, desk.ledger.switches().writes), (vec![0, Query::MOST_COUNTED], writes));
    }
}

#[tokio::test]
async fn a_view_policy_hides_proposals_and_other_policies_are_not_asked_about_viewing() {
    let only_own = |review: &Review| match review.action() {
        Action::View if review.actor().id() == "crash" => panic!("a bug"),
        Action::View if review.actor() == review.proposal().principal() => Ok(()),
        _ => Err(ToolError::new("not yours")),
    };
    let nothing = |_: &Review| Err(ToolError::new("no"));
    for desk in desks(&Approvals::builder().view_policy(only_own).policy(nothing)) {
        let (ann, bob) = (member("ann"), member("bob"));
        for cents in 1..=9 {
            let asker = if cents % 4 == 1 { &ann } else { &bob };
            desk.called_by(asker.clone()).propose(&desk::call("a", cents)).await;
            desk.clock.advance(SECOND);
        }
        assert_eq!(all(&desk, Query::all(), &ann).await, ["a 9", "a 5", "a 1"]);
        assert!(all(&desk, Query::all(), &desk.manager).await.is_empty());

        let (proposal, approver) = (desk.propose(&desk::call("a", 1)).await, &desk.approver);
        assert!(approver.get(proposal.id(), &ann).await.is_ok());
        for error in [
            approver.get(proposal.id(), &bob).await.err(),
            approver.audit(proposal.id(), &bob).await.err(),
            approver.approve(proposal.id(), proposal.digest(), &bob).await.err(),
        ] {
            assert!(matches!(error, Some(ApprovalError::NotFound)), "{error:?}");
        }
        assert!(matches!(
            approver.list(Query::all(), &member("crash")).await,
            Err(ApprovalError::PolicyFailed)
        ));
    }
}

#[tokio::test]
async fn each_approval_is_in_the_trail_with_its_note_which_the_model_never_gets() {
    let office = Office::new();
    let proposal = office.propose("order-1", 5000).await;
    let (id, digest) = (proposal.id(), proposal.digest());
    let token = office.approver.approve_with_note(id, digest, &member("max"), "Checked.").await.unwrap();
    let approved = office.get(&proposal).await;
    office.clock.advance(SECOND);
    for person in ["max", "eva"] {
        assert_eq!(office.approve(&proposal, person).await.unwrap().expose(), token.expose());
    }
    assert_eq!(office.story(id).await[1..], ["approved decided max Checked.", "approved decided eva"]);

    let now = office.get(&proposal).await;
    assert_eq!(
        (now.changed_at(), now.expires_at(), now.reason()),
        (approved.changed_at(), approved.expires_at(), None)
    );
    let long = office.approver.approve_with_note(id, digest, &member("max"), &"x".repeat(4097)).await;
    assert!(matches!(long, Err(ApprovalError::NoteTooLong)));
}

#[tokio::test]
async fn a_finished_write_shows_its_result_and_all_of_it_serializes() {
    let clock = ManualClock::starting_at(UNIX_EPOCH + Duration::from_micros(1_835_481_599_000_007));
    let ledger = MemoryLedger::new().with_clock(clock.clone());
    let office = Office::on(std::sync::Arc::new(ledger), clock, Office::new().clerk, Approvals::builder());
    let call = Call::new("call_1", "voucher", arguments("order-1", 5));
    let waiting = office.send(&call).await;
    let proposal = held(&waiting);
    assert_eq!(
        serde_json::to_value(&waiting).unwrap()["proposal"]["expires_at"],
        "2028-03-01T23:59:59.000007Z"
    );
    office.approve(&proposal, "max").await.unwrap();

    assert_eq!(
        serde_json::to_value(office.send(&call).await).unwrap(),
        json!({
            "call_id": "call_1", "tool": "voucher", "code": "ok", "gate": null, "text": "5", "result": 5, "parts": [],
            "replayed": false, "trusted": false, "proposal": null,
        })
    );
    let (done, max) = (office.get(&proposal).await, json!({"id": "max", "tenant": "acme"}));
    assert_eq!(done.result(), Some("5"));
    let view = serde_json::to_value(&done).unwrap();
    assert_eq!(
        json!([
            view["state"],
            view["result"],
            view["agreed"],
            view["need"],
            view["why_asked"],
            view["created_at"]
        ]),
        json!(["succeeded", 5, [max], {"people": 1}, "needs_people", "2028-02-29T23:59:59.000007Z"])
    );
    assert_eq!(
        (&view["digest"], &view["preview"]["fields"][0]["value"]),
        (&json!(proposal.digest()), &json!("5"))
    );
    assert_eq!(
        serde_json::to_value(&office.trail(proposal.id()).await[1]).unwrap(),
        json!({"at": "2028-02-29T23:59:59.000007Z", "state": "approved", "cause": "decided", "actor": max, "note": null})
    );
}

#[tokio::test]
async fn serialized_times_agree_with_a_calendar() {
    let (mut random, session) = (fastrand::Rng::with_seed(1), Desk::new().session);
    for _ in 0..100 {
        let time = UNIX_EPOCH + Duration::from_micros(random.u64(..250_000_000_000_000_000));
        let clock = ManualClock::starting_at(time);
        let (approvals, _) = Approvals::builder().in_memory_with_clock(clock);
        let outcome = toolbox(approvals).dispatch(&session, &desk::call("a", 1)).await;
        let text = serde_json::to_value(held(&outcome)).unwrap()["created_at"].take();
        assert_eq!(text.as_str().unwrap().parse::<jiff::Timestamp>().unwrap(), time.try_into().unwrap());
    }
}
