//! Neither a cancellation nor a spent budget strands a write or its result.

use contract_runtime::{
    Cancellation,
    agent::{Budget, Event, Paused, Run},
    provider::Usage,
    testing::ScriptedModel,
};
use serde_json::json;

use crate::desk::{Desk, SLOW, SLOW_CENTS, codes, refund_of, results, through_storage};

fn stored(run: &Run) -> Paused {
    assert_eq!(run.conversation().pending_calls().count(), 0);
    serde_json::from_value(json!(run.resumable().unwrap())).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_resume_that_runs_out_of_time_can_be_resumed_for_the_write_that_is_left() {
    let (desk, refunds) = (Desk::new(), [refund_of("order-1", SLOW_CENTS), refund_of("order-2", 6)]);
    let model = ScriptedModel::new().calls(refunds).text("Done.");
    let agent = desk.builder(&model).budget(Budget::default().with_time(SLOW / 2)).build().unwrap();
    let run = agent.resume(&desk.session, &desk.approved(&agent).await).await;
    assert_eq!((run.end().code(), codes(&run)), ("limit", vec!["ok", "unavailable"]));

    let run = agent.resume(&desk.session, &stored(&run)).await;
    assert_eq!((run.text(), desk.ran().len(), run.resumable()), ("Done.", 2, None));
    assert!(results(&model).iter().all(|(_, text)| text.contains("refunded")));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_cancelled_as_it_proposes_resumes_or_retries_keeps_its_write() {
    let desk = Desk::new();
    let agent = desk.agent(&ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    let stop = Cancellation::new();
    let proposing = agent.run(&desk.session, "Go.").cancel_on(stop.clone()).on_event(|event| {
        if matches!(event, Event::Outcome(_)) {
            stop.cancel();
        }
    });
    let run = proposing.await;
    assert_eq!(run.end().code(), "cancelled");
    desk.approve(run.proposals().next().unwrap()).await;

    let run = agent.resume(&desk.session, &stored(&run)).cancel_on(stop).await;
    assert_eq!((run.end().code(), desk.ran().len()), ("cancelled", 0));

    desk.session.shop().policy_is_down = true;
    let (stop, mut tries) = (Cancellation::new(), 0);
    let waiting = agent.resume(&desk.session, &stored(&run)).wait_for_decisions().cancel_on(stop.clone());
    let waiting = waiting.on_event(|event| {
        tries += usize::from(matches!(event, Event::Call(_)));
        if tries == 2 {
            stop.cancel();
        }
    });
    let run = waiting.await;
    assert_eq!(run.end().code(), "cancelled");

    desk.session.shop().policy_is_down = false;
    assert_eq!((agent.resume(&desk.session, &stored(&run)).await.text(), desk.ran().len()), ("Done.", 1));
}

#[tokio::test]
async fn a_late_result_is_told_although_an_interim_answer_spent_the_budget() {
    let budget = Budget::default();
    for budget in [budget.with_rounds(2), budget.with_tokens(150)] {
        let model = ScriptedModel::new().calls([refund_of("order-1", 5)]).call("wait", r#"{"seconds":0}"#);
        let (desk, model) =
            (Desk::new(), model.text("It waits.").text("Done.").with_usage(Usage::new(90, 10)));
        let agent = desk.builder(&model).budget(budget).build().unwrap();
        let run = agent.run(&desk.session, "Refund it.").await;
        let run = agent.resume(&desk.session, &through_storage(&run).with_user("Well?")).await;
        desk.approve(run.proposals().next().unwrap()).await;

        let run = agent.resume(&desk.session, &through_storage(&run)).await;
        assert_eq!((run.value().unwrap().as_str(), run.spent().rounds()), ("Done.", 3));
    }
}
