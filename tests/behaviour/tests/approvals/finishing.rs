//! Every way in gives the same answer, whatever the state of the write and whatever became of the toolbox.

use std::{sync::Arc, time::Duration};

use behaviour_tests::Trace;
use contract_runtime::{
    Approvals, Approved, Call, Cancellation, Controls, Outcome, Proposal, ProposalState, Token, Toolbox,
    approval::{
        Cause, Finding,
        ledger::{Ledger, Lookup},
    },
    tool,
};

use crate::{
    desk::{self, Behaviour, Desk, member},
    office::{self, Clerk, Fate, Office, call, held},
    probe::Fault,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Way {
    Execute,
    Resume,
    ResumeCall,
    CallAgain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    Filtered,
    MergedAway,
    MergedIntoAnotherLedger,
    NowARead,
    NewVersion,
    NewArguments,
    NotAuthorized,
}

/// Look at a refund.
#[tool(read, name = "refund")]
async fn refund_as_read(order: String, cents: u32) -> String {
    format!("{order} {cents}")
}

/// The refund of a later release.
#[tool(write, name = "refund", version = 2, target = order)]
async fn refund_v2(_: &Approved, order: String, cents: u32) -> String {
    format!("{order} {cents}")
}

/// The refund of a release with other arguments.
#[tool(write, name = "refund")]
async fn refund_with_reason(_: &Approved, reason: String) -> String {
    reason
}

fn changed(office: &Office, change: Change) -> Toolbox<Clerk> {
    let (empty, without) = (Toolbox::builder().build().unwrap(), office.toolbox.filter(|_| false));
    match change {
        Change::None => office.toolbox.clone(),
        Change::Filtered => office.toolbox.only(["voucher"]).unwrap(),
        Change::MergedAway => empty.merge(&without).unwrap(),
        Change::MergedIntoAnotherLedger => {
            let other = Toolbox::builder().approvals(Approvals::in_memory().0).tool::<office::voucher>();
            without.merge(&other.build().unwrap()).unwrap()
        }
        Change::NowARead => office.builder().tool::<refund_as_read>().build().unwrap(),
        Change::NewVersion => office.builder().tool::<refund_v2>().build().unwrap(),
        Change::NewArguments => office.builder().tool::<refund_with_reason>().build().unwrap(),
        Change::NotAuthorized => {
            office.books().is_locked = true;
            office.toolbox.clone()
        }
    }
}

/// A refund of 5,000 in `state`, with its token if it was ever approved.
async fn reach(office: &Office, state: ProposalState) -> (Proposal, Option<Token>) {
    use ProposalState::{Approved, Denied, Expired, NotApplied, Pending, Revoked, Running, Stale, Uncertain};

    let proposal = office.propose("order-1", 5000).await;
    if state == Denied {
        office.deny(&proposal).await;
    }
    if matches!(state, Pending | Denied) {
        return (proposal, None);
    }
    let token = office.approve(&proposal, "max").await.unwrap();
    match state {
        Approved => {}
        Revoked => drop(office.approver.revoke(proposal.id(), &member("max"), "").await.unwrap()),
        Expired => office.clock.advance(Duration::from_mins(10)),
        Running => {
            office.books().fate = Fate::Wait;
            let (office_, proposal) = (office.clone(), proposal.clone());
            tokio::spawn(async move { office_.resume(&proposal).await });
            office.clerk.books.began.notified().await;
        }
        _ => {
            office.books().fate = match state {
                NotApplied => Fate::Decline,
                Uncertain => Fate::LoseTheLine,
                _ => Fate::Pay,
            };
            office.books().needs_three = state == Stale;
            let _ = office.resume(&proposal).await;
            office.books().needs_three = false;
        }
    }
    office.books().fate = Fate::Pay;
    assert_eq!(office.state(&proposal).await, state);
    (proposal, Some(token))
}

async fn enter(office: &Office, way: Way, proposal: &Proposal, token: Option<&Token>) -> Option<Outcome> {
    let (toolbox, clerk, call) = (&office.toolbox, &office.clerk, call("order-1", 5000));
    Some(match way {
        Way::Execute => toolbox.execute(clerk, &call, token?).await,
        Way::Resume => toolbox.resume(clerk, proposal.id()).await,
        Way::ResumeCall => toolbox.resume_call(clerk, &call, proposal.id(), Controls::new()).await,
        Way::CallAgain => toolbox.dispatch_or_resume(clerk, &call, Controls::new()).await,
    })
}

/// What the ways that name a proposal give.
fn expected(state: ProposalState, change: Change) -> &'static str {
    use ProposalState::{Approved, Denied, Expired, NotApplied, Pending, Revoked, Running, Stale, Uncertain};

    match (state, change) {
        (Pending | Approved, Change::Filtered | Change::MergedAway | Change::MergedIntoAnotherLedger) => {
            "unsupported_tool"
        }
        (Pending | Approved, Change::NowARead) => "approval_invalid",
        (Pending | Approved, Change::NewVersion | Change::NewArguments) | (Stale, _) => "approval_stale",
        (Pending, _) => "approval_required",
        (Approved, Change::NotAuthorized) => "not_authorized",
        (Running, _) => "in_progress",
        (Uncertain, _) => "uncertain",
        (NotApplied, _) => "tool_failed",
        (Denied | Revoked, _) => "approval_denied",
        (Expired, _) => "approval_expired",
        (_, Change::None | Change::NewVersion) => "ok",
        _ => "output_withheld",
    }
}

