//! Allowances and ceilings.

use std::time::Duration;

use behaviour_tests::Trace;
use contract_runtime::{
    ApprovalError, Approvals, Approved, Call, Controls, DynamicTool, Invocation, Need, Principal,
    ProposalState, Quota, ToolError, Toolbox,
    approval::{Finding, Query, Review, WhyAsked},
    tool, tools,
};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{
    desk::{Desk, SECOND, member},
    office::{self, Clerk, DAY, Fate, Office, call, held},
};

#[tokio::test]
async fn a_small_write_runs_unasked_and_the_trail_says_what_signed() {
    let office = Office::with(Approvals::builder().policy(|_: &Review| Err(ToolError::new("people only"))));
    assert_eq!(office.refund("order-1", 1500).await.json(), Some("1500"));
    assert_eq!(office.left().await, (8500, 98_500));

    let done = &office.list(Query::all()).await[0];
    assert_eq!(
        office.story(done.id()).await,
        ["running allowed allowance: small refunds", "succeeded finished"]
    );
    assert!(done.why_asked().is_none() && done.agreed().is_empty() && done.is_verified());
    let signer = office.books().signers[0].clone();
    assert!(signer.is_rule() && signer != member(signer.id()) && done.approver() == Some(&signer));
    assert!(office.resume(done).await.is_replay());

    let other = Office::new();
    let pending = other.propose("order-1", 5000).await;
    let posing = other.approver.approve(pending.id(), pending.digest(), &signer).await;
    assert!(matches!(posing, Err(ApprovalError::Refused(_))));
}

#[tokio::test]
async fn an_allowance_has_an_end_and_its_window_slides() {
    let office = Office::new();
    for order in ["a", "b", "c", "d", "e"] {
        assert!(office.refund(order, 1999).await.is_ok());
        office.clock.advance(Duration::from_hours(1));
    }
    let asked = held(&office.refund("f", 6).await);
    assert_eq!(asked.why_asked(), Some(WhyAsked::NoRoom));
    assert!(office.story(asked.id()).await[0].contains("Too little is left"));
    assert!(office.refund("g", 5).await.is_ok());

    office.approve(&asked, "max").await.unwrap();
    assert!(office.resume(&asked).await.is_ok());
    assert_eq!(office.left().await, (0, 89_994), "a person's approval spends the ceiling alone");

    office.clock.advance(Duration::from_hours(19).checked_sub(Duration::from_micros(1)).unwrap());
    assert_eq!(office.left().await.0, 0);
    office.clock.advance(Duration::from_micros(1));
    assert_eq!(office.left().await.0, 1999);
}

#[tokio::test]
async fn a_name_is_shared_within_a_tenant_only() {
    let office = Office::new();
    assert!(office.replica().called_by(member("bob")).refund("a", 1000).await.is_ok());
    assert!(office.called_by(Principal::new("ann").in_tenant("globex")).refund("b", 500).await.is_ok());
    assert_eq!(office.left().await, (9000, 99_000));
    let same_name = office.approvals.ceiling_left(&office::small_refunds(), &member("ann")).await;
    assert_eq!(same_name.unwrap(), 10_000);
}

#[tokio::test]
async fn dispatch_never_runs_a_write_and_a_proposal_that_has_asked_stays_with_a_person() {
    let office = Office::new();
    let proposal = office.propose("order-1", 5).await;
    assert_eq!(proposal.why_asked(), Some(WhyAsked::Dispatched));
    assert_eq!(held(&office.refund("order-1", 5).await).id(), proposal.id());
    assert_eq!((office.resume(&proposal).await.code(), office.paid()), ("approval_required", vec![]));
}

#[tokio::test]
async fn an_open_proposal_or_a_refusal_on_the_target_keeps_the_allowance_off() {
    let office = Office::new();
    let large = office.called_by(member("bob")).propose("order-1", 5000).await;
    let small = held(&office.refund("order-1", 5).await);
    assert_eq!(small.why_asked(), Some(WhyAsked::TargetOpen));
    assert!(office.refund("order-2", 5).await.is_ok());

    office.deny(&large).await;
    office.approve(&small, "max").await.unwrap();
    assert!(office.resume(&small).await.is_ok());
    office.clock.advance(Duration::from_hours(23));
    assert_eq!(office.why("order-1", 6).await, Some(WhyAsked::TargetRefused));
    office.clock.advance(DAY);
    assert!(office.refund("order-1", 7).await.is_ok());
}

