//! Format version 1. Stored rows and tokens depend on every value in `format-1.json`, so it must never change.
//! Its hashes and signatures were computed with Python's `hashlib` and `hmac`, not by this library.

use std::sync::{Arc, LazyLock};

use contract_runtime::{
    Approvals, Approved, Call, Image, Part, Proposal, ProposalState, Tool,
    approval::{
        ManualClock,
        ledger::{Ledger, MemoryLedger, Row, Timestamp},
    },
    marker::Writes,
    tool,
};
use serde_json::Value;

use crate::{
    desk::{Desk, Session, keys},
    probe::Probe,
};

static GOLDEN: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("format-1.json")).unwrap());

/// Send money.
#[tool(write, preview = format!("Send {cents} to {to}"), target = to)]
async fn transfer(#[context] session: &Session, _approved: &Approved, to: String, cents: u32) {
    session.shop.effects().push(format!("{to} {cents}"));
}

/// Quite other words.
#[tool(write, name = "transfer", title = "Transfer", timeout = std::time::Duration::from_secs(5))]
async fn reworded(
    _approved: &Approved,
    /// Who gets it.
    to: String,
    /// How much.
    cents: u32,
) -> String {
    format!("{to} {cents}")
}

/// Send money.
#[tool(write, name = "transfer")]
async fn bounded(_approved: &Approved, to: String, #[schemars(range(max = 1000))] cents: u32) -> String {
    format!("{to} {cents}")
}

/// Send money.
#[tool(write, name = "transfer", version = "2")]
async fn versioned(_approved: &Approved, to: String, cents: u32) -> String {
    format!("{to} {cents}")
}

fn text(name: &str) -> &'static str {
    GOLDEN[name].as_str().unwrap()
}

fn time() -> Timestamp {
    Timestamp::from_micros(GOLDEN["time"].as_i64().unwrap())
}

fn row(state: ProposalState) -> Row {
    let (mut row, own) = (Row::new(text("id").parse().unwrap(), state), &GOLDEN[state.as_str()]);
    [row.tenant, row.principal, row.call, row.target, row.effect] =
        ["tenant", "principal", "call", "target", "effect"].map(|name| text(name).parse().unwrap());
    (row.created_at, row.changed_at) = (time(), time());
    (row.arguments, row.terms) = (text("arguments").into(), text("terms").into());
    row.revision = own["revision"].as_u64().unwrap().try_into().unwrap();
    row.lapses_at = own["lapses_at"].as_i64().map(Timestamp::from_micros);
    (row.progress, row.seal) =
        (own["progress"].as_str().unwrap().into(), own["seal"].as_str().unwrap().into());
    row
}

fn call() -> Call {
    Call::new("1", "transfer", r#"{"to": "Zo\u00eb", "cents": 500.0}"#)
}

async fn desk_holding(state: Option<ProposalState>) -> Desk {
    let clock = ManualClock::starting_at(time().into());
    let mut ledger = Probe::new(MemoryLedger::new().with_clock(clock.clone()));
    ledger.id = [9; 16];
    if let Some(state) = state {
        ledger.insert(&row(state), GOLDEN["events"][0].as_str().unwrap(), 1).await.unwrap();
    }
    Desk::on(ledger.into(), clock, Arc::default(), Approvals::builder(), keys()).deployed::<transfer>()
}

#[tokio::test]
async fn a_new_proposal_is_stored_as_it_always_was() {
    let desk = desk_holding(None).await;
    let proposal = desk.propose(&call()).await;
    assert_eq!(proposal.argument_hash().to_string(), text("argument_hash"));
    assert_eq!(proposal.fingerprint().to_string(), text("fingerprint"));

    let (mut stored, expected) = (desk.ledger.row(proposal.id()).await, row(ProposalState::Pending));
    (stored.id, stored.seal) = (expected.id, expected.seal.clone());
    assert_eq!(stored, expected);
    assert_eq!(desk.ledger.events(proposal.id()).await.unwrap(), [GOLDEN["events"][0].clone()]);
}

#[tokio::test]
async fn a_stored_proposal_gives_the_same_digest_token_and_row() {
    let desk = desk_holding(Some(ProposalState::Pending)).await;
    let proposal = desk.propose(&call()).await;
    assert_eq!([proposal.id().to_string(), proposal.digest().to_string()], [text("id"), text("digest")]);
    assert_eq!(desk.approve(&proposal).await.expose(), text("token"));
    assert_eq!(desk.ledger.row(proposal.id()).await, row(ProposalState::Approved));
    assert_eq!(Value::from(desk.ledger.events(proposal.id()).await.unwrap()), GOLDEN["events"]);
}

#[tokio::test]
async fn a_stored_approval_runs_and_a_stored_result_is_replayed() {
    let token = text("token").parse().unwrap();
    let approved = desk_holding(Some(ProposalState::Approved)).await;
    assert!(approved.toolbox.execute(&approved.session, &call(), &token).await.is_ok());
    assert_eq!(*approved.shop.effects(), ["Zoë 500"]);

    let succeeded = desk_holding(Some(ProposalState::Succeeded)).await;
    let replay = succeeded.toolbox.execute(&succeeded.session, &call(), &token).await;
    assert_eq!((replay.json(), succeeded.effects()), (Some("500"), 0));
    assert_eq!(replay.parts(), [Part::Text("Sent.".into()), Part::Image(Image::new("image/png", [1, 2, 3]))]);
}

#[tokio::test]
async fn a_fingerprint_follows_the_schema_and_the_version_but_not_the_prose() {
    async fn proposal<T: Tool<Session, Effect = Writes>>() -> Proposal {
        Desk::new().deployed::<T>().propose(&call()).await
    }
    let proposals =
        [proposal::<reworded>().await, proposal::<bounded>().await, proposal::<versioned>().await];
    assert_eq!(
        proposals.map(|proposal| proposal.fingerprint().to_string() == text("fingerprint")),
        [true, false, false]
    );
}
