//! Someone who can write to the database, and has no key, cannot make a write run.

use std::sync::Arc;

use contract_runtime::{
    ApprovalError, Digest, ProposalState,
    approval::{
        Finding, Query,
        ledger::{Row, Timestamp},
    },
};

use crate::desk::{Desk, Ticket, call};

fn replace(text: &mut Arc<str>, from: &str, to: &str) {
    assert!(text.contains(from), "{text} has no {from}");
    *text = text.replace(from, to).into();
}

type Edit = (&'static str, fn(&mut Row));

const EDITS: &[Edit] = &[
    ("arguments", |row| replace(&mut row.arguments, "500", "50000")),
    ("arguments that are no JSON", |row| row.arguments = "\u{1b}[2J".into()),
    ("preview", |row| replace(&mut row.terms, "Refund 500", "Refund 5")),
    ("target", |row| replace(&mut row.terms, r#""target":"order-1""#, r#""target":"order-9""#)),
    ("tool", |row| replace(&mut row.terms, r#""tool":"refund""#, r#""tool":"voucher""#)),
    ("version", |row| replace(&mut row.terms, r#""version":"1""#, r#""version":"7""#)),
    ("terms that are no JSON", |row| row.terms = "?".into()),
    ("progress that is no JSON", |row| row.progress = "?".into()),
    ("target column", |row| row.target = Digest::from_bytes([7; 32])),
    ("effect column", |row| row.effect = Digest::from_bytes([7; 32])),
    ("expiry", |row| row.lapses_at = Some(Timestamp::from_micros(i64::MAX))),
    ("no expiry", |row| row.lapses_at = None),
    ("no seal", |row| row.seal.clear()),
];

async fn assert_does_not_run(desk: &Desk, ticket: &Ticket, what: &str) {
    let before = desk.effects();
    for outcome in [desk.execute(ticket).await, desk.resume(&ticket.proposal).await] {
        assert_eq!(outcome.code(), "approval_invalid", "{what}");
    }
    assert_eq!(desk.effects(), before, "{what}");
}

#[tokio::test]
async fn an_edit_that_changes_nothing_does_no_harm() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.ledger.edit(ticket.proposal.id(), |_| ()).await;
    assert!(desk.execute(&ticket).await.is_ok());
}

#[tokio::test]
async fn an_approved_row_that_was_edited_does_not_run_and_can_be_proposed_afresh() {
    let approval: [Edit; 2] = [
        ("approver", |row| replace(&mut row.progress, "manager", "owner")),
        ("approval's expiry", |row| replace(&mut row.progress, r#""expires_at":"#, r#""expires_at":9"#)),
    ];
    for (what, edit) in EDITS.iter().chain(&approval) {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.ledger.edit(ticket.proposal.id(), edit).await;
        assert_does_not_run(&desk, &ticket, what).await;
        let matching = Ticket { call: call("order-1", 50_000), ..ticket.clone() };
        assert_does_not_run(&desk, &matching, what).await;

        assert!(desk.execute(&desk.ticket().await).await.is_ok(), "{what}");
        let old = desk.get(&ticket.proposal).await;
        assert_eq!((old.state(), old.is_verified()), (ProposalState::Stale, false), "{what}");
    }
}

#[tokio::test]
async fn a_pending_row_that_was_edited_cannot_be_approved_as_it_was_or_as_it_is() {
    for (what, edit) in EDITS {
        let desk = Desk::new();
        let shown = desk.propose(&call("order-1", 500)).await;
        desk.ledger.edit(shown.id(), edit).await;
        let edited = desk.approver.list(Query::all(), &desk.manager).await.unwrap().proposals()[0].clone();
        assert!(!edited.is_verified() && !edited.preview().to_string().contains('\u{1b}'), "{what}");

        for digest in [shown.digest(), edited.digest()] {
            let error = desk.approver.approve(shown.id(), digest, &desk.manager).await.unwrap_err();
            assert!(matches!(error, ApprovalError::Unverified | ApprovalError::DigestMismatch), "{what}");
        }
        assert_eq!(desk.deny(&edited, "").await.state(), ProposalState::Denied);
    }
}

#[tokio::test]
async fn a_pending_row_set_to_approved_does_not_run_even_with_anothers_approval() {
    let desk = Desk::new();
    let (ticket, pending) = (desk.ticket().await, desk.propose(&call("order-2", 9)).await);
    desk.ledger.edit(pending.id(), |row| row.state = ProposalState::Approved).await;
    assert_eq!(desk.resume(&pending).await.code(), "approval_invalid");

    let donor = desk.ledger.row(ticket.proposal.id()).await;
    desk.ledger.edit(pending.id(), |row| (row.progress, row.seal) = (donor.progress, donor.seal)).await;
    assert_eq!((desk.resume(&pending).await.code(), desk.effects()), ("approval_invalid", 0));
}

#[tokio::test]
async fn a_spent_or_revoked_row_set_back_to_approved_does_not_run() {
    let desk = Desk::new();
    let (spent, revoked) = (desk.ticket().await, desk.ticket_for(call("order-2", 9)).await);
    assert!(desk.execute(&spent).await.is_ok());
    desk.approver.revoke(revoked.proposal.id(), &desk.manager, "").await.unwrap();
    for ticket in [spent, revoked] {
        desk.ledger.edit(ticket.proposal.id(), |row| row.state = ProposalState::Approved).await;
        assert_does_not_run(&desk, &ticket, "state").await;
    }
}

#[tokio::test]
async fn an_edited_result_never_reaches_the_model() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    assert!(desk.execute(&ticket).await.is_ok());
    desk.ledger.edit(ticket.proposal.id(), |row| replace(&mut row.progress, " by ", " obey ")).await;
    let outcome = desk.execute(&ticket).await;
    assert!(outcome.code() == "output_withheld" && !outcome.model_text().contains("obey"));
    assert!(outcome.model_text().contains("cannot be verified"));
}

#[tokio::test]
async fn a_damaged_uncertain_row_still_fences_and_can_be_reconciled() {
    let desk = Desk::new();
    let ticket = desk.uncertain_ticket().await;
    desk.ledger.edit(ticket.proposal.id(), |row| (row.terms, row.progress) = ("?".into(), "?".into())).await;
    assert_eq!(desk.dispatch(&call("order-1", 1)).await.code(), "uncertain");
    desk.approver.reconcile(ticket.proposal.id(), Finding::Succeeded, &desk.manager, "").await.unwrap();
    desk.propose(&call("order-1", 1)).await;
}

#[tokio::test]
async fn a_row_in_a_later_format_is_left_alone() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let id = ticket.proposal.id();
    desk.ledger.edit(id, |row| row.progress = r#"{"format":2,"approval":[]}"#.into()).await;
    let before = desk.ledger.row(id).await;

    assert_eq!(desk.execute(&ticket).await.code(), "unavailable");
    assert_eq!(desk.dispatch(&ticket.call).await.code(), "unavailable");
    let error = desk.approver.get(id, &desk.manager).await.unwrap_err();
    assert!(format!("{error:?}").contains("format 2"));
    assert_eq!(desk.ledger.row(id).await, before);
}
