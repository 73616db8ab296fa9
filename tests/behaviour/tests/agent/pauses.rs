//! A write pauses the run, and the ledger decides how it goes on.

use contract_runtime::testing::ScriptedModel;
use tokio::time::sleep;

use crate::desk::{
    Desk, LOST_CENTS, SLOW, SLOW_CENTS, codes, refund_of, results, status_of, through_storage,
};

#[tokio::test]
async fn a_read_and_a_write_each_run_once_although_the_state_is_resumed_twice() {
    let desk = Desk::new();
    let first = ScriptedModel::new().calls([refund_of("order-1", 5), status_of("order-1")]);
    let paused = desk.approved(&desk.agent(&first)).await;
    assert_eq!(desk.ran(), ["status order-1"]);

    for replayed in [false, true] {
        let model = ScriptedModel::new().text("Done.");
        let run = desk.agent(&model).resume(&desk.session, &paused).await;
        assert_eq!((run.text(), run.calls()[0].outcome().is_replay()), ("Done.", replayed));
        let expected = [("call_1", "\"refunded 5\""), ("call_2", "\"shipped\"")];
        assert_eq!(results(&model), expected.map(|(id, text)| (id.to_owned(), text.to_owned())));
    }
    assert_eq!(desk.ran(), ["status order-1", "refund order-1 5"]);
}

#[tokio::test]
async fn a_run_stays_paused_until_every_write_is_decided() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("order-1", 5), refund_of("order-2", 6)]).text("Done.");
    let agent = desk.agent(&model);
    let mut run = agent.run(&desk.session, "Go.").await;

    run = agent.resume(&desk.session, &through_storage(&run)).await;
    assert_eq!((run.proposals().count(), desk.ran().len()), (2, 0));

    desk.approve(run.proposals().last().unwrap()).await;
    run = agent.resume(&desk.session, &through_storage(&run)).await;
    assert_eq!((codes(&run), model.requests().len()), (vec!["approval_required", "ok"], 1));

    desk.approve(run.proposals().next().unwrap()).await;
    run = agent.resume(&desk.session, &through_storage(&run)).await;
    assert_eq!((run.text(), run.spent().calls()), ("Done.", 2));
    assert!(results(&model).iter().map(|(_, text)| text).eq(["\"refunded 5\"", "\"refunded 6\""]));
}

#[tokio::test]
async fn the_same_write_twice_in_a_turn_is_one_proposal_and_only_one_call_is_told_that_it_ran() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("order-1", 5), refund_of("order-1", 5)]).text("Done.");
    let agent = desk.agent(&model);
    let run = agent.resume(&desk.session, &desk.approved(&agent).await).await;

    assert_eq!((run.text(), desk.ran().len()), ("Done.", 1));
    let results = results(&model);
    assert!(results[0].1 == "\"refunded 5\"" && results[1].1.starts_with("Not run"), "{results:?}");
}

#[tokio::test(start_paused = true)]
async fn a_write_that_is_running_elsewhere_keeps_the_run_paused_until_its_result_is_known() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("order-1", SLOW_CENTS)]).text("Done.").forever();
    let agent = desk.agent(&model);
    let paused = desk.approved(&agent).await;

    // The first resume is dropped, which its write outlives.
    let dropped = tokio::time::timeout(SLOW / 2, agent.resume(&desk.session, &paused)).await;
    assert!(dropped.is_err());
    let run = agent.resume(&desk.session, &paused).await;
    assert_eq!((codes(&run), run.proposals().count(), model.requests().len()), (vec!["in_progress"], 0, 1));

    sleep(SLOW).await;
    let run = agent.resume(&desk.session, &through_storage(&run)).await;
    assert_eq!((run.text(), codes(&run), desk.ran().len()), ("Done.", vec!["ok"], 1));
}

#[tokio::test(start_paused = true)]
async fn a_new_write_on_a_busy_target_goes_back_to_the_model() {
    let desk = Desk::new();
    let agent = desk.agent(&ScriptedModel::new().calls([refund_of("order-1", SLOW_CENTS)]));
    let paused = desk.approved(&agent).await;
    assert!(tokio::time::timeout(SLOW / 2, agent.resume(&desk.session, &paused)).await.is_err());

    let model = ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Please wait.");
    let run = desk.agent(&model).run(&desk.session, "Again.").await;
    assert_eq!((run.text(), codes(&run)), ("Please wait.", vec!["in_progress"]));
}

#[tokio::test]
async fn an_approval_is_kept_while_a_hook_cannot_answer() {
    let desk = Desk::new();
    let agent = desk.agent(&ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    let paused = desk.approved(&agent).await;

    desk.session.shop().policy_is_down = true;
    let run = agent.resume(&desk.session, &paused).await;
    assert_eq!(codes(&run), ["unavailable"]);
    desk.session.shop().policy_is_down = false;
    assert_eq!(agent.resume(&desk.session, &through_storage(&run)).await.text(), "Done.");
}

#[tokio::test(start_paused = true)]
async fn after_an_uncertain_write_no_other_starts_and_a_reworded_one_stops_a_new_run() {
    let desk = Desk::new();
    let agent =
        desk.agent(&ScriptedModel::new().calls([refund_of("order-1", LOST_CENTS), refund_of("order-2", 5)]));
    let run = agent.resume(&desk.session, &desk.approved(&agent).await).await;
    assert_eq!((run.end().code(), codes(&run)), ("uncertain", vec!["uncertain", "unavailable"]));

    let model = ScriptedModel::new().calls([refund_of("order-1", 14), refund_of("order-3", 5)]).forever();
    let run = desk.agent(&model).run(&desk.session, run.into_conversation().with_user("Try again.")).await;
    assert_eq!((run.end().code(), codes(&run)), ("uncertain", vec!["uncertain", "unavailable"]));
    assert_eq!((model.requests().len(), desk.ran().len()), (1, 1));
}

#[tokio::test]
async fn a_conversation_can_leave_its_pause_behind_without_running_the_write() {
    let desk = Desk::new();
    let model = ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Fine.");
    let agent = desk.agent(&model);
    let paused = desk.approved(&agent).await;
    let run = agent.run(&desk.session, paused.conversation().clone().with_user("Never mind.")).await;

    assert_eq!((run.text(), desk.ran().len()), ("Fine.", 0));
    assert!(results(&model)[0].1.contains("Do not assume that it ran"));
}
