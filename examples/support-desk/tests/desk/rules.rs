//! What `--rules` adds, on the lasting ledger.

use serde_json::{Value, json};

use crate::common::{Office, failed, succeeded};

const IBAN: &str = "DE02120300000000202051";

/// What the model is told when it makes this call for user-a.
fn call(office: &Office, flags: &[&str], tool: &str, arguments: &Value) -> String {
    let call = json!({"type": "tool_use", "id": "1", "name": tool, "input": arguments});
    let reply = json!({"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use"});
    let command = [&["answer", "--rules", "--provider", "anthropic", "--user", "user-a"], flags].concat();
    let printed: Value = serde_json::from_str(&succeeded(office.run(&command, reply.to_string()))).unwrap();
    printed[0]["content"][0]["content"].to_string()
}

fn credit(office: &Office, cents: u32) -> String {
    call(office, &["--trusted-history"], "give_credit", &json!({"cents": cents}))
}

fn assert_balance(office: &Office, cents: u32) {
    let told = call(office, &[], "get_credit", &json!({}));
    assert!(told.contains(&format!(":{cents}}}")), "{told}");
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[test]
fn the_tour_shows_each_rule() {
    let tour = Office::new().text(&["--rules"]);
    let outcomes: Vec<_> =
        tour.lines().filter_map(|line| line.trim().strip_prefix("outcome: ")?.split(' ').next()).collect();
    let asks = "approval_required";
    assert_eq!(outcomes, ["ok", "ok", "ok", asks, "ok", asks, "ok", "rejected", asks, "ok", "ok", asks]);
    assert_has(&tour, &["It came from get_order_status", "cents from 900 to 200", r#"iban: "[secret]""#]);
}

#[test]
fn the_tools_are_offered_only_with_the_flag_and_keep_their_lock_file() {
    let office = Office::new();
    assert!(!office.text(&["tools", "--provider", "anthropic"]).contains("give_credit"));
    assert!(office.text(&["tools", "--provider", "anthropic", "--rules"]).contains("give_credit"));
    office.text(&["lock", "--check", "--rules"]);
}

#[test]
fn an_allowance_signs_until_it_is_spent_and_show_says_so() {
    let office = Office::new();
    credit(&office, 1_000);
    assert_has(&office.text(&["approvals", "audit", &office.newest()]), &["allowed", "(a rule)"]);
    credit(&office, 900);
    assert_has(&credit(&office, 200), &["approval"]);
    assert_balance(&office, 1_900);

    let shown = office.text(&["approvals", "show", &office.newest()]);
    assert_has(&shown, &["Too little is left", "this is 200, and 100 of 2000 is left", "48100 of 50000"]);
    let shown = office.json(&["approvals", "show", &office.newest(), "--json"]);
    assert_eq!((&shown["why_asked"], &shown["quotas"][0]["left"]), (&json!("no_room"), &json!(100)));
}

#[test]
fn an_allowance_needs_a_trusted_history() {
    let office = Office::new();
    call(&office, &[], "give_credit", &json!({"cents": 5}));
    assert_has(&office.text(&["approvals", "show", &office.newest()]), &["an outsider wrote"]);
    assert_balance(&office, 0);
}

#[test]
fn a_large_credit_needs_two_people_and_stays_under_the_ceiling() {
    let office = Office::new();
    credit(&office, 30_000);
    let id = &office.newest();
    for _ in 0..2 {
        let shown = office.text(&["approvals", "approve", id, "--as", "maria", "--note", "Checked."]);
        assert_has(&shown, &["1 of 2: maria", "pending"]);
    }
    assert_has(&office.text(&["approvals", "list"]), &["pending (1 of 2)"]);
    assert_has(&failed(office.run(&["resume", id], "")), &["approval_required"]);

    let approved = office.json(&["approvals", "approve", id, "--as", "omar", "--json"]);
    assert_eq!(approved["agreed"], json!(["maria", "omar"]));
    office.text(&["resume", id]);
    assert_has(&office.text(&["approvals", "audit", id]), &["maria", "Checked.", "omar"]);
    assert_has(&credit(&office, 20_001), &["20000 of 50000 is left"]);
    assert_balance(&office, 30_000);
}

#[test]
fn a_grant_signs_the_next_ones_until_it_is_revoked() {
    let office = Office::new();
    assert_eq!(office.text(&["approvals", "grants"]), "No grants.\n");
    credit(&office, 2_000);
    let id = &office.newest();
    office.text(&["approvals", "grant", id, "--uses", "3", "--for", "1h"]);
    office.text(&["resume", id]);
    credit(&office, 3_000);
    assert_has(&office.text(&["approvals", "grants"]), &[id, "2 of 3", "only before untrusted text"]);

    assert_has(&office.text(&["approvals", "revoke", id, "--grant"]), &["revoked by manager"]);
    assert_has(&credit(&office, 4_000), &["approval"]);
    assert_balance(&office, 5_000);
}

#[test]
fn an_amended_refund_passes_the_gates_and_needs_its_own_approval() {
    let office = Office::new();
    office.call("user-a", "refund_order", &json!({"order_id": "order-1", "amount_cents": 500}));
    let old = &office.newest();
    let amend = |changes| office.run(&["approvals", "amend", old, changes], "");
    assert_has(&failed(amend(r#"{"order_id": "order-2"}"#)), &["not_authorized"]);
    assert_has(&failed(amend("300")), &["JSON object"]);
    assert_has(&succeeded(amend(r#"{"amount_cents": 300}"#)), &["Refund 300 cents", "changed by manager"]);

    let new = &office.newest();
    assert_eq!(office.json(&["approvals", "show", old, "--json"])["successor"], *new);
    assert_has(&failed(office.run(&["resume", old], "")), &["approval_required"]);
    office.text(&["approvals", "approve", new]);
    assert_has(&office.text(&["resume", old]), &["amount_cents from 500 to 300"]);
    assert_eq!(office.refundable(), 11_700);
}

#[test]
fn a_secret_is_shown_only_on_its_own_page() {
    let office = Office::new();
    call(&office, &[], "set_payout_account", &json!({"iban": IBAN}));
    let id = &office.newest();
    for command in [&["list"][..], &["list", "--json"], &["audit", id]] {
        assert!(!office.text(&[&["approvals"], command].concat()).contains(IBAN), "{command:?}");
    }
    assert_has(&office.text(&["approvals", "show", id]), &[IBAN]);
}

#[tokio::test]
async fn the_advice_on_an_uncertain_write_is_true_and_a_finding_can_be_corrected() {
    let office = Office::new();
    assert_balance(&office, 0);
    let shop = format!("sqlite://{}", office.path().join("support-desk-shop.db").display());
    let shop = sqlx::SqlitePool::connect(&shop).await.unwrap();
    // `fail` keeps the row, so the write takes effect and then fails.
    let outage = "create trigger outage after insert on credits begin select raise(fail, 'down'); end";
    sqlx::raw_sql(outage).execute(&shop).await.unwrap();
    credit(&office, 100);

    let id = &office.newest();
    assert_has(
        &office.text(&["approvals", "show", id]),
        &["`credits`", "`idempotency_key` is this proposal's id"],
    );
    let rows = sqlx::query_scalar::<_, u32>("select count(*) from credits where idempotency_key = ?");
    assert_eq!(rows.bind(id).fetch_one(&shop).await.unwrap(), 1);

    office.text(&["approvals", "reconcile", id, "not-applied"]);
    let corrected =
        office.json(&["approvals", "correct", id, "succeeded", "--note", "It is there.", "--json"]);
    assert_eq!((&corrected["state"], &corrected["quotas"][0]["left"]), (&json!("succeeded"), &json!(1_900)));
}
