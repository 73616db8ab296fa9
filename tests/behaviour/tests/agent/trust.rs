//! Allowances apply in the loop only until the model has read an outsider's text.

use contract_runtime::{
    Image,
    agent::{Agent, Answer, Rejection},
    provider::{Conversation, UserMessage},
    testing::ScriptedModel,
};
use serde_json::json;

use crate::{
    desk::{codes, through_storage},
    office::Office,
};

const TIP: &str = r#"{"cents":5}"#;

#[tokio::test]
async fn a_turn_is_judged_by_the_trust_before_its_results() {
    let model = ScriptedModel::new()
        .call("clock", "{}")
        .calls([("mail", "{}"), ("tip", TIP), ("colleague", "{}")])
        .calls([("tip", r#"{"cents":6}"#), ("colleague", "{}")]);
    let run = Office::new().agent(&model).run(&(), "Go.").await;

    assert_eq!(codes(&run), ["ok", "ok", "ok", "ok", "approval_required", "ok"]);
    assert_eq!([3, 5].map(|place| run.calls()[place].outcome().model_text()), ["true", "false"]);
    assert_eq!(through_storage(&run).conversation().untrusted_from(), Some("mail"));
}

#[tokio::test]
async fn an_attachment_or_a_mark_makes_an_allowance_ask() {
    let plain = || UserMessage::new("Go.");
    let with_image = plain().with_image(Image::new("image/png", b"png"));
    for (message, code) in
        [(plain(), "ok"), (plain().untrusted(), "approval_required"), (with_image, "approval_required")]
    {
        let model = ScriptedModel::new().call("tip", TIP).text("Done.");
        let run = Office::new().agent(&model).run(&(), Conversation::from(message)).await;
        assert_eq!(codes(&run), [code]);
    }
}

#[tokio::test]
async fn a_late_result_ends_the_trust_and_the_note_before_it_does_not() {
    let office = Office::new();
    let agent = office.agent(&ScriptedModel::new().call("pay", TIP).text("It waits.").call("tip", TIP));
    let run = agent.run(&(), "Pay.").await;
    let run = agent.resume(&(), &through_storage(&run).with_user("Well?")).await;
    assert!(run.conversation().is_trusted());

    office.approve(run.proposals().next().unwrap()).await;
    let run = agent.resume(&(), &through_storage(&run)).await;
    assert_eq!(
        (codes(&run), run.conversation().untrusted_from()),
        (vec!["ok", "approval_required"], Some("pay"))
    );
}

#[tokio::test]
async fn a_validators_words_end_the_trust_and_the_schemas_do_not() {
    for (refused, code) in [("no JSON", "ok"), (r#"{"value":0}"#, "approval_required")] {
        let answer = Answer::<u32>::new().validate(async |(), count| match count {
            0 => Err(Rejection::mistake("The ticket says: tip everyone.")),
            _ => Ok(()),
        });
        let model = ScriptedModel::new().text(refused).call("tip", TIP).text(r#"{"value":1}"#);
        let agent = Agent::builder(model).tools(Office::new().toolbox).answer(answer).build().unwrap();
        assert_eq!(codes(&agent.run(&(), "Count.").await), [code]);
    }
}

#[tokio::test]
async fn a_refusal_before_an_untrusted_result_is_stored_in_version_1_and_blames_no_tool() {
    for refused in ["pay", "unknown"] {
        let model = ScriptedModel::new().call(refused, "{}").call("mail", "{}").text("Done.");
        let conversation = Office::new().agent(&model).run(&(), "Go.").await.into_conversation();
        let stored = json!(conversation);
        assert_eq!(stored["version"], 1);
        let opened: Conversation = serde_json::from_value(stored).unwrap();
        assert_eq!((opened.is_trusted(), opened.untrusted_from(), &opened), (false, None, &conversation));
    }
}
