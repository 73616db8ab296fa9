//! Tokens, keys, and the text forms of ids.

use std::sync::Arc;

use behaviour_tests::Trace;
use contract_runtime::{
    ApprovalError, Approvals, Digest, Keys, ProposalId, ProposalState, Token,
    approval::{
        Finding, KeyError,
        ledger::{Ledger, MemoryLedger},
    },
};

use crate::{
    desk::{Desk, Ticket, call, keys},
    probe::Probe,
};

#[tokio::test]
async fn a_token_passes_through_text_into_another_process() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let token: Token = ticket.token.expose().parse().unwrap();
    assert_eq!(token.proposal_id(), ticket.proposal.id());
    assert!(desk.restarted(keys()).execute(&Ticket { token, ..ticket }).await.is_ok());
}

#[tokio::test]
async fn no_changed_token_is_accepted() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let text = ticket.token.expose();
    let mut changed: Vec<String> = ["=", "A", ".", "\0"].iter().map(|end| format!("{text}{end}")).collect();
    for at in 0..text.len() {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let flipped = char::from(text.as_bytes()[at] ^ 0x20).to_string();
        changed.extend(["", "0", "a", "B", "é", &flipped].map(|new| format!("{before}{new}{after}")));
        changed.push(before.to_owned());
    }
    let tokens: Vec<Token> =
        changed.iter().filter(|new| *new != text).filter_map(|new| new.parse().ok()).collect();
    assert!(tokens.len() > 100);
    for token in tokens {
        assert_eq!(desk.execute(&Ticket { token, ..ticket.clone() }).await.code(), "approval_invalid");
    }
    assert_eq!((desk.effects(), desk.state(&ticket.proposal).await), (0, ProposalState::Approved));
}

#[tokio::test]
async fn one_proposals_tag_does_not_approve_another() {
    let desk = Desk::new();
    let (small, large) = (desk.ticket().await, desk.ticket_for(call("order-1", 50_000)).await);
    let moved =
        small.token.expose().replace(&small.proposal.id().to_string(), &large.proposal.id().to_string());
    assert_eq!(
        desk.execute(&Ticket { token: moved.parse().unwrap(), ..large }).await.code(),
        "approval_invalid"
    );
}

#[tokio::test]
async fn a_row_copied_to_another_ledger_with_the_same_key_does_not_run() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let ledger = Arc::new(Probe::new(MemoryLedger::new()));
    let other = Desk::on(ledger, desk.clock.clone(), desk.shop.clone(), Approvals::builder(), keys());
    assert_eq!(other.execute(&ticket).await.code(), "approval_invalid");

    other.ledger.insert(&desk.ledger.row(ticket.proposal.id()).await, "", 1).await.unwrap();
    assert_eq!((other.execute(&ticket).await.code(), desk.effects()), ("approval_invalid", 0));
}

#[tokio::test]
async fn a_token_as_a_file_holds_it_gets_an_error_that_names_the_cause() {
    let token = Desk::new().ticket().await.token;
    for text in [format!("{}\r\n", token.expose()), format!("\u{feff}{}", token.expose())] {
        let error = text.parse::<Token>().unwrap_err().to_string();
        assert!(error.contains("line break") && !error.contains(token.expose()));
    }
}

#[tokio::test]
async fn nothing_that_is_printed_or_logged_holds_a_token_or_a_key() {
    let trace = Trace::capture();
    let desk = Desk::new().restarted(Keys::new("k1", "hunter2 ".repeat(4)).unwrap());
    let ticket = desk.ticket().await;
    let (waiting, done) = (desk.dispatch(&ticket.call).await, desk.execute(&ticket).await);
    let trail = desk.approver.audit(ticket.proposal.id(), &desk.manager).await;
    let logs = (trace.events(tracing::Level::INFO), trace.spans("execute_tool"));
    let printed = format!("{ticket:?} {waiting:?} {done:?} {trail:?} {desk:?} {logs:?}");
    assert!(!printed.contains(ticket.token.expose().rsplit('.').next().unwrap()));
    assert!(!printed.contains("hunter2") && !printed.contains("104, 117, 110"));
}

