//! Deciding, listing and auditing, within a tenant and its policies.

use std::time::Duration;

use contract_runtime::{
    ApprovalError, Approvals, BoxFuture, Principal, Proposal, ProposalState, ToolError,
    approval::{Action, Cause, Cursor, Finding, FourEyes, Policy, Query, Review},
};

use crate::desk::{Desk, SECOND, call, member};

/// Every action, each as its error.
async fn errors(desk: &Desk, proposal: &Proposal, actor: &Principal) -> [Option<ApprovalError>; 4] {
    let (approver, id, digest) = (&desk.approver, proposal.id(), proposal.digest());
    [
        approver.approve(id, digest, actor).await.err(),
        approver.deny(id, digest, actor, "").await.err(),
        approver.revoke(id, actor, "").await.err(),
        approver.reconcile(id, Finding::Succeeded, actor, "").await.err(),
    ]
}

#[tokio::test]
async fn another_tenant_finds_nothing() {
    let named = || Principal::new("manager");
    let tenants = [named().in_tenant("acme"), named().in_tenant(""), named()];
    for (owner, stranger) in
        tenants.iter().flat_map(|a| tenants.iter().map(move |b| (a, b))).filter(|(a, b)| a != b)
    {
        let desk = Desk::new().called_by(owner.clone());
        let proposal = desk.propose(&call("order-1", 500)).await;
        let (approver, id) = (&desk.approver, proposal.id());
        let reads = [approver.get(id, stranger).await.err(), approver.audit(id, stranger).await.err()];
        for error in errors(&desk, &proposal, stranger).await.into_iter().chain(reads) {
            assert!(matches!(error, Some(ApprovalError::NotFound)), "{error:?}");
        }
        assert!(approver.list(Query::all(), stranger).await.unwrap().proposals().is_empty());
        assert_eq!(approver.get(id, owner).await.unwrap().state(), ProposalState::Pending);
    }
}

#[tokio::test]
async fn a_decision_must_quote_the_digest_of_this_proposal() {
    let desk = Desk::new();
    let (small, large) =
        (desk.propose(&call("order-1", 5)).await, desk.propose(&call("order-1", 5000)).await);
    let approved = desk.approver.approve(large.id(), small.digest(), &desk.manager).await;
    let denied = desk.approver.deny(large.id(), small.digest(), &desk.manager, "").await;
    assert!(matches!(
        (approved, denied),
        (Err(ApprovalError::DigestMismatch), Err(ApprovalError::DigestMismatch))
    ));
    assert_eq!(desk.state(&large).await, ProposalState::Pending);
}

#[tokio::test]
async fn a_finished_proposal_allows_no_action() {
    let desk = Desk::new();
    let (spent, expired) = (desk.ticket().await, desk.propose(&call("order-2", 1)).await);
    assert!(desk.execute(&spent).await.is_ok());
    let denied = desk.deny(&desk.propose(&call("order-3", 1)).await, "").await;
    desk.clock.advance(Duration::from_hours(24));

    let states = [ProposalState::Succeeded, ProposalState::Expired, ProposalState::Denied];
    for (proposal, state) in [spent.proposal, expired, denied].iter().zip(states) {
        for error in errors(&desk, proposal, &desk.manager).await {
            assert!(matches!(error, Some(ApprovalError::WrongState(told)) if told == state), "{error:?}");
        }
    }
}

#[tokio::test]
async fn a_long_reason_is_cut_for_the_model_and_a_longer_one_refused() {
    let desk = Desk::new();
    let proposal = desk.propose(&call("order-1", 5)).await;
    let refused =
        desk.approver.deny(proposal.id(), proposal.digest(), &desk.manager, &"x".repeat(4097)).await;
    assert!(matches!(refused, Err(ApprovalError::NoteTooLong)));
    assert_eq!(desk.deny(&proposal, &"é".repeat(2048)).await.reason().map(str::len), Some(4096));
    let outcome = desk.resume(&proposal).await;
    assert!(outcome.model_text().len() <= 2048 && outcome.model_text().ends_with("tell the user."));
}

#[tokio::test]
async fn pages_cover_a_state_once_newest_first_while_more_arrive() {
    let (desk, mut expected) = (Desk::new(), Vec::new());
    for cents in 0..10 {
        desk.clock.advance(SECOND * u32::from(cents % 3 == 0));
        let proposal = desk.propose(&call("order-1", cents)).await;
        expected.push((proposal.created_at(), proposal.id()));
    }
    desk.ticket().await;
    expected.sort_by(|a, b| b.cmp(a));

    let (mut listed, mut cursor) = (Vec::new(), None::<Cursor>);
    for size in [5, 5] {
        let query = Query::in_state(ProposalState::Pending).with_limit(size).after(cursor);
        let page = desk.approver.list(query, &desk.manager).await.unwrap();
        listed.extend(page.proposals().iter().map(|proposal| (proposal.created_at(), proposal.id())));
        cursor = page.next().map(|next| next.to_string().parse().unwrap());
        desk.clock.advance(SECOND);
        desk.propose(&call("order-2", listed.len() as u64)).await;
    }
    assert_eq!((listed, cursor), (expected, None));
    assert_eq!(desk.approver.list(Query::all(), &desk.manager).await.unwrap().proposals().len(), 13);
}

