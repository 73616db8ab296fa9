//! Working through a long list.

use std::time::Duration;

use contract_runtime::{Approvals, inbox::Inbox};
use serde_json::json;

use super::office::{Office, bare_inbox, path};

/// `order-0` is the oldest, and each is 10 minutes younger than the one before.
async fn with_orders(count: u32) -> Office {
    let office =
        Office::with(Approvals::builder(), |inbox| inbox.with_time_zone("CET-1CEST,M3.5.0,M10.5.0/3"));
    for number in 0..count {
        let arguments = json!({"order_id": format!("order-{number}"), "cents": 5000 + number});
        office.ask(["ada", "bo"][number as usize % 2], "refund", arguments).await;
        office.clock.advance(Duration::from_mins(10));
    }
    office
}

async fn targets(office: &Office, query: &str) -> Vec<String> {
    let found = office.get("maria", &format!("/inbox/?{query}")).await.json();
    found["proposals"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["target"].as_str().unwrap().to_owned())
        .collect()
}

#[tokio::test]
async fn an_emptied_page_gives_the_count_and_a_way_back() {
    let office = with_orders(52).await;
    office.list("").await.says("50 of 52 requests, most urgent first");
    assert_eq!(targets(&office, "").await[..2], ["order-0", "order-1"]);

    let first = office.get("maria", "/inbox").await.json();
    assert_eq!(first["counts"], json!({"approved": 0, "pending": 52, "uncertain": 0}));
    let second = format!("after={}", first["next"].as_str().unwrap());
    for proposal in
        office.get("maria", &format!("/inbox/?{second}")).await.json()["proposals"].as_array().unwrap()
    {
        let address = format!("/inbox/proposals/{}?{second}", proposal["id"].as_str().unwrap());
        office.list(&second).await.says(&address);
        office.post("maria", &address, json!({"action": "deny", "digest": proposal["digest"]})).await;
        office
            .browse("maria", &address, None)
            .await
            .says(&format!(r#"href="/inbox/?{second}#p-"#))
            .says("Next waiting");
    }
    office
        .list(&second)
        .await
        .says("the list still has 50 requests")
        .says("First page")
        .lacks("Nothing here");
}

#[tokio::test]
async fn one_is_found_among_many_by_words_conditions_or_id() {
    let office = with_orders(130).await;
    let message =
        office.ask("cy", "send_message", json!({"to": "bo", "text": "Über the moon", "copies": []})).await;
    for (query, expected) in [
        ("q=+ORDER-129+", &["order-129"][..]),
        ("q=51.27", &["order-127"]),
        ("q=moon+%C3%BCber", &["bo"]),
        ("q=order-12+bo", &["order-121", "order-123", "order-125", "order-127", "order-129"]),
        ("target=order-12", &["order-12"]),
        ("tool=send_message&state=&from=", &["bo"]),
        ("asker=cy", &["bo"]),
        ("tab=all&state=denied", &[]),
        (&format!("tab=uncertain&q={}", message.id()), &["bo"]),
    ] {
        assert_eq!(targets(&office, query).await, expected, "{query}");
    }
    office.list("q=nowhere").await.says("No request in this tab fits").says("Search all requests");

    // Midnight in the application's zone is 12 hours, and so 72 orders, after the first.
    assert_eq!(targets(&office, "from=2026-07-02").await[0], "order-72");
    assert_eq!(targets(&office, "tab=all&to=2026-07-01").await[0], "order-71");
}

#[tokio::test]
async fn times_follow_the_zone_and_its_summer_time() {
    let office = with_orders(1).await;
    office.clock.advance(Duration::from_hours(24 * 180));
    office.page("maria", &office.refund("winter", 5000).await).await.says("28 Dec 2026, 11:10 CET");

    let summer = with_orders(0).await;
    summer.page("maria", &summer.refund("summer", 5000).await).await.says("1 Jul 2026, 12:00 CEST");
    let unknown = bare_inbox(office.approver).with_time_zone("Mars/Olympus").unwrap_err();
    assert!(unknown.to_string().contains("Mars/Olympus"));
}

#[tokio::test]
async fn a_bad_address_gets_a_plain_message() {
    let office = Office::new();
    let long = format!("q={}", "x".repeat(2000));
    for query in
        ["tab=nope", "state=%3Cb%3E", "after=1", "from=2026-02-30", "to=soon", "from=99999-1-1", &long]
    {
        let page = office.list(query).await;
        assert_eq!(page.says("Go to the inbox").lacks("variant").lacks("expected").status, 400, "{query}");
    }
    for address in ["/inbox/proposals/nope", "/inbox/x", "/inbox/proposals/00000000000000000000000000000000"]
    {
        assert_eq!(office.browse("maria", address, None).await.says("Not Found").status, 404);
    }
}

#[tokio::test]
async fn the_application_sets_its_name_colours_and_links() {
    let adjust = |inbox: Inbox| {
        let inbox =
            inbox.with_name("A & B").with_style(":root { --accent: teal }").with_link("Orders", "/orders");
        Ok(inbox.with_target_link(|proposal| Some(proposal.target().to_owned())))
    };
    let office = Office::with(Approvals::builder(), adjust);
    office
        .list("")
        .await
        .says("A &#38; B")
        .says(r#"<a href="/orders">Orders</a>"#)
        .says(r#"href="/inbox/style.css""#);
    assert!(office.browse("", "/style.css", None).await.text.ends_with(":root { --accent: teal }"));

    for (to, is_linked) in
        [("/a", true), ("https://a.example/", true), ("javascript:a", false), ("//a", false), ("/\\a", false)]
    {
        let message = office.ask("ada", "send_message", json!({"to": to, "text": "", "copies": []})).await;
        let page = office.browse("maria", path(&message).trim_start_matches("/inbox"), None).await;
        assert_eq!(page.text.contains(&format!(r#"<a href="{to}">"#)), is_linked, "{to}");
    }
}