/// Calling again names no proposal, so where nothing has started it is a new call.
fn expected_on_calling_again(state: ProposalState, change: Change) -> &'static str {
    match (state, change) {
        (_, Change::NowARead) => "ok",
        (ProposalState::Running | ProposalState::Uncertain, _) | (ProposalState::Approved, Change::None) => {
            expected(state, change)
        }
        (_, Change::NotAuthorized) => "not_authorized",
        (ProposalState::Denied | ProposalState::Revoked, Change::None | Change::NewVersion) => {
            "approval_denied"
        }
        (_, Change::None | Change::NewVersion) => "approval_required",
        (ProposalState::Succeeded, _) => "output_withheld",
        (_, Change::NewArguments) => "invalid_arguments",
        _ => "unsupported_tool",
    }
}

#[tokio::test]
async fn each_way_in_meets_each_state_and_each_change_of_the_toolbox() {
    use Change::{
        Filtered, MergedAway, MergedIntoAnotherLedger, NewArguments, NewVersion, NotAuthorized, NowARead,
    };

    for &state in ProposalState::ALL {
        for change in [
            Change::None,
            Filtered,
            MergedAway,
            MergedIntoAnotherLedger,
            NowARead,
            NewVersion,
            NewArguments,
            NotAuthorized,
        ] {
            for way in [Way::Execute, Way::Resume, Way::ResumeCall, Way::CallAgain] {
                let office = Office::new();
                let (proposal, token) = reach(&office, state).await;
                let (paid, deployed) = (office.paid().len(), office.with_toolbox(changed(&office, change)));
                let Some(outcome) = enter(&deployed, way, &proposal, token.as_ref()).await else { continue };

                let case = format!("{way:?} on {state} after {change:?}: {}", outcome.model_text());
                let code = if way == Way::CallAgain {
                    expected_on_calling_again(state, change)
                } else {
                    expected(state, change)
                };
                assert_eq!(outcome.code(), code, "{case}");
                let runs = (state, change) == (ProposalState::Approved, Change::None);
                assert_eq!(office.paid().len(), paid + usize::from(runs), "{case}");
                if state.is_fencing() || state == ProposalState::Succeeded {
                    assert!(!outcome.model_text().starts_with("Not run"), "{case}");
                }
            }
        }
    }
}

#[tokio::test]
async fn an_approved_write_that_is_no_longer_valid_goes_stale_with_its_reason_by_every_way_in() {
    for way in [Way::Execute, Way::Resume, Way::ResumeCall, Way::CallAgain] {
        let office = Office::new();
        office.books().totals.insert("order-1".into(), 6000);
        let (first, second) = (office.approved("order-1", 4000).await, office.propose("order-1", 5000).await);
        let token = office.approve(&second, "max").await.unwrap();
        assert!(office.resume(&first).await.is_ok());

        let outcome = enter(&office, way, &second, Some(&token)).await.unwrap();
        assert_eq!((outcome.code(), office.paid()), ("rejected", vec![4000]), "{way:?}");
        let story = office.story(second.id()).await;
        assert_eq!(
            story.last().unwrap(),
            "stale outdated it was no longer valid: only 2000 is left.",
            "{way:?}"
        );
    }
}