#[tokio::test]
async fn a_listing_shows_lapses_that_nobody_has_written_yet() {
    let desk = Desk::with(Approvals::builder().max_open_proposals(1000));
    for cents in 0..600 {
        desk.propose(&call("order-1", cents)).await;
    }
    desk.approvals.wait_for_writes().await;
    desk.clock.advance(Duration::from_hours(24));
    assert!(desk.approver.list(ProposalState::Pending, &desk.manager).await.unwrap().proposals().is_empty());
    let page =
        desk.approver.list(Query::in_state(ProposalState::Expired).with_limit(u32::MAX), &desk.manager).await;
    assert_eq!(page.unwrap().proposals().len(), 500);
}

#[tokio::test(start_paused = true)]
async fn the_trail_says_who_did_what_and_when_and_an_operators_note_stays_there() {
    use ProposalState::{Approved, NotApplied, Pending, Running, Uncertain};

    let desk = Desk::new();
    let (start, ticket) = (desk.clock.now(), desk.uncertain_ticket().await);
    desk.clock.advance(SECOND);
    let id = ticket.proposal.id();
    desk.approver.reconcile(id, Finding::NotApplied, &member("operator"), "Asked the bank.").await.unwrap();

    let trail = desk.approver.audit(id, &desk.manager).await.unwrap();
    let told: Vec<_> = trail
        .iter()
        .map(|event| {
            (event.state(), event.cause(), event.actor().map(Principal::id), event.note(), event.at())
        })
        .collect();
    assert_eq!(
        told,
        [
            (Pending, Cause::Proposed, Some("ann"), None, start),
            (Approved, Cause::Decided, Some("manager"), None, start),
            (Running, Cause::Claimed, Some("ann"), None, start),
            (Uncertain, Cause::Finished, None, None, start),
            (NotApplied, Cause::Reconciled, Some("operator"), Some("Asked the bank."), start + SECOND),
        ]
    );
    assert!(!desk.execute(&ticket).await.model_text().contains("bank"));
}

#[tokio::test]
async fn a_write_reconciled_as_succeeded_has_no_result_to_show() {
    let desk = Desk::new();
    let ticket = desk.uncertain_ticket().await;
    desk.approver.reconcile(ticket.proposal.id(), Finding::Succeeded, &desk.manager, "").await.unwrap();
    assert_eq!(desk.execute(&ticket).await.code(), "output_withheld");
    assert_eq!(desk.propose(&ticket.call).await.repeat_of(), Some(ticket.proposal.id()));
}

#[tokio::test]
async fn four_eyes_keeps_the_asker_from_approving_or_reconciling_but_not_from_withdrawing() {
    let (desk, ann) = (Desk::with(Approvals::builder().policy(FourEyes)), member("ann"));
    let uncertain = desk.uncertain_ticket().await.proposal;
    assert!(matches!(errors(&desk, &uncertain, &ann).await[3], Some(ApprovalError::Refused(_))));

    let pending = desk.propose(&call("order-2", 1)).await;
    assert!(matches!(errors(&desk, &pending, &ann).await, [Some(ApprovalError::Refused(_)), None, ..]));
    let approved = desk.ticket_for(call("order-3", 1)).await.proposal;
    assert!(matches!(
        errors(&desk, &approved, &ann).await,
        [Some(ApprovalError::Refused(_)), Some(_), None, _]
    ));
}

struct Directory;

impl Policy for Directory {
    fn check<'a>(&'a self, review: &'a Review) -> BoxFuture<'a, Result<(), ToolError>> {
        Box::pin(async move {
            match review.actor().id() {
                "hang" => std::future::pending().await,
                "panic" => panic!("secret"),
                "error" => Err(std::io::Error::other("secret").into()),
                _ => Ok(()),
            }
        })
    }
}

#[tokio::test(start_paused = true)]
async fn every_policy_must_say_yes() {
    let no_interns = |review: &Review| match (review.action(), review.actor().id()) {
        (Action::Approve, "intern") => Err(ToolError::new(format!("not for {}", review.proposal().tool()))),
        _ => Ok(()),
    };
    let desk = Desk::with(Approvals::builder().policy(Directory).policy(no_interns));
    let proposal = desk.propose(&call("order-1", 500)).await;
    for (actor, message) in [
        ("intern", "a policy refused: not for refund"),
        ("hang", "a policy could not answer"),
        ("panic", "a policy could not answer"),
        ("error", "a policy could not answer"),
    ] {
        let error =
            desk.approver.approve(proposal.id(), proposal.digest(), &member(actor)).await.unwrap_err();
        assert_eq!(
            (error.to_string().as_str(), desk.state(&proposal).await),
            (message, ProposalState::Pending)
        );
    }
    desk.approve(&proposal).await;
}