#[tokio::test]
async fn an_identical_write_within_the_window_asks() {
    let office = Office::new();
    assert!(office.refund("order-1", 5).await.is_ok() && office.refund("order-1", 6).await.is_ok());
    let repeat = held(&office.called_by(member("bob")).refund("order-1", 5).await);
    assert!(repeat.why_asked() == Some(WhyAsked::Repeat) && repeat.preview().is_repeat());
    office.clock.advance(DAY + Duration::from_mins(1));
    assert!(office.refund("order-1", 5).await.is_ok());
}

#[tokio::test]
async fn a_history_is_untrusted_unless_the_caller_says_otherwise() {
    let office = Office::new();
    let planted = Controls::new().untrusted_from("read_ticket").trusted_history();
    for (order, controls, source) in [("a", Controls::new(), None), ("b", planted, Some("read_ticket"))] {
        let proposal =
            held(&office.toolbox.dispatch_or_resume(&office.clerk, &call(order, 5), controls).await);
        assert_eq!(
            (proposal.why_asked(), proposal.untrusted_from()),
            (Some(WhyAsked::UntrustedText), source)
        );
        assert!(!proposal.has_trusted_history());
    }
    assert!(held(&office.refund("c", 5000).await).has_trusted_history());
}

struct Browser;

#[tools]
impl Browser {
    /// Fetch a page.
    #[tool(
        write,
        approval = Need::Allowance(Quota::new("fetches", 3, DAY).despite_untrusted().repeats_are_harmless().spend(0)),
        target = url,
    )]
    async fn fetch(&self, _: &Approved, url: String) -> String {
        url
    }

    /// Tell whether the history is trusted.
    #[tool(read, trusted)]
    async fn history(&self, invocation: &Invocation, fail: bool) -> Result<bool, ToolError> {
        if fail { Err(ToolError::new("no")) } else { Ok(invocation.has_trusted_history()) }
    }

    /// Read a ticket.
    #[tool(read, validate = if *id == 1 { Err(ToolError::new("planted")) } else { Ok(()) })]
    async fn ticket(&self, id: u8) -> Result<u8, ToolError> {
        if id == 2 { Err(ToolError::new("planted")) } else { Ok(id) }
    }
}

