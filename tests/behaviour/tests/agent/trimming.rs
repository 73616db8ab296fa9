//! What `max_history_tokens` must never take from the model.

use contract_runtime::testing::ScriptedModel;

use crate::{
    desk::{Desk, refund_of, results, sent, through_storage},
    matrix::{wish, wish_for},
};

#[tokio::test]
async fn a_repair_keeps_a_large_task_and_the_refused_answer() {
    let (desk, task) = (Desk::new(), "Refund order-1. ".repeat(100));
    let model = ScriptedModel::new().text("first").text("second").text(wish_for("order-1"));
    let agent = desk.builder(&model).max_history_tokens(10).answer(wish().repairs(2)).build().unwrap();
    assert_eq!(agent.run(&desk.session, &task).await.end().code(), "accepted");

    for (request, refused) in model.requests()[1..].iter().zip(["first", "second"]) {
        let messages = request["messages"].as_array().unwrap();
        assert_eq!(messages.len(), 3);
        assert_eq!([&messages[0]["content"], &messages[1]["content"]], [task.as_str(), refused]);
    }
}

#[tokio::test]
async fn a_result_that_the_model_has_not_read_outlasts_the_users_next_words() {
    let (desk, model) = (Desk::new(), ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    let agent = desk.builder(&model).max_history_tokens(1).build().unwrap();
    let paused = desk.approved(&agent).await.with_user("Well?");
    assert_eq!(agent.resume(&desk.session, &paused).await.text(), "Done.");
    assert_eq!(results(&model).pop().unwrap().1, "\"refunded 5\"");
}

#[tokio::test]
async fn every_late_result_is_sent_and_none_is_parted_from_its_note() {
    let (desk, refunds) = (Desk::new(), [refund_of("order-1", 5), refund_of("order-2", 6)]);
    let model = ScriptedModel::new().calls(refunds).text("They wait.").text("Done.");
    let agent = desk.builder(&model).max_history_tokens(1).build().unwrap();
    let run = agent.run(&desk.session, "Refund both.").await;
    let run = agent.resume(&desk.session, &through_storage(&run).with_user("Well?")).await;
    for proposal in run.proposals() {
        desk.approve(proposal).await;
    }
    let mut conversation = agent.resume(&desk.session, &through_storage(&run)).await.into_conversation();
    assert!(results(&model).iter().map(|(_, text)| text).eq(["\"refunded 5\"", "\"refunded 6\""]));
    assert_eq!(sent(&model, "user").len(), 3);

    // The user's words, the note, its result and the answer.
    conversation.keep_last(2);
    assert_eq!(conversation.messages().len(), 4);
}
