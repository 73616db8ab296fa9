//! Several approvers, grants and amendments.

use std::time::Duration;

use contract_runtime::{
    ApprovalError, Approvals, Call, Controls, Outcome, Principal, Proposal, ProposalState, ToolError,
    approval::{Action, FourEyes, Grant, GrantTerms, Query, Review, WhyAsked},
};

use crate::{
    desk::{Behaviour, Desk, member},
    office::{DAY, Fate, Office, arguments, call, held},
    probe::Fault,
};

fn waiting(result: Result<contract_runtime::Token, ApprovalError>) -> (u32, u32) {
    match result {
        Err(ApprovalError::Waiting { agreed, needed, .. }) => (agreed, needed),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn two_people_means_two_different_people_besides_the_asker() {
    let office = Office::new();
    let proposal = office.propose("order-1", 60_000).await;
    let (id, digest) = (proposal.id(), proposal.digest());
    assert_eq!(waiting(office.approve(&proposal, "ann").await), (0, 2));
    assert_eq!(waiting(office.approver.approve_with_note(id, digest, &member("max"), "Fine.").await), (1, 2));
    assert_eq!(waiting(office.replica().approve(&proposal, "max").await), (1, 2));
    assert_eq!(waiting(office.approve(&proposal, "ann").await), (1, 2));
    assert_eq!(office.resume(&proposal).await.code(), "approval_required");
    assert_eq!(office.get(&proposal).await.expires_at(), proposal.expires_at());

    let token = office.approve(&proposal, "eva").await.unwrap();
    assert!(office.toolbox.execute(&office.clerk, &call("order-1", 60_000), &token).await.is_ok());
    assert_eq!(office.get(&proposal).await.agreed(), [member("max"), member("eva")]);
    assert_eq!(
        office.story(id).await[1..6],
        [
            "pending decided ann",
            "pending decided max Fine.",
            "pending decided max",
            "pending decided ann",
            "approved decided eva"
        ]
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn approvals_that_race_are_all_counted() {
    for _ in 0..20 {
        let office = Office::new();
        office.books().needs_three = true;
        let proposal = office.propose("order-1", 5).await;
        let racers = ["max", "eva", "max", "joe"].map(|person| (office.clone(), proposal.clone(), person));
        let tasks: tokio::task::JoinSet<_> = racers
            .into_iter()
            .map(|(office, proposal, person)| async move { office.approve(&proposal, person).await })
            .collect();
        tasks.join_all().await;
        let decided = office.get(&proposal).await;
        assert_eq!((decided.state(), decided.agreed().len()), (ProposalState::Approved, 3));
    }
}

#[tokio::test]
async fn one_denial_or_revocation_ends_it() {
    let office = Office::new();
    let (denied, revoked) = (office.propose("a", 60_000).await, office.propose("b", 60_000).await);
    let too_early = office.approver.revoke(revoked.id(), &member("eva"), "").await;
    assert!(matches!(too_early, Err(ApprovalError::WrongState(ProposalState::Pending))));
    for proposal in [&denied, &revoked] {
        waiting(office.approve(proposal, "eva").await);
    }
    office.deny(&denied).await;
    office.approver.revoke(revoked.id(), &member("eva"), "").await.unwrap();
    for proposal in [&denied, &revoked] {
        assert!(matches!(office.approve(proposal, "joe").await, Err(ApprovalError::WrongState(_))));
        assert_eq!(office.resume(proposal).await.code(), "approval_denied");
    }
}

#[tokio::test]
async fn a_rule_that_changes_makes_an_approval_stale() {
    let office = Office::new();
    let (approved, pending) = (office.approved("a", 5000).await, office.propose("b", 5000).await);
    office.books().needs_three = true;
    assert_eq!((office.resume(&approved).await.code(), office.left().await.1), ("approval_stale", 100_000));
    let again = office.propose("b", 5000).await;
    assert_eq!((office.state(&pending).await, again.need().people()), (ProposalState::Stale, 3));
}

async fn grant(office: &Office, proposal: &Proposal, terms: GrantTerms) -> Result<Grant, ApprovalError> {
    let (_, grant) = office.approver.grant(proposal.id(), proposal.digest(), &member("max"), &terms).await?;
    assert!(office.resume(proposal).await.is_ok());
    Ok(grant)
}

async fn granted(office: &Office, terms: GrantTerms) -> Grant {
    grant(office, &office.propose("order-1", 3000).await, terms).await.unwrap()
}

#[tokio::test]
async fn a_grant_covers_its_count_for_its_asker_tool_and_target() {
    let office = Office::new();
    let grant = granted(&office, GrantTerms::new(2, DAY).with_note("A bad week.")).await;
    assert_eq!(office.why("order-2", 3001).await, Some(WhyAsked::NeedsPeople));
    assert_eq!(
        office.send(&Call::new("1", "voucher", arguments("order-1", 1))).await.code(),
        "approval_required"
    );

    office.books().fate = Fate::Decline;
    assert_eq!(office.refund("order-1", 3001).await.code(), "tool_failed");
    office.books().fate = Fate::Pay;
    assert!(
        office.refund("order-1", 3001).await.is_ok()
            && office.replica().refund("order-1", 3002).await.is_ok()
    );
    assert_eq!(office.why("order-1", 3003).await, Some(WhyAsked::NoRoom));
    assert_eq!(office.left().await, (10_000, 100_000 - 9003));

    let used = office.books().signers[1].clone();
    assert!(used.is_rule() && used.id() == format!("grant: {} by max", grant.id()));
    let listed = &office.approver.grants(&member("eva")).await.unwrap()[0];
    assert_eq!(
        (listed.uses_left(), listed.is_live(), listed.note(), listed.maker()),
        (0, false, "A bad week.", &member("max"))
    );
    assert_eq!(serde_json::to_value(listed).unwrap()["target"], "order-1");
    assert!(office.approver.grants(&Principal::new("eva")).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_grant_for_any_target_still_has_the_conditions_of_an_allowance() {
    let office = Office::new();
    granted(&office, GrantTerms::new(9, DAY).any_target()).await;
    assert!(office.refund("order-2", 3000).await.is_ok());

    assert_eq!(office.why("order-2", 3000).await, Some(WhyAsked::Repeat));
    assert_eq!(office.why("order-2", 3001).await, Some(WhyAsked::TargetOpen));
    assert_eq!(office.why("order-3", 50_001).await, Some(WhyAsked::NeedsPeople));
    assert_eq!(office.called_by(member("bob")).why("order-4", 3000).await, Some(WhyAsked::NeedsPeople));
    let untrusted =
        office.toolbox.dispatch_or_resume(&office.clerk, &call("order-5", 3000), Controls::new()).await;
    assert_eq!(held(&untrusted).why_asked(), Some(WhyAsked::UntrustedText));
    office.propose("order-6", 3000).await;
    office.clock.advance(DAY);
    assert_eq!(office.why("order-7", 3000).await, Some(WhyAsked::NeedsPeople));
}

#[tokio::test]
async fn a_grant_can_accept_untrusted_text_but_not_another_contract_or_a_retired_key() {
    /// The refund of a later release.
    #[contract_runtime::tool(write, name = "refund", version = 2, target = order)]
    async fn refund_v2(_: &contract_runtime::Approved, order: String, cents: u32) -> String {
        format!("{order} {cents}")
    }
    let office = Office::new();
    granted(&office, GrantTerms::new(9, DAY).any_target().despite_untrusted()).await;
    assert!(
        office.toolbox.dispatch_or_resume(&office.clerk, &call("a", 3000), Controls::new()).await.is_ok()
    );

    let deployed = office.with_toolbox(office.builder().tool::<refund_v2>().build().unwrap());
    assert_eq!(deployed.why("b", 3000).await, Some(WhyAsked::NeedsPeople));
    let (approvals, _) = Approvals::builder()
        .build(office.ledger.clone(), contract_runtime::Keys::new("k2", [2; 32]).unwrap());
    let rekeyed = Office { approvals, ..office.clone() };
    let rekeyed = rekeyed.with_toolbox(rekeyed.builder().tool::<crate::office::refund>().build().unwrap());
    assert_eq!(rekeyed.why("c", 3000).await, Some(WhyAsked::NeedsPeople));
}

#[tokio::test]
async fn each_use_of_a_grant_asks_the_policies_as_its_maker() {
    let limit = |review: &Review| match review.action() {
        Action::Approve if review.actor().id() == "max" && review.proposal().arguments().contains("9000") => {
            Err(ToolError::new("above your limit"))
        }
        _ => Ok(()),
    };
    let office = Office::with(Approvals::builder().policy(limit));
    granted(&office, GrantTerms::new(9, DAY).any_target()).await;
    assert!(office.refund("a", 8000).await.is_ok());
    let above = held(&office.refund("b", 9000).await);

    // The policy knows nothing of grants or amendments, and still stops both.
    assert!(matches!(grant(&office, &above, GrantTerms::new(1, DAY)).await, Err(ApprovalError::Refused(_))));
    assert!(matches!(office.amend(&above, &arguments("b", 10)).await, Err(ApprovalError::Refused(_))));
    assert_eq!(office.state(&above).await, ProposalState::Pending);
}

#[tokio::test]
async fn a_policy_can_refuse_granting_and_amending_alone() {
    let plain_only = |review: &Review| match review.action() {
        Action::Grant | Action::Amend => Err(ToolError::new("not you")),
        _ => Ok(()),
    };
    let office = Office::with(Approvals::builder().policy(FourEyes).policy(plain_only));
    let proposal = office.propose("a", 3000).await;
    assert!(matches!(
        grant(&office, &proposal, GrantTerms::new(1, DAY)).await,
        Err(ApprovalError::Refused(_))
    ));
    assert!(matches!(office.amend(&proposal, &arguments("a", 10)).await, Err(ApprovalError::Refused(_))));
    assert_eq!(office.state(&proposal).await, ProposalState::Pending);
}

#[tokio::test]
async fn a_grant_is_revoked_on_the_record_even_after_its_proposal_is_pruned() {
    let office = Office::new();
    let grant = granted(&office, GrantTerms::new(9, 100 * DAY)).await;
    office.clock.advance(40 * DAY);
    assert_eq!(office.approvals.prune().await.unwrap(), 1);
    assert!(office.refund("order-1", 3001).await.is_ok());

    let stranger = office.approver.revoke_grant(grant.id(), &Principal::new("eva"), "").await;
    assert!(matches!(stranger, Err(ApprovalError::NotFound)));
    for person in ["eva", "joe"] {
        let revoked = office.approver.revoke_grant(grant.id(), &member(person), "Enough.").await.unwrap();
        let revocation = revoked.revocation().unwrap();
        assert_eq!(
            (revocation.by(), revocation.at(), revocation.reason()),
            (&member("eva"), office.clock.now(), "Enough.")
        );
        assert_eq!((revoked.is_live(), revoked.uses_left()), (false, 8));
    }
    assert_eq!(office.why("order-1", 3002).await, Some(WhyAsked::NeedsPeople));
}

#[tokio::test]
async fn a_grant_that_cannot_be_made_approves_nothing() {
    let office = Office::new();
    let (small, large) = (office.propose("a", 3000).await, office.propose("b", 60_000).await);
    for (proposal, terms) in [
        (&large, GrantTerms::new(1, DAY)),
        (&small, GrantTerms::new(0, DAY)),
        (&small, GrantTerms::new(1, Duration::ZERO)),
    ] {
        assert!(matches!(grant(&office, proposal, terms).await, Err(ApprovalError::Unsuitable { .. })));
        assert!(office.get(proposal).await.agreed().is_empty());
    }
    let desk = Desk::new();
    let proposal = desk.propose(&crate::desk::call("a", 1)).await;
    let on_a_plain_ledger =
        desk.approver.grant(proposal.id(), proposal.digest(), &desk.manager, &GrantTerms::new(1, DAY)).await;
    assert!(on_a_plain_ledger.is_err() && desk.state(&proposal).await == ProposalState::Pending);
}

#[tokio::test]
async fn whoever_resumes_an_amended_proposal_is_led_to_the_new_one_and_told_what_changed() {
    let office = Office::new();
    let (old, asked) = (office.propose("order-1", 60_000).await, call("order-1", 60_000));
    waiting(office.approve(&old, "eva").await);
    let token = office.approve(&old, "joe").await.unwrap();
    let between = office.amend(&old, &arguments("order-1", 55_000)).await.unwrap();
    assert!(between.agreed().is_empty() && between.need().people() == 2);
    let new = office.amend(&between, r#"{ "cents": 5e2, "order": "order-1" }"#).await.unwrap();

    assert_eq!(
        (new.preview().summary(), new.why_asked()),
        (Some("Refund 500 cents"), Some(WhyAsked::Amended))
    );
    let amendment = new.amendment().unwrap();
    assert_eq!((amendment.replaces(), amendment.original_arguments()), (between.id(), old.arguments()));
    assert_eq!(office.get(&old).await.successor(), Some(between.id()));
    assert_eq!(
        *office.story(old.id()).await.last().unwrap(),
        format!("stale amended max replaced by {}", between.id())
    );

    let by_id = |id| office.toolbox.resume_call(&office.clerk, &asked, id, Controls::new());
    let with_old_token = office.toolbox.execute(&office.clerk, &asked, &token).await;
    for outcome in [with_old_token, by_id(old.id()).await, by_id(new.id()).await, office.send(&asked).await] {
        assert_eq!(held(&outcome).id(), new.id(), "it is small enough for the allowance, and still asks");
    }
    office.approve(&new, "max").await.unwrap();
    for outcome in [office.send(&asked).await, by_id(old.id()).await, office.resume(&between).await] {
        assert_eq!((outcome.code(), outcome.json()), ("ok", Some("500")));
        assert!(outcome.model_text().starts_with("A person changed this call: cents from 60000 to 500."));
        assert!(
            contract_runtime::provider::ToolResult::from(&outcome).to_text().contains("from 60000 to 500")
        );
    }
    assert_eq!((office.paid(), office.left().await), (vec![500], (10_000, 99_500)));
    assert_eq!(office.list(Query::all().same_call_as(&new)).await.len(), 3);
}

#[tokio::test]
async fn new_arguments_pass_every_gate_as_the_asker_or_nothing_changes() {
    let office = Office::new();
    office.books().totals.insert("order-1".into(), 6000);
    office.books().fate = Fate::LoseTheLine;
    assert_eq!(office.refund("fenced", 1).await.code(), "uncertain");
    office.deny(&office.propose("denied", 5000).await).await;
    let proposal = office.propose("order-1", 5000).await;

    for (new, code) in [
        (r#"{"order":"order-1","cents":-1}"#.to_owned(), "invalid_arguments"),
        (arguments("order-1", 6001), "rejected"),
        (arguments("order-2", 100_000), "rejected"),
        (arguments("fenced", 5), "uncertain"),
        (arguments("denied", 5000), "approval_denied"),
    ] {
        let stopped = office.amend(&proposal, &new).await;
        assert!(
            matches!(&stopped, Err(ApprovalError::Stopped(outcome)) if outcome.code() == code),
            "{stopped:?}"
        );
    }
    let as_approver = office.called_by(member("max")).amend(&proposal, &arguments("order-1", 5)).await;
    for unsuitable in [as_approver, office.amend(&proposal, proposal.arguments()).await] {
        assert!(matches!(unsuitable, Err(ApprovalError::Unsuitable { .. })));
    }
    office.books().is_locked = true;
    assert!(matches!(
        office.amend(&proposal, &arguments("order-1", 5)).await,
        Err(ApprovalError::Stopped(_))
    ));
    assert_eq!(office.story(proposal.id()).await.len(), 1);
}

#[tokio::test]
async fn denying_the_amendment_denies_the_models_call() {
    let office = Office::new();
    let old = office.propose("order-1", 5000).await;
    office.deny(&office.amend(&old, &arguments("order-1", 4000)).await.unwrap()).await;
    for outcome in [office.resume(&old).await, office.refund("order-1", 5000).await] {
        assert!(outcome.code() == "approval_denied" && outcome.model_text().contains("from 5000 to 4000"));
    }
    assert!(matches!(office.amend(&old, &arguments("order-1", 1)).await, Err(ApprovalError::WrongState(_))));
}

#[tokio::test]
async fn every_refusal_of_an_amended_proposal_says_what_a_person_changed() {
    let desk = Desk::new();
    let old = desk.propose(&crate::desk::call("a", 9)).await;
    let new =
        desk.toolbox.amend(&desk.session, old.id(), old.digest(), &desk.manager, &arguments("a", 5)).await;
    desk.approve(&new.unwrap()).await;

    let without_tool = desk.toolbox.filter(|_| false).resume(&desk.session, old.id()).await;
    desk.ledger.switches().writing.insert(ProposalState::Stale, Fault::Refuse);
    let without_ledger = desk.deployed::<crate::desk::refund_v2>().resume(&old).await;
    desk.approvals.shut_down().await;
    let shut_down = desk.resume(&old).await;

    let outcomes = [without_tool, without_ledger, shut_down];
    assert_eq!(outcomes.each_ref().map(Outcome::code), ["unsupported_tool", "unavailable", "unavailable"]);
    for text in outcomes.each_ref().map(Outcome::model_text) {
        assert!(text.starts_with("A person changed this call: cents from 9 to 5."), "{text}");
    }
}

#[tokio::test]
async fn amending_works_on_a_ledger_of_the_first_release() {
    let desk = Desk::new();
    let old = desk.propose(&crate::desk::call("a", 9)).await;
    let new =
        desk.toolbox.amend(&desk.session, old.id(), old.digest(), &desk.manager, &arguments("a", 5)).await;
    desk.approve(&new.unwrap()).await;
    assert!(desk.resume(&old).await.is_ok());
    assert_eq!(*desk.shop.effects(), ["a 5"]);
}

#[tokio::test]
async fn a_call_that_a_person_changed_does_not_later_run_unasked_as_it_was() {
    let office = Office::new();
    let new = office.amend(&office.propose("order-1", 1500).await, &arguments("order-1", 500)).await.unwrap();
    office.approve(&new, "max").await.unwrap();
    assert!(office.resume(&new).await.is_ok());

    let again = office.refund("order-1", 1500).await;
    assert_eq!((held(&again).why_asked(), office.paid()), (Some(WhyAsked::Amended), vec![500]));
    assert!(again.model_text().contains("from 1500 to 500"));
}

#[tokio::test]
async fn an_amendment_that_comes_just_before_the_claim_is_followed() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("authorize", Behaviour::Wait);
    let execution = desk.begin(&ticket).await;
    desk.shop.set("authorize", Behaviour::Normal);
    let (old, less) = (&ticket.proposal, arguments("order-1", 5));
    let new = desk.toolbox.amend(&desk.session, old.id(), old.digest(), &desk.manager, &less).await.unwrap();
    desk.shop.go_on();
    assert_eq!((held(&execution.await.unwrap()).id(), desk.effects()), (new.id(), 0));
}

#[tokio::test(start_paused = true)]
async fn an_amendment_is_stored_whole_although_the_ledgers_replies_are_lost() {
    let desk = Desk::new();
    let old = desk.propose(&crate::desk::call("a", 9)).await;
    desk.ledger.switches().writing =
        [ProposalState::Stale, ProposalState::Pending].map(|it| (it, Fault::LoseReply)).into();
    let new =
        desk.toolbox.amend(&desk.session, old.id(), old.digest(), &desk.manager, &arguments("a", 5)).await;
    assert_eq!(held(&desk.resume(&old).await).id(), new.unwrap().id());
}

#[tokio::test]
async fn an_adapted_call_is_amended_in_the_form_that_the_approver_sees() {
    /// Label a customer.
    #[contract_runtime::tool(write, adapt)]
    async fn label(
        _: &contract_runtime::Approved,
        labels: std::collections::BTreeMap<String, u8>,
        phone: contract_runtime::Patch<String>,
    ) -> String {
        format!("{labels:?} {phone:?}")
    }
    let office = Office::new();
    let office = office.with_toolbox(office.builder().tool::<label>().build().unwrap());
    let asked = Call::new("1", "label", r#"{"labels":[{"key":"a","value":1}],"phone":null}"#);
    let old = held(&office.send(&asked).await);
    assert_eq!(old.arguments(), r#"{"labels":{"a":1}}"#);

    assert!(matches!(office.amend(&old, r#"{"labels":{"a":256}}"#).await, Err(ApprovalError::Stopped(_))));
    let new = office.amend(&old, r#"{"phone": null, "labels": {"b": 2.0}}"#).await.unwrap();
    assert_eq!(new.arguments(), r#"{"labels":{"b":2},"phone":null}"#);
    office.approve(&new, "max").await.unwrap();
    assert_eq!(office.send(&asked).await.json(), Some(r#""{\"b\": 2} Clear""#));
}
