//! Cancellation, clients that leave, and the end of input.

use std::{process::Stdio, time::Duration};

use contract_runtime::ProposalState;
use serde_json::json;
use tokio::{process::Command, time::sleep};

use crate::{
    client::{Client, SESSIONS, STATELESS, code, soon},
    forms::Asked,
    rig::{EVERY_WAY, Rig, Way},
};

#[tokio::test]
async fn a_hanging_read_holds_up_no_other_call_and_is_dropped_when_cancelled() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let mut client = rig.connect(way, "ada").await;
        client.start("hang", json!({})).await;
        soon(rig.bank.started.notified()).await;
        client.cancel().await;
        soon(rig.bank.stopped.notified()).await;

        client.start("hang", json!({})).await;
        soon(rig.bank.started.notified()).await;
        assert_eq!(client.call("whoami", json!({})).await["structuredContent"]["name"], "ada");
    }
}

#[tokio::test]
async fn a_cancelled_write_is_told_and_still_recorded() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let mut client = rig.connect(way, "ada").await;
        rig.start_slow_payment(&mut client).await;
        client.cancel().await;
        soon(rig.bank.stopped.notified()).await;
        assert_eq!(code(&client.call("pay_slowly", json!({"cents": 5})).await), "in_progress");
        assert_is_recorded_on_release(&rig).await;
    }
}

#[tokio::test]
async fn a_write_outlives_its_client() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let mut client = rig.connect(way, "ada").await;
        rig.start_slow_payment(&mut client).await;
        drop(client);
        assert_eq!(code(&rig.connect(way, "eve").await.call("whoami", json!({})).await), "ok");
        assert_is_recorded_on_release(&rig).await;
    }
}

async fn assert_is_recorded_on_release(rig: &Rig) {
    rig.bank.release.notify_one();
    soon(rig.approvals.wait_for_writes()).await;
    assert_eq!((rig.only_proposal().await.state(), rig.bank.payments()), (ProposalState::Succeeded, vec![5]));
}

#[tokio::test(start_paused = true)]
async fn the_end_of_input_waits_for_a_write_even_past_its_deadline() {
    for wait in [30, 600].map(Duration::from_secs) {
        let rig = Rig::new();
        let (mut client, serving) = rig.pipe(STATELESS, "ada");
        rig.start_slow_payment(&mut client).await;
        client.end_input();
        sleep(wait).await;
        assert!(!serving.is_finished());
        rig.bank.release.notify_one();
        soon(serving).await.unwrap().unwrap();
        assert_eq!(
            (rig.only_proposal().await.state(), rig.bank.payments()),
            (ProposalState::Succeeded, vec![5])
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_of_input_waits_for_neither_a_read_nor_a_form() {
    let rig = Rig::new().with_forms();
    let (mut client, serving) = rig.pipe(SESSIONS, "ada");
    client.open(json!({"elicitation": {}})).await;
    Asked::by(&mut client).await;
    client.start("hang", json!({})).await;
    client.end_input();
    soon(serving).await.unwrap().unwrap();
    assert_eq!(rig.only_proposal().await.state(), ProposalState::Pending);
}

#[tokio::test]
async fn a_client_that_leaves_without_a_word_is_no_error() {
    let (client, serving) = Rig::new().pipe(SESSIONS, "ada");
    drop(client);
    soon(serving).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_line_that_is_too_long_or_no_json_leaves_the_stream_usable() {
    let rig = Rig::new().with(|server| server.with_message_bytes(1000));
    let mut client = rig.connect(Way::Pipe(SESSIONS), "ada").await;
    client.start("anything", json!({"json": " ".repeat(100_000)})).await;
    assert_eq!(client.receive().await["error"]["code"], -32600);
    client.write("not json\n\r\n").await;
    assert_eq!(code(&client.call("whoami", json!({})).await), "ok");
}

#[tokio::test]
async fn a_real_process_answers_what_it_has_read_and_then_exits() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-fixture"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut client = Client::on_pipe(STATELESS, child.stdout.take().unwrap(), child.stdin.take().unwrap());
    client.start("whoami", json!({})).await;
    client.end_input();
    assert_eq!(client.result().await["structuredContent"], json!({"name": "guest"}));
    assert!(soon(child.wait()).await.unwrap().success());
}