#[tokio::test]
async fn an_old_key_verifies_until_it_is_retired() {
    let old = Desk::new();
    let (first, second) = (old.ticket().await, old.ticket_for(call("order-2", 1)).await);
    let pending = old.propose(&call("order-3", 1)).await;
    let new_keys = || Keys::new("k2", [2; 32]).unwrap();

    let rotated = old.restarted(new_keys().also_accepting("k1", [1; 32]).unwrap());
    assert!(rotated.execute(&first).await.is_ok());
    assert!(rotated.approve(&pending).await.expose().contains(".k2."));

    let retired = old.restarted(new_keys());
    assert_eq!(retired.execute(&second).await.code(), "approval_invalid");
    assert_eq!(retired.resume(&second.proposal).await.code(), "approval_invalid");
    let again = retired.approver.approve(second.proposal.id(), second.proposal.digest(), &old.manager).await;
    assert!(matches!(again, Err(ApprovalError::Unverified)));
    assert!(retired.resume(&pending).await.is_ok());
    assert!(retired.execute(&retired.ticket_for(second.call).await).await.is_ok());
    assert_eq!(old.effects(), 3);
}

#[tokio::test]
async fn a_retired_keys_approval_is_void_even_in_a_row_that_the_new_key_sealed() {
    let old = Desk::new();
    let ticket = old.ticket().await;
    let new_keys = || Keys::new("k2", [2; 32]).unwrap();
    old.shop.set("validate", crate::desk::Behaviour::HiddenError);
    let rotated = old.restarted(new_keys().also_accepting("k1", [1; 32]).unwrap());
    assert_eq!(rotated.execute(&ticket).await.code(), "unavailable");

    old.shop.set("validate", crate::desk::Behaviour::Normal);
    assert_eq!(old.restarted(new_keys()).resume(&ticket.proposal).await.code(), "approval_invalid");
}

#[tokio::test]
async fn a_fence_outlives_its_key() {
    let old = Desk::new();
    let ticket = old.uncertain_ticket().await;
    let retired = old.restarted(Keys::new("k2", [2; 32]).unwrap());
    assert_eq!(retired.dispatch(&ticket.call).await.code(), "uncertain");
    retired.approver.reconcile(ticket.proposal.id(), Finding::Succeeded, &old.manager, "").await.unwrap();
    assert!(retired.propose(&ticket.call).await.preview().is_repeat());
}

#[test]
#[expect(clippy::needless_borrows_for_generic_args, reason = "these are the forms that users pass")]
fn keys_take_the_usual_types_and_refuse_what_is_unsafe() {
    let (id, text) = (String::from("2026-12.prod"), "s".repeat(32));
    let accepted = [
        Keys::new("k1", &[7; 32]),
        Keys::new(&id, &vec![7; 64]),
        Keys::new(id.clone(), &text),
        Keys::new(id, &text.as_str()),
        Keys::new("k1", text.as_bytes()),
    ];
    assert!(accepted.iter().all(Result::is_ok));
    assert_eq!(Keys::new("k1", [7; 31]).unwrap_err(), KeyError::ShortSecret);
    for id in ["", "a b", "é", "k\n", &"k".repeat(65)] {
        assert_eq!(Keys::new(id, [7; 32]).unwrap_err(), KeyError::BadId);
    }
    assert_eq!(keys().also_accepting("k1", [2; 32]).unwrap_err(), KeyError::DuplicateId);
}

#[tokio::test]
async fn a_key_id_with_dots_survives_in_a_token() {
    let desk = Desk::new().restarted(Keys::new(".a.b/c:", [1; 32]).unwrap());
    let ticket = desk.ticket().await;
    assert!(desk.execute(&Ticket { token: ticket.token.expose().parse().unwrap(), ..ticket }).await.is_ok());
}

#[tokio::test]
async fn ids_digests_and_states_pass_through_text_and_json() {
    let proposal = Desk::new().propose(&call("order-1", 500)).await;
    let (id, digest) = (proposal.id(), proposal.digest());
    assert_eq!((id.to_string().parse(), digest.to_string().parse()), (Ok(id), Ok(digest)));
    let json = serde_json::to_string(&(id, digest)).unwrap();
    assert_eq!(json, format!(r#"["{id}","{digest}"]"#));
    assert_eq!(serde_json::from_str::<(ProposalId, Digest)>(&json).unwrap(), (id, digest));

    for text in
        [String::new(), "A".repeat(32), "é".repeat(16), format!("+{}", "0".repeat(31)), digest.to_string()]
    {
        assert!(text.parse::<ProposalId>().is_err(), "{text}");
    }
    for &state in ProposalState::ALL {
        assert_eq!((state.to_string().parse(), serde_json::json!(state)), (Ok(state), state.as_str().into()));
    }
}
