//! Whole writes, where they lean on the ledger: races, lost replies and odd text.

use std::sync::Arc;

use super::{
    rig::{Fate, Rig, call},
    support::at_once,
};
use crate::{
    approval::{ApprovalError, AuditEvent, ledger::Ledger},
    tool::{Call, Principal, Proposal, ProposalState},
};

const RACERS: usize = 64;

pub(super) async fn check(ledger: &Arc<dyn Ledger>) {
    let rig = Rig::new(Arc::clone(ledger));
    one_call_at_once_is_one_proposal_and_one_run(&rig).await;
    the_first_decision_wins(&rig).await;
    lost_replies_change_nothing(&rig).await;
    any_text_comes_back(&rig).await;
}

async fn propose(rig: &Rig, user: &Principal, call: &Call) -> Proposal {
    let outcome = rig.dispatch(user, call).await;
    outcome.proposal().unwrap_or_else(|| panic!("a write is proposed, but was {}", outcome.code())).clone()
}

async fn one_call_at_once_is_one_proposal_and_one_run(rig: &Rig) {
    let user = rig.principal("user", "race");
    let racers = || (0..RACERS).map(|_| (rig.clone(), user.clone()));
    let proposals =
        at_once(racers().map(|(rig, user)| async move { propose(&rig, &user, &call("a", "x")).await })).await;
    let (id, digest) = (proposals[0].id(), proposals[0].digest());
    assert!(proposals.iter().all(|proposal| proposal.id() == id), "one call at once gives one proposal");

    let approve = |(rig, user): (Rig, Principal)| async move {
        rig.approver
            .approve(id, digest, &user)
            .await
            .expect("an open proposal is approved")
            .expose()
            .to_owned()
    };
    let tokens = at_once(racers().map(approve)).await;
    assert!(tokens.iter().all(|token| *token == tokens[0]), "many approvals at once give one token");

    let started = at_once(racers().map(|(rig, user)| async move { rig.start(&user, id, None).await })).await;
    let mut bodies = 0;
    for start in started {
        match start {
            Ok(body) => {
                bodies += 1;
                assert_eq!(body.end(Fate::Succeed).await.code(), "ok");
            }
            Err(outcome) => assert_eq!(outcome.code(), "in_progress", "a run beside the winner"),
        }
    }
    assert_eq!(bodies, 1, "many runs at once start one body");
}

async fn the_first_decision_wins(rig: &Rig) {
    let user = rig.principal("user", "decide");
    let proposal = propose(rig, &user, &call("a", "x")).await;
    let (id, digest) = (proposal.id(), proposal.digest());
    let racers = (0..RACERS).map(|number| (rig.approver.clone(), user.clone(), number % 2 == 0));
    let decisions = at_once(racers.map(|(approver, user, approves)| async move {
        if approves {
            approver.approve(id, digest, &user).await.map(|_| ProposalState::Approved)
        } else {
            approver.deny(id, digest, &user, "").await.map(|denied| denied.state())
        }
    }))
    .await;
    let stored = rig.approver.get(id, &user).await.expect("the proposal is there").state();
    for decision in decisions {
        let (Ok(state) | Err(ApprovalError::WrongState(state))) = decision else { panic!("{decision:?}") };
        assert_eq!(state, stored, "everyone learns the one decision that was stored");
    }
}

async fn lost_replies_change_nothing(rig: &Rig) {
    use ProposalState::{Approved, Pending, Running, Succeeded};

    let user = rig.principal("user", "lost");
    let proposal = propose(rig, &user, &call("a", "x")).await;
    let approve = || rig.approver.approve(proposal.id(), proposal.digest(), &user);
    rig.ledger.lose_next_reply();
    assert!(matches!(approve().await, Err(ApprovalError::Ledger(_))));
    let token = approve().await.expect("approving again gives the stored token");

    rig.ledger.lose_next_reply();
    let started = rig.start(&user, proposal.id(), Some((call("a", "x"), token))).await;
    let body = started.expect("a claim whose reply was lost is recognised");
    rig.ledger.lose_next_reply();
    assert_eq!(body.end(Fate::Succeed).await.code(), "ok", "a record whose reply was lost is recognised");

    let trail = rig.approver.audit(proposal.id(), &user).await.expect("the trail is there");
    assert_eq!(
        trail.iter().map(AuditEvent::state).collect::<Vec<_>>(),
        [Pending, Approved, Running, Succeeded]
    );
}

async fn any_text_comes_back(rig: &Rig) {
    let odd = format!("\0 '; -- \"\\ \r\n e\u{301} \u{202e}\u{ffff} 🧾 {}", "long ".repeat(4000));
    let (user, call, note) = (rig.principal(&odd, &odd), call(&odd, &odd), &odd[..100]);
    let proposed = propose(rig, &user, &call).await;
    let stored = rig.approver.get(proposed.id(), &user).await.expect("the proposal is there");
    assert!(
        stored.is_verified() && stored.preview() == proposed.preview(),
        "a proposal with odd text is intact"
    );
    assert!(stored.principal() == &user && stored.target() == odd, "odd names come back");

    rig.approver.approve(stored.id(), stored.digest(), &user).await.expect("odd text can be approved");
    let first = rig.start(&user, stored.id(), None).await.expect("odd text can run").end(Fate::Succeed).await;
    let Err(replay) = rig.start(&user, stored.id(), None).await else { panic!("a write runs once") };
    assert!(first.is_ok() && first.model_text() == replay.model_text(), "an odd result comes back");

    let repeat = propose(rig, &user, &call).await;
    rig.approver.deny(repeat.id(), repeat.digest(), &user, note).await.expect("odd text can be denied");
    let trail = rig.approver.audit(repeat.id(), &user).await.expect("the trail is there");
    assert_eq!(trail.last().and_then(AuditEvent::note), Some(note), "an odd reason comes back");
}