#[tokio::test]
async fn an_allowance_can_accept_untrusted_text_and_repeats_and_each_write_spends_at_least_one() {
    let office = Office::new();
    let (toolbox, mut codes) = (office.builder().tools(Browser).build().unwrap(), Vec::new());
    for _ in 0..4 {
        let call = Call::new("1", "fetch", r#"{"url":"u"}"#);
        codes.push(toolbox.dispatch_or_resume(&office.clerk, &call, Controls::new()).await.code());
    }
    assert_eq!(codes, ["ok", "ok", "ok", "approval_required"]);
}

#[tokio::test]
async fn an_outcome_is_trusted_only_if_its_tool_is_or_the_tool_had_no_word_in_it() {
    let office = Office::new();
    let office =
        office.with_toolbox(office.builder().tools(Browser).tool::<office::refund>().build().unwrap());
    for (tool, arguments, trusted) in [
        ("history", r#"{"fail":false}"#, true),
        ("history", r#"{"fail":true}"#, true),
        ("ticket", r#"{"id":0}"#, false),
        ("ticket", r#"{"id":1}"#, false),
        ("ticket", r#"{"id":2}"#, false),
        ("ticket", r#"{"id":-1}"#, true),
        ("nope", "{}", true),
        ("refund", r#"{"order":"a","cents":5}"#, false),
        ("refund", r#"{"order":"a","cents":5000}"#, true),
    ] {
        assert_eq!(
            office.send(&Call::new("1", tool, arguments)).await.is_trusted(),
            trusted,
            "{tool} {arguments}"
        );
    }
    let call = Call::new("1", "history", r#"{"fail":false}"#);
    assert_eq!(office.send(&call).await.json(), Some("true"));
    assert_eq!(office.toolbox.dispatch(&office.clerk, &call).await.json(), Some("false"));
}

#[tokio::test]
async fn no_approval_lifts_a_ceiling_and_open_proposals_reserve_nothing() {
    let office = Office::new();
    let mut approved = Vec::new();
    for order in ["a", "b", "c"] {
        approved.push(office.approved(order, 45_000).await);
    }
    assert!(office.resume(&approved[0]).await.is_ok() && office.resume(&approved[1]).await.is_ok());

    let at_dispatch = office.toolbox.dispatch(&office.clerk, &call("d", 10_001)).await;
    for outcome in [office.resume(&approved[2]).await, at_dispatch] {
        assert_eq!(outcome.code(), "rejected");
        assert!(
            outcome
                .model_text()
                .contains("\"refunds to zoe\", and 10000 of 100000 is left; the limit counts the last day.")
        );
    }
    assert_eq!(
        (office.state(&approved[2]).await, office.list(Query::all()).await.len()),
        (ProposalState::Stale, 3)
    );

    assert!(office.resume(&office.approved("e", 9999).await).await.is_ok());
    assert_eq!((office.refund("f", 2).await.code(), office.refund("f", 1).await.code()), ("rejected", "ok"));
    let other = Office { clerk: Clerk { customer: "yan", ..office.clerk.clone() }, ..office.clone() };
    assert!(other.refund("g", 2).await.is_ok());
}

#[tokio::test]
async fn what_did_not_happen_is_given_back_and_what_may_have_is_not() {
    let office = Office::new();
    office.books().fate = Fate::Decline;
    assert_eq!(
        (office.refund("a", 100).await.code(), office.left().await),
        ("tool_failed", (10_000, 100_000))
    );

    office.books().fate = Fate::LoseTheLine;
    assert_eq!(office.refund("a", 100).await.code(), "uncertain");
    office.books().fate = Fate::Pay;
    assert!(office.refund("b", 7).await.is_ok());
    assert_eq!(office.left().await, (9893, 99_893));

    let uncertain = &office.list(ProposalState::Uncertain).await[0];
    office.approver.reconcile(uncertain.id(), Finding::NotApplied, &member("olga"), "").await.unwrap();
    assert_eq!(office.left().await, (9993, 99_993));
}

#[tokio::test]
async fn a_late_success_is_spent_again_even_without_room() {
    let office = Office::new();
    office.books().fate = Fate::Wait;
    let client = office.clone();
    let slow = tokio::spawn(async move { client.refund("slow", 1000).await });
    office.clerk.books.began.notified().await;
    office.books().fate = Fate::Pay;
    office.clock.advance(Duration::from_mins(2));
    let id = office.list(ProposalState::Uncertain).await[0].id();
    office.approver.reconcile(id, Finding::NotApplied, &member("olga"), "").await.unwrap();
    for order in ["a", "b", "c", "d", "e"] {
        assert!(office.refund(order, 1900).await.is_ok());
    }

    office.clerk.books.go_on.notify_one();
    assert!(slow.await.unwrap().is_ok());
    assert_eq!(office.left().await, (0, 89_500));
}

#[tokio::test]
async fn pruning_frees_nothing() {
    /// Give a goodwill credit.
    #[tool(write, approval = Need::Allowance(Quota::new("goodwill", 1, Duration::MAX).spend(1)), target = order)]
    async fn goodwill(_: &Approved, order: String) -> String {
        order
    }
    let office = Office::new();
    let office = office.with_toolbox(office.builder().tool::<goodwill>().build().unwrap());
    assert!(office.send(&Call::new("1", "goodwill", r#"{"order":"a"}"#)).await.is_ok());
    office.clock.advance(1000 * DAY);
    assert_eq!(office.approvals.prune().await.unwrap(), 1);
    let again = office.send(&Call::new("1", "goodwill", r#"{"order":"b"}"#)).await;
    assert_eq!(held(&again).why_asked(), Some(WhyAsked::NoRoom));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn no_race_passes_an_allowance() {
    let office = Office::with(Approvals::builder().max_open_proposals(1000));
    let racers = (0..200).map(|number| (office.clone(), format!("order-{}", number % 100)));
    let tasks: JoinSet<_> =
        racers.map(|(office, order)| async move { office.refund(&order, 300).await }).collect();
    let outcomes = tasks.join_all().await;

    let mut orders: Vec<_> = office.books().paid.iter().map(|(order, _)| order.clone()).collect();
    orders.sort();
    orders.dedup();
    assert!(orders.len() <= 33 && orders.len() == office.paid().len(), "{orders:?}");
    assert_eq!(office.left().await.0, 10_000 - 300 * orders.len() as u64);
    assert!(
        outcomes.iter().all(|it| matches!(it.code(), "ok" | "approval_required" | "in_progress")),
        "{outcomes:?}"
    );
}

#[tokio::test]
async fn a_check_that_fails_after_the_claim_leaves_nothing_open_and_nothing_spent() {
    let office = Office::new();
    let asked = std::sync::atomic::AtomicU32::new(0);
    let tool = DynamicTool::write("act", "Act.", json!({"type": "object", "properties": {}}), |_, _| {
        Box::pin(async { Ok(()) })
    })
    .approval(|_| Box::pin(async { Ok(Need::Allowance(office::small_refunds().spend(5))) }))
    .validate(move |_| {
        let is_first = asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 0;
        Box::pin(async move { if is_first { Ok(()) } else { Err("the check is down".into()) } })
    });
    let office = office.with_toolbox(office.builder().tools(tool).build().unwrap());
    assert_eq!(office.send(&Call::new("1", "act", "{}")).await.code(), "unavailable");
    let row = &office.list(Query::all()).await[0];
    assert_eq!((row.state(), office.left().await.0), (ProposalState::Stale, 10_000));
    assert_eq!(office.resume(row).await.code(), "approval_stale");
}

/// A run-time tool that spends its argument under a daily and a weekly ceiling of one name.
fn spender(most: u64) -> DynamicTool<Clerk, contract_runtime::marker::Writes> {
    let schema =
        json!({"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]});
    DynamicTool::write("spend", "Spend.", schema, |_, _| Box::pin(async { Ok(()) }))
        .trusted()
        .approval(|_| {
            Box::pin(async {
                Ok(Need::Allowance(Quota::new("calls", 99, SECOND).repeats_are_harmless().spend(1)))
            })
        })
        .quota(move |call| {
            let amount = &call.arguments()["amount"];
            let amount = amount.as_u64().map_or(-1, i128::from);
            let daily = Quota::new("budget", most / 2, DAY).spend(amount);
            Box::pin(async move { Ok(daily.and(Quota::new("budget", most, 7 * DAY).spend(amount))) })
        })
}

#[tokio::test]
async fn one_name_can_be_held_to_two_windows_and_sums_do_not_overflow() {
    for most in [10, u64::MAX] {
        let office = Office::new();
        let (office, mut codes) =
            (office.with_toolbox(office.builder().tools(spender(most)).build().unwrap()), Vec::new());
        for days in [0, 0, 1, 1, 6] {
            office.clock.advance(days * DAY);
            codes.push(
                office.send(&Call::new("1", "spend", format!(r#"{{"amount":{}}}"#, most / 2))).await.code(),
            );
        }
        assert_eq!(codes, ["ok", "rejected", "ok", "rejected", "ok"]);
    }
}

#[tokio::test]
async fn a_rule_that_limits_nothing_is_a_failure_of_its_hook() {
    /// Act.
    #[tool(write, approval = match *case {
        0 => Need::People(0),
        1 => Need::Allowance(Quota::new("a", 5, DAY).spend(-1)),
        2 => Need::Allowance(Quota::new("a", 5, Duration::ZERO).spend(1)),
        3 => Need::Allowance(Quota::new("a".repeat(513), 5, DAY).spend(1)),
        4 => Need::Allowance(Quota::new("a", 5, DAY).spend(1).and(Quota::new("a", 5, DAY).spend(2))),
        _ => Err(ToolError::new("the rule book is lost"))?,
    })]
    async fn act(_: &Approved, case: u8) -> u8 {
        case
    }
    let (trace, office) = (Trace::capture(), Office::new());
    let office = office.with_toolbox(office.builder().tool::<act>().build().unwrap());
    for case in 0..6 {
        assert_eq!(
            office.send(&Call::new("1", "act", format!(r#"{{"case":{case}}}"#))).await.code(),
            "unavailable"
        );
    }
    assert_eq!((trace.errors().len(), office.list(Query::all()).await.len()), (6, 0));
}

#[test]
fn a_ledger_of_the_first_release_cannot_be_given_rules() {
    let builder = Toolbox::builder().approvals(Desk::new().approvals);
    let error =
        builder.tool::<office::voucher>().tool::<office::refund>().tools(spender(1)).build().unwrap_err();
    assert_eq!(error.tools().collect::<Vec<_>>(), ["refund", "spend"]);
    assert!(error.to_string().contains("cannot keep rules"));
}
