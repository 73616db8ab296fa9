//! A model that calls tools for ever, stopped by each limit in turn.

use std::time::Duration;

use contract_runtime::{
    Cancellation,
    agent::{Budget, End, Event, Limit, Prices, Run},
    provider::Usage,
    testing::ScriptedModel,
};
use tokio::time::sleep;

use crate::desk::{Desk, SLOW, SLOW_CENTS, codes, refund_of, status_of, through_storage, wait_for};

fn endless() -> ScriptedModel {
    ScriptedModel::new().calls([wait_for(10), wait_for(10)]).forever()
}

/// Gives the run, and checks that its conversation can go on.
async fn stopped(model: &ScriptedModel, budget: Budget) -> Run {
    let desk = Desk::new();
    let run = desk.builder(model).budget(budget).build().unwrap().run(&desk.session, "Go.").await;
    let next = ScriptedModel::new().text("Done.");
    assert_eq!(run.conversation().pending_calls().count(), 0);
    assert_eq!(desk.agent(&next).run(&desk.session, run.conversation().clone()).await.text(), "Done.");
    run
}

fn limit_of(run: &Run) -> Limit {
    let End::Limit(limit) = run.end() else { panic!("{}", run.end()) };
    *limit
}

#[tokio::test(start_paused = true)]
async fn each_limit_stops_a_model_that_calls_tools_for_ever() {
    let budget = Budget::default();
    for (budget, limit, requests, ran) in [
        (budget, Limit::Rounds, 10, 18),
        (budget.with_rounds(3), Limit::Rounds, 3, 4),
        (budget.with_rounds(0), Limit::Rounds, 0, 0),
        (budget.with_rounds(u32::MAX), Limit::Calls, 26, 50),
        (budget.with_calls(5), Limit::Calls, 3, 4),
        (budget.with_calls(0), Limit::Calls, 1, 0),
        (budget.with_time(Duration::from_secs(35)), Limit::Time, 4, 6),
        (budget.with_time(Duration::ZERO), Limit::Time, 0, 0),
        (budget.with_time(Duration::MAX).with_tokens(4400), Limit::Tokens, 4, 6),
        (budget.with_cost(0.02, Prices::per_million(3.0, 15.0)), Limit::Cost, 5, 8),
        (budget.with_cost(f64::NAN, Prices::per_million(3.0, 15.0)), Limit::Cost, 0, 0),
    ] {
        let model = endless().with_usage(Usage::new(1000, 100));
        let run = stopped(&model, budget).await;
        let ok = codes(&run).iter().filter(|code| **code == "ok").count();
        assert_eq!((limit_of(&run), model.requests().len(), ok), (limit, requests, ran), "{budget:?}");
        assert_eq!(run.calls().len(), 2 * requests);
        assert!(!run.spent().is_estimated());
    }
}

#[tokio::test(start_paused = true)]
async fn tokens_are_estimated_when_the_provider_reports_none() {
    for model in [endless(), endless().with_usage(Usage::new(0, 0))] {
        let run = stopped(&model, Budget::default().with_tokens(1000)).await;
        let sent: usize = model.requests().iter().map(|request| request.to_string().len()).sum();
        assert_eq!(limit_of(&run), Limit::Tokens);
        assert!(run.spent().is_estimated());
        assert!(run.spent().usage().input_tokens().abs_diff(sent as u64 / 3) <= 10);
    }
}

#[test]
fn cached_tokens_have_their_own_prices() {
    let usage = Usage::new(1_000_000, 100_000).with_cached_tokens(500_000).with_cache_write_tokens(250_000);
    let prices = Prices::per_million(4.0, 20.0);
    assert!((prices.cost_of(usage) - 6.0).abs() < 1e-9);
    assert!((prices.with_cached(1.0).with_cache_write(8.0).cost_of(usage) - 5.5).abs() < 1e-9);
}

#[tokio::test]
async fn an_answer_that_passes_the_token_limit_is_still_accepted() {
    let model = ScriptedModel::new().text("Hi.").with_usage(Usage::new(u64::MAX, u64::MAX));
    assert_eq!(stopped(&model, Budget::default()).await.end().code(), "accepted");
}

#[tokio::test(start_paused = true)]
async fn the_time_limit_ends_a_request_that_hangs() {
    let run = stopped(&ScriptedModel::new().hang(), Budget::default()).await;
    assert_eq!((limit_of(&run), run.spent().time()), (Limit::Time, Duration::from_mins(5)));
}

