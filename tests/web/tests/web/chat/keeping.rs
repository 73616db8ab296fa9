//! How chats are stored, bounded and shut down.

use std::{
    fs,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use contract_runtime::{
    BoxFuture, Principal, ProposalState,
    ai_sdk::{ChatStore, StoreError, StoredChat},
};
use futures_util::StreamExt;
use serde_json::{Value, json};
use web_tests::folder::Folder;

use super::desk::{Desk, answer, chunks, kinds, only, text, user};
use crate::rig::person;

#[tokio::test]
async fn a_write_whose_reader_has_gone_is_recorded_and_told_at_the_next_post() {
    let desk = Desk::new().stored();
    let (asked, slow) = (desk.ask_refund(5000).await, desk.world.path().join("order-1.slow"));
    fs::write(&slow, "").unwrap();
    drop(desk.begin(answer(&asked, true)).await);
    while desk.approver.count(ProposalState::Running, &person("maria")).await.unwrap() == 0 {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    fs::remove_file(slow).unwrap();

    let said = desk.answer("maria", &asked, true).await;
    assert_eq!(only(&said, "tool-output-available")["output"]["cents"], 5000);
    assert!(
        fs::read_to_string(desk.world.path().join("chat-ada-chat-1"))
            .unwrap()
            .contains("18446744073709551615")
    );
    assert_eq!(desk.paid(), ["order-1 5000"]);
}

#[tokio::test(start_paused = true)]
async fn one_post_at_a_time_carries_a_chat_on_and_a_reader_who_leaves_stops_the_model() {
    let desk = Desk::new();
    let mut stream = desk.begin(user("ramble")).await.into_data_stream();
    stream.next().await;
    assert_eq!(desk.post("ada", "", user("Hello")).await.says("still answering").status, 409);
    drop(stream);
    assert_eq!(text(&desk.say("Hello").await), "2: Hello");
}

#[tokio::test]
async fn a_stored_chat_of_version_1_goes_on_and_a_later_version_is_left_alone() {
    let (desk, golden) = (Desk::new().stored(), include_str!("../golden/chat-1.json"));
    let file = desk.world.path().join("chat-ada-chat-1");
    let later = format!("4\n{}", golden.replacen(r#""version":1"#, r#""version":9"#, 1));
    fs::write(&file, &later).unwrap();
    assert_eq!(desk.post("ada", "", user("Hello")).await.status, 503);
    assert_eq!(fs::read_to_string(&file).unwrap(), later);

    fs::write(&file, format!("4\n{golden}")).unwrap();
    let id = serde_json::from_str::<Value>(golden).unwrap()["endings"][0][0].take();
    let said = desk.answer("maria", &json!({"approvalId": id, "toolCallId": "c1-0"}), true).await;
    assert_eq!(only(&said, "tool-output-available")["output"]["cents"], 5000);
    assert_eq!(text(&desk.say("Hello").await), "4: Hello");
}

/// Its second save fails, before or after it is stored.
struct Flaky {
    inner: Folder,
    saves: AtomicU32,
    stores_anyway: bool,
}

impl ChatStore for Flaky {
    fn load<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
    ) -> BoxFuture<'a, Result<Option<StoredChat>, StoreError>> {
        self.inner.load(owner, id)
    }

    fn save<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
        chat: StoredChat,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        Box::pin(async move {
            if self.saves.fetch_add(1, Ordering::SeqCst) != 1 {
                return self.inner.save(owner, id, chat).await;
            }
            if self.stores_anyway {
                self.inner.save(owner, id, chat).await?;
            }
            Err("the connection was reset".into())
        })
    }
}

#[tokio::test(start_paused = true)]
async fn one_failed_save_loses_nothing() {
    for stores_anyway in [false, true] {
        let mut desk = Desk::new();
        let inner = Folder(desk.world.path().into());
        desk.chat = desk.chat.with_store(Flaky { inner, saves: 0.into(), stores_anyway });
        assert!(!kinds(&desk.say("Hello").await).contains("error"));
        assert_eq!(text(&desk.say("Again").await), "3: Again");
    }
}

#[tokio::test]
async fn a_full_chat_takes_no_message_but_still_takes_its_answers() {
    let mut desk = Desk::new();
    desk.chat = desk.chat.with_max_chat_bytes(1000);
    assert_eq!(desk.post("ada", "", user(&"x".repeat(1000))).await.says("too long").status, 413);
    let asked = desk.ask_refund(5000).await;
    assert_eq!(desk.post("ada", "", user(&"x".repeat(300))).await.says("This chat is full").status, 413);
    desk.answer("maria", &asked, true).await;
    assert_eq!(desk.paid(), ["order-1 5000"]);
}

#[tokio::test]
async fn a_user_with_many_chats_in_memory_loses_only_their_own() {
    let desk = Desk::new();
    let say = async |name, id: &str, words| text(&chunks(&desk.post_to(id, name, "", &[user(words)]).await));
    say("ada", "0", "Hello").await;
    for id in 0..=100 {
        say("bo", &id.to_string(), "Hello").await;
    }
    assert_eq!(say("bo", "1", "Again").await, "3: Again");
    assert_eq!(say("bo", "0", "Again").await, "1: Again");
    assert_eq!(say("ada", "0", "Again").await, "3: Again");
}

#[tokio::test]
async fn a_shutdown_stops_the_model_and_waits_until_a_write_is_recorded_and_its_chat_saved() {
    let desk = Desk::new().stored();
    let (asked, slow) = (desk.ask_refund(5000).await, desk.world.path().join("order-1.slow"));
    fs::write(&slow, "").unwrap();
    let _stream = desk.begin(answer(&asked, true)).await;
    let shut_down = async {
        while desk.approver.count(ProposalState::Running, &person("maria")).await.unwrap() == 0 {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        tokio::join!(biased; desk.chat.shut_down(), async { fs::remove_file(slow).unwrap() });
        let stored = fs::read_to_string(desk.world.path().join("chat-ada-chat-1")).unwrap();
        assert!(stored.contains("18446744073709551615") && stored.contains(r#""held_until":null"#));
    };
    let messages = [user("ramble")];
    let (rambled, ()) = tokio::join!(biased; desk.post_to("chat-2", "ada", "", &messages), shut_down);
    rambled.says("The server is stopping");
    assert_eq!(desk.post("ada", "", user("Hello")).await.status, 503);
}