#[tokio::test]
async fn one_call_is_one_span_and_repairs_are_reported_by_every_way_that_has_a_call() {
    for way in [Way::Execute, Way::ResumeCall, Way::CallAgain] {
        let office = Office::new();
        let toolbox = office.builder().lenient(true).tool::<office::refund>().build().unwrap();
        let proposal = office.propose("order-1", 5000).await;
        let token = office.approve(&proposal, "max").await.unwrap();
        let (trace, sloppy) =
            (Trace::capture(), Call::new("1", "refund", r#"{"order":"order-1","cents":"5000"}"#));
        let outcome = match way {
            Way::Execute => toolbox.execute(&office.clerk, &sloppy, &token).await,
            Way::CallAgain => toolbox.dispatch_or_resume(&office.clerk, &sloppy, Controls::new()).await,
            _ => toolbox.resume_call(&office.clerk, &sloppy, proposal.id(), Controls::new()).await,
        };
        assert_eq!(
            (outcome.code(), outcome.coercions().len(), trace.spans("execute_tool").len()),
            ("ok", 1, 1)
        );
    }
}

#[tokio::test]
async fn a_client_that_missed_the_result_is_given_it_once_when_it_calls_again() {
    for someone_else_ran_it in [false, true] {
        let office = Office::new();
        office.books().totals.insert("order-1".into(), 10_000);
        let proposal = held(&office.refund("order-1", 5000).await);
        office.approve(&proposal, "max").await.unwrap();
        if someone_else_ran_it {
            assert!(office.resume(&proposal).await.is_ok());
        } else {
            office.books().fate = Fate::Wait;
            let client = office.clone();
            let request = tokio::spawn(async move { client.refund("order-1", 5000).await });
            office.clerk.books.began.notified().await;
            request.abort();
            let _ = request.await;
            office.clerk.books.go_on.notify_one();
            office.approvals.wait_for_writes().await;
        }

        let told = office.replica().refund("order-1", 5000).await;
        assert_eq!((told.code(), told.json(), told.is_replay()), ("ok", Some("5000"), true));
        assert!(told.model_text().starts_with("This call has already run, and was not run again."));
        assert!(office.list(ProposalState::Pending).await.is_empty());

        let again = office.refund("order-1", 5000).await;
        assert!(again.model_text().starts_with("This call has already run once, and gave: 5000"));
        assert_eq!((held(&again).repeat_of(), office.paid()), (Some(proposal.id()), vec![5000]));
        assert!(!again.is_trusted());
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_was_told_uncertain_is_given_a_success_that_was_recorded_late() {
    for fault in [Fault::Refuse, Fault::LoseReplyAndGoDown] {
        let desk = Desk::new();
        let refund = desk::call("order-1", 500);
        let again = || desk.toolbox.dispatch_or_resume(&desk.session, &refund, Controls::new());
        desk.approve(&held(&again().await)).await;
        desk.ledger.switches().writing.insert(ProposalState::Succeeded, fault);
        assert_eq!(again().await.code(), "uncertain");

        *desk.ledger.switches() = crate::probe::Switches::default();
        desk.approvals.wait_for_writes().await;
        let told = again().await;
        assert_eq!((told.code(), told.is_replay(), desk.effects()), ("ok", true, 1), "{fault:?}");
        assert_eq!(again().await.code(), "approval_required");
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_leaves_while_its_success_is_being_recorded_is_given_it_later() {
    let desk = Desk::new();
    let refund = desk::call("order-1", 500);
    let again = || desk.toolbox.dispatch_or_resume(&desk.session, &refund, Controls::new());
    desk.approve(&held(&again().await)).await;
    desk.ledger.switches().writing.insert(ProposalState::Succeeded, Fault::Refuse);
    assert!(tokio::time::timeout(Duration::from_secs(1), again()).await.is_err());

    *desk.ledger.switches() = crate::probe::Switches::default();
    desk.approvals.wait_for_writes().await;
    assert_eq!((again().await.code(), desk.effects()), ("ok", 1));
}

#[tokio::test]
async fn a_result_that_nobody_came_back_for_does_not_answer_a_much_later_call() {
    let office = Office::new();
    let proposal = held(&office.refund("order-1", 5000).await);
    office.approve(&proposal, "max").await.unwrap();
    assert!(office.resume(&proposal).await.is_ok());
    office.clock.advance(Duration::from_mins(11));
    assert_eq!(office.refund("order-1", 5000).await.code(), "approval_required");
}

#[tokio::test]
async fn a_ledger_of_the_first_release_also_tells_a_client_what_it_missed() {
    let desk = Desk::new();
    let refund = desk::call("order-1", 500);
    let again = || desk.toolbox.dispatch_or_resume(&desk.session, &refund, Controls::new());
    let proposal = held(&again().await);
    desk.approve(&proposal).await;
    assert!(desk.resume(&proposal).await.is_ok());
    assert_eq!((again().await.code(), again().await.code(), desk.effects()), ("ok", "approval_required", 1));
}

#[tokio::test(start_paused = true)]
async fn a_ledger_that_is_down_does_not_make_a_finished_write_look_undone() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    assert!(desk.execute(&ticket).await.is_ok());
    desk.ledger.switches().always = Some(Fault::Refuse);
    let again = desk.toolbox.dispatch_or_resume(&desk.session, &ticket.call, Controls::new()).await;
    for outcome in [desk.execute(&ticket).await, desk.resume(&ticket.proposal).await, again] {
        assert_eq!(outcome.code(), "unavailable");
        assert!(outcome.model_text().contains("not known whether it ran"), "{}", outcome.model_text());
    }
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_the_ledger_never_answered_cannot_be_stored_later() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let id = ticket.proposal.id();
    let mut late_claim = desk.ledger.row(id).await;
    (late_claim.revision, late_claim.state) = (late_claim.revision + 1, ProposalState::Running);

    desk.ledger.switches().writing.insert(ProposalState::Running, Fault::Hang);
    assert_eq!(desk.execute(&ticket).await.code(), "unavailable");
    desk.approvals.wait_for_writes().await;
    desk.ledger.switches().writing.clear();

    assert!(!desk.ledger.inner.update(&late_claim, "{}", None).await.unwrap());
    assert_eq!(desk.causes(&ticket.proposal).await, [Cause::Proposed, Cause::Decided]);
    assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", 1));
}

#[tokio::test]
async fn a_read_that_is_cancelled_in_a_hook_has_failed_and_logs_no_error() {
    /// Look.
    #[tool(read, authorize = { stop.cancel(); std::future::pending::<bool>().await })]
    async fn look(#[context] stop: &Cancellation) {
        stop.cancel();
    }
    let (trace, stop) = (Trace::capture(), Cancellation::new());
    let toolbox = Toolbox::builder().tool::<look>().build().unwrap();
    let outcome = toolbox
        .dispatch_with(&stop, &Call::new("1", "look", "{}"), Controls::new().cancel_on(stop.clone()))
        .await;
    assert_eq!((outcome.code(), trace.errors()), ("tool_failed", Vec::new()));
}

#[tokio::test]
async fn a_wrong_finding_is_corrected_and_the_trail_keeps_both() {
    let (office, operator) = (Office::new(), member("olga"));
    let (proposal, _) = reach(&office, ProposalState::Uncertain).await;
    assert_eq!(
        office.get(&proposal).await.how_to_check(),
        Some("Look for 5000 cents under order-1 at the bank.")
    );

    office.approver.reconcile(proposal.id(), Finding::NotApplied, &operator, "Not there.").await.unwrap();
    assert_eq!(office.left().await.1, 100_000);
    let same = office.approver.correct(proposal.id(), Finding::NotApplied, &operator, "").await;
    assert_eq!(
        same.unwrap_err().to_string(),
        "the proposal's state is `not_applied`, which does not allow this"
    );

    office.approver.correct(proposal.id(), Finding::Succeeded, &operator, "Wrong account.").await.unwrap();
    assert_eq!((office.resume(&proposal).await.code(), office.left().await.1), ("output_withheld", 95_000));
    assert_eq!(office.propose("order-1", 5000).await.repeat_of(), Some(proposal.id()));
    assert_eq!(
        office.story(proposal.id()).await[4..],
        ["not_applied reconciled olga Not there.", "succeeded reconciled olga Wrong account."]
    );
}

#[tokio::test]
async fn what_a_tool_reported_is_no_finding_to_correct() {
    for (state, finding) in
        [(ProposalState::Succeeded, Finding::NotApplied), (ProposalState::NotApplied, Finding::Succeeded)]
    {
        let office = Office::new();
        let (proposal, _) = reach(&office, state).await;
        let error = office.approver.correct(proposal.id(), finding, &member("olga"), "").await.unwrap_err();
        assert!(error.to_string().contains("no finding to correct"));
        assert_eq!(office.state(&proposal).await, state);
    }
}

#[tokio::test(start_paused = true)]
async fn a_finding_cannot_be_corrected_to_not_applied_while_the_body_may_be_at_work() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Wait);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    let id = ticket.proposal.id();
    desk.approver.reconcile(id, Finding::Succeeded, &desk.manager, "").await.unwrap();
    let error = desk.approver.correct(id, Finding::NotApplied, &desk.manager, "").await.unwrap_err();
    assert!(error.to_string().contains("may still finish"));
}

#[tokio::test]
async fn only_a_row_with_rules_is_in_the_format_that_the_first_release_refuses() {
    let office = Office::new();
    let ledger: Arc<dyn Ledger> = Arc::clone(&office.ledger);
    let plain = held(&office.send(&Call::new("1", "voucher", office::arguments("order-1", 5))).await);
    for (proposal, format) in [(plain, 1), (office.propose("order-1", 60_000).await, 2)] {
        let mut lookup = Lookup::default();
        lookup.id = Some(proposal.id());
        let row = ledger.find(lookup).await.unwrap().rows.remove(0);
        assert!(row.progress.starts_with(&format!("{{\"format\":{format},")), "{}", row.progress);
    }
}

#[tokio::test]
async fn a_repaired_call_is_recognised_after_its_tool_is_gone() {
    let office = Office::new();
    let lenient =
        office.with_toolbox(office.builder().lenient(true).tool::<office::refund>().build().unwrap());
    let sloppy = Call::new("1", "refund", r#"{"order":"order-1","cents":"5000"}"#);
    let token = office.approve(&held(&lenient.send(&sloppy).await), "max").await.unwrap();
    assert!(lenient.toolbox.execute(&office.clerk, &sloppy, &token).await.is_ok());
    let without = lenient.toolbox.filter(|_| false);
    assert_eq!(without.execute(&office.clerk, &sloppy, &token).await.code(), "output_withheld");
}

#[tokio::test]
async fn a_call_that_comes_again_and_loses_a_race_learns_that_its_write_ran() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let (stop, slow, refund) = (Cancellation::new(), desk.clone(), ticket.call.clone());
    let controls = Controls::new().cancel_on(stop.clone());
    desk.shop.set("authorize", Behaviour::Wait);
    let loser = desk
        .begin_with(async move { slow.toolbox.dispatch_or_resume(&slow.session, &refund, controls).await })
        .await;

    desk.shop.set("authorize", Behaviour::Normal);
    assert!(desk.execute(&ticket).await.is_ok());
    stop.cancel();
    assert_eq!((loser.await.unwrap().code(), desk.effects()), ("output_withheld", 1));

    desk.shop.set("validate", Behaviour::HiddenError);
    let later = desk.toolbox.dispatch_or_resume(&desk.session, &ticket.call, Controls::new()).await;
    assert!(
        later.code() == "unavailable" && later.model_text().starts_with("This call has already run once")
    );
}

#[tokio::test(start_paused = true)]
async fn a_late_success_puts_a_finding_beyond_correction() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Wait);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    let id = ticket.proposal.id();
    desk.approver.reconcile(id, Finding::Succeeded, &desk.manager, "").await.unwrap();
    desk.shop.go_on();
    desk.approvals.wait_for_writes().await;
    let error = desk.approver.correct(id, Finding::NotApplied, &desk.manager, "").await.unwrap_err();
    assert!(error.to_string().contains("no finding to correct"));
}

#[tokio::test]
async fn a_row_that_cannot_be_read_does_not_keep_others_from_being_pruned() {
    let desk = Desk::new();
    let damaged = desk.propose(&desk::call("a", 1)).await;
    desk.propose(&desk::call("b", 1)).await;
    desk.ledger.edit(damaged.id(), |row| row.progress = r#"{"format":9}"#.into()).await;
    desk.clock.advance(Duration::from_hours(40 * 24));
    assert_eq!(desk.approvals.prune().await.unwrap(), 1);
}
