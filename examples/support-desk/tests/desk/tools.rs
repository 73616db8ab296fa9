use std::fs;

use contract_runtime::{
    Provider,
    testing::{Harness, OutcomeAssertions},
};
use serde_json::json;
use support_desk::{
    shop::Shop,
    tools::{Session, toolbox},
};

use crate::common::{Office, failed};

async fn harness() -> Harness<Session> {
    Harness::new(Session { user: "user-a".into(), shop: Shop::scratch().await.unwrap() }, toolbox)
}

#[test]
fn the_tour_shows_each_gate_and_leaves_nothing_behind() {
    let office = Office::new();
    let tour = office.text(&[]);
    let outcomes: Vec<_> =
        tour.lines().filter_map(|line| line.trim().strip_prefix("outcome: ")?.split(' ').next()).collect();
    let expected =
        ["ok", "not_authorized", "invalid_arguments", "approval_required", "approval_invalid", "ok", "ok"];
    assert_eq!(outcomes, expected);
    assert_eq!(tour.matches("has 11500 cents left").count(), 2);
    assert_eq!(fs::read_dir(office.path()).unwrap().count(), 0);
}

#[test]
fn the_tools_export_for_every_provider() {
    for provider in Provider::ALL {
        let tools = Office::new().json(&["tools", "--provider", provider.as_str()]).to_string();
        assert!(tools.contains(r#""required":["order_id","amount_cents"]"#), "{provider}");
    }
}

#[tokio::test]
async fn each_tool_keeps_to_the_customers_own_orders() {
    let harness = harness().await;
    let ticket = |order_ids| json!({"topic": "billing", "order_ids": order_ids, "message": "Charged twice."});
    harness.call("list_orders", json!({"status": null})).await.assert_says("order-4").assert_hides("order-2");
    harness
        .call("list_orders", json!({"status": "shipped"}))
        .await
        .assert_says("order-1")
        .assert_hides("order-4");
    harness.call("cancel_order", json!({"order_id": "order-2"})).await.assert_code("not_authorized");
    harness
        .call("refund_order", json!({"order_id": "order-2", "amount_cents": 1}))
        .await
        .assert_code("not_authorized");
    harness.call("open_ticket", ticket(["order-1", "order-2"])).await.assert_code("not_authorized");
    harness
        .call_approved("open_ticket", ticket(["order-1", "order-3"]))
        .await
        .assert_result(json!({"ticket_number": 1}));
}

#[tokio::test]
async fn writes_that_make_no_sense_are_rejected() {
    let harness = harness().await;
    let refund =
        |order_id, cents| harness.call("refund_order", json!({"order_id": order_id, "amount_cents": cents}));
    refund("order-3", 1).await.assert_code("rejected").assert_says("already refunded");
    refund("order-1", 12_001).await.assert_code("rejected").assert_says("12000");
    harness.call("cancel_order", json!({"order_id": "order-1"})).await.assert_code("rejected");
    harness.call_approved("cancel_order", json!({"order_id": "order-4"})).await.assert_says("cancelled");
    harness.call("cancel_order", json!({"order_id": "order-4"})).await.assert_code("rejected");
}

#[tokio::test]
async fn the_shop_honours_an_idempotency_key() {
    let shop = Shop::scratch().await.unwrap();
    let first = shop.refund("order-1", 12_000, "key-1").await.unwrap();
    assert!(first.is_some());
    assert_eq!(shop.refund("order-1", 12_000, "key-1").await.unwrap(), first);
    assert_eq!(shop.refund("order-1", 1, "key-2").await.unwrap(), None);
    assert_eq!(shop.order("order-1").await.unwrap().refundable_cents, 0);
}

#[test]
fn the_lock_file_holds_from_any_folder() {
    Office::new().text(&["lock", "--check"]);
}

#[test]
fn a_breaking_change_fails_the_lock_check() {
    let office = Office::new();
    office.text(&["lock", "--file", "tools.lock"]);
    let file = office.path().join("tools.lock");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("50000", "90000")).unwrap();
    let output = office.run(&["lock", "--check", "--file", "tools.lock"], "");
    assert!(String::from_utf8_lossy(&output.stdout).contains("amount_cents"));
    assert!(failed(output).contains("tools.lock"));
}

#[tokio::test]
async fn every_parser_agrees_with_its_schema() {
    contract_runtime::testing::assert_contracts(harness().await.toolbox());
}