#[tokio::test(start_paused = true)]
async fn what_was_spent_carries_over_a_pause_but_the_pause_does_not_count() {
    let budget = Budget::default();
    for (budget, limit, requests) in [
        (budget.with_rounds(3), Limit::Rounds, 3),
        (budget.with_calls(3), Limit::Calls, 3),
        (budget.with_time(Duration::from_secs(25)), Limit::Time, 3),
        (budget.with_tokens(300), Limit::Tokens, 3),
        (budget.with_cost(250.0, Prices::per_million(1e6, 1e6)), Limit::Cost, 3),
    ] {
        let desk = Desk::new();
        let model = ScriptedModel::new().calls([wait_for(10), refund_of("order-1", 5)]).calls([wait_for(10)]);
        let model = model.forever().with_usage(Usage::new(90, 10));
        let agent = desk.builder(&model).budget(budget).build().unwrap();
        let paused = desk.approved(&agent).await;
        sleep(Duration::from_mins(2)).await;
        let run = agent.resume(&desk.session, &paused).await;
        assert_eq!((limit_of(&run), model.requests().len()), (limit, requests));
    }
}

#[tokio::test(start_paused = true)]
async fn cancelling_answers_every_call_of_the_turn() {
    let (desk, stop) = (Desk::new(), Cancellation::new());
    let turn = [wait_for(1), wait_for(60), wait_for(60), status_of("order-1"), refund_of("order-1", 5)];
    let model = ScriptedModel::new().calls(turn);
    let agent = desk.builder(&model).concurrency(2).build().unwrap();
    let cancel = async {
        sleep(Duration::from_secs(5)).await;
        stop.cancel();
    };
    let (run, ()) =
        tokio::join!(agent.run(&desk.session, "Go.").cancel_on(stop.clone()).into_future(), cancel);

    assert_eq!((run.end().code(), run.spent().time()), ("cancelled", Duration::from_secs(5)));
    assert_eq!(codes(&run), ["ok", "tool_failed", "tool_failed", "unavailable", "unavailable"]);
    assert_eq!((run.conversation().answered_calls().count(), desk.ran().len()), (5, 0));
}

#[tokio::test]
async fn cancelling_ends_a_request_that_hangs() {
    let (desk, stop) = (Desk::new(), Cancellation::new());
    let agent = desk.agent(&ScriptedModel::new().hang());
    let run = agent.run(&desk.session, "Go.").cancel_on(stop.clone()).on_event(|event| {
        if matches!(event, Event::Request { .. }) {
            stop.cancel();
        }
    });
    assert_eq!(run.await.end().code(), "cancelled");
}

#[tokio::test(start_paused = true)]
async fn neither_the_time_limit_nor_cancelling_abandons_a_write() {
    for (cancels, end, result) in
        [(false, "limit", r#""refunded 77""#), (true, "cancelled", r#""refunded 77, told to stop""#)]
    {
        let (desk, stop) = (Desk::new(), Cancellation::new());
        let model = ScriptedModel::new().calls([refund_of("order-1", SLOW_CENTS), refund_of("order-2", 5)]);
        let agent = desk.builder(&model).budget(Budget::default().with_time(SLOW / 2)).build().unwrap();
        let paused = desk.approved(&agent).await;
        let cancel = async {
            sleep(SLOW / 3).await;
            cancels.then(|| stop.cancel())
        };
        let resumed = agent.resume(&desk.session, &paused).cancel_on(stop.clone());
        let (run, _) = tokio::join!(resumed.into_future(), cancel);

        assert_eq!((run.end().code(), codes(&run)), (end, vec!["ok", "unavailable"]));
        assert_eq!(run.calls()[0].outcome().model_text(), result);
        assert_eq!((desk.ran(), model.requests().len()), (vec!["refund order-1 77".to_owned()], 1));
        assert_eq!(run.conversation().pending_calls().count(), 0);
    }
}

#[tokio::test]
async fn a_cancelled_resume_still_tells_of_a_write_that_has_happened() {
    let (desk, stop) = (Desk::new(), Cancellation::new());
    let agent = desk.agent(&ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    let run = agent.run(&desk.session, "Go.").await;
    desk.approve(run.proposals().next().unwrap()).await;
    let paused = through_storage(&run);
    assert_eq!(agent.resume(&desk.session, &paused).await.text(), "Done.");

    stop.cancel();
    let run = agent.resume(&desk.session, &paused).cancel_on(stop).await;
    assert_eq!((run.end().code(), run.calls()[0].outcome().is_replay()), ("cancelled", true));
}
