use serde_json::json;

use crate::common::{Office, failed};

fn propose_refund(office: &Office, cents: u32) -> String {
    let told = office.call("user-a", "refund_order", &json!({"order_id": "order-1", "amount_cents": cents}));
    assert!(told.contains("approval"), "{told}");
    office.newest()
}

#[test]
fn a_refund_is_approved_in_one_process_and_paid_once_by_others() {
    let office = Office::new();
    let id = &propose_refund(&office, 500);
    assert!(failed(office.run(&["resume", id], "")).contains("approval_required"));
    assert!(office.text(&["approvals", "list"]).contains("Refund 500 cents on order-1"));
    assert!(office.text(&["approvals", "show", id]).contains("amount_cents: 500"));
    assert!(
        failed(office.run(&["approvals", "approve", id, "--digest", &"0".repeat(64)], ""))
            .contains("not the one")
    );

    assert_eq!(office.json(&["approvals", "approve", id, "--as", "maria", "--json"])["state"], "approved");
    assert!(failed(office.run(&["resume", id, "--user", "user-b"], "")).contains("approval_invalid"));
    assert_eq!(office.refundable(), 12_000);
    for replayed in [false, true] {
        assert_eq!(office.json(&["resume", id, "--json"])["replayed"], replayed);
        assert_eq!(office.refundable(), 11_500);
    }

    let audit = office.json(&["approvals", "audit", id, "--json"]);
    let states: Vec<_> = audit.as_array().unwrap().iter().map(|event| &event["state"]).collect();
    assert_eq!(states, ["pending", "approved", "running", "succeeded"]);
    assert!(office.text(&["approvals", "audit", id]).contains("maria"));
}

#[test]
fn a_denied_or_revoked_refund_is_never_paid() {
    let office = Office::new();
    let (denied, revoked) = (&propose_refund(&office, 1), &propose_refund(&office, 2));
    office.text(&["approvals", "deny", denied, "--reason", "Too late."]);
    office.text(&["approvals", "approve", revoked]);
    office.text(&["approvals", "revoke", revoked]);
    for id in [denied, revoked] {
        assert!(failed(office.run(&["resume", id], "")).contains("approval_denied"));
    }
    assert!(failed(office.run(&["approvals", "approve", denied], "")).contains("denied"));
    assert_eq!(office.refundable(), 12_000);
}

#[tokio::test]
async fn an_uncertain_refund_fences_its_order_until_it_is_reconciled() {
    let office = Office::new();
    let id = &propose_refund(&office, 500);
    office.text(&["approvals", "approve", id]);
    let shop = format!("sqlite://{}", office.path().join("support-desk-shop.db").display());
    let outage = "create trigger outage before insert on refunds when new.amount_cents = 500
                  begin select raise(fail, 'the bank is down'); end";
    sqlx::raw_sql(outage).execute(&sqlx::SqlitePool::connect(&shop).await.unwrap()).await.unwrap();

    assert!(failed(office.run(&["resume", id], "")).contains("`uncertain`"));
    office.call("user-a", "refund_order", &json!({"order_id": "order-1", "amount_cents": 499}));
    assert_eq!(&office.newest(), id);

    let reconciled =
        office.json(&["approvals", "reconcile", id, "succeeded", "--note", "The bank paid.", "--json"]);
    assert_eq!(reconciled["state"], "succeeded");
    assert_ne!(&propose_refund(&office, 499), id);
}

#[test]
fn the_list_comes_in_pages() {
    let office = Office::new();
    assert_eq!(office.text(&["approvals", "list"]), "No proposals.\n");
    let ids = [1, 2, 3].map(|cents| propose_refund(&office, cents));
    let first = office.json(&["approvals", "list", "--state", "pending", "--limit", "2", "--json"]);
    let second = office.json(&["approvals", "list", "--after", first["next"].as_str().unwrap(), "--json"]);
    assert_eq!(
        [&second["proposals"][0]["id"], &first["proposals"][1]["id"], &first["proposals"][0]["id"]],
        ids.each_ref()
    );
    assert!(second["next"].is_null());
}

#[test]
fn a_models_text_cannot_drive_the_terminal() {
    let (office, hostile) = (Office::new(), "\u{1b}[2J\u{9b}31m\u{202e}gone");
    office.call(hostile, "open_ticket", &json!({"topic": "unknown", "order_ids": [], "message": hostile}));
    let id = &office.newest();
    for command in
        [&["list"][..], &["deny", id, "--reason", hostile], &["audit", id], &["show", id, "--json"]]
    {
        let printed = office.text(&[&["approvals"], command].concat());
        assert!(printed.contains("gone") && !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{printed}");
    }
    assert_eq!(office.json(&["approvals", "show", id, "--json"])["user"], hostile);
}
