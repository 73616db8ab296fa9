//! Allowances, ceilings, several people and amendments, through the server.

use std::time::Duration;

use contract_runtime::{
    ApprovalError, Approved, Need, Principal, ProposalState, Quota, Toolbox,
    approval::{Query, WhyAsked},
    mcp::Server,
    tool,
};
use mcp_tests::{Receipt, User};
use serde_json::{Value, json};

use crate::{
    client::{STATELESS, code, text},
    forms::{answer_to, yes},
    rig::{EVERY_WAY, Rig, Way, manager},
};

const DAY: Duration = Duration::from_hours(24);

/// Tip someone.
#[tool(
    write,
    approval = match *cents {
        ..10 => Need::Allowance(Quota::new("careful", 100, DAY).spend(*cents)),
        10..100 => Need::Allowance(Quota::new("bold", 100, DAY).despite_untrusted().spend(*cents)),
        100..1_000 => Need::People(1),
        _ => Need::People(2),
    },
    quota = Quota::new("tips", 5_000, DAY).spend(*cents),
    target = cents.to_string(),
)]
async fn tip(#[context] user: &User, _: &Approved, cents: u64) -> Receipt {
    user.bank.pay(cents)
}

pub fn rig_with_rules() -> (Rig, Toolbox<User>) {
    let rig = Rig::new();
    let toolbox = Toolbox::builder().approvals(rig.approvals.clone()).tool::<tip>().build().unwrap();
    (rig.with(|_| Server::new("bank", "1", toolbox.clone())), toolbox)
}

pub fn cents(cents: u64) -> Value {
    json!({"cents": cents})
}

async fn agree(rig: &Rig, name: &str) -> Result<(), ApprovalError> {
    let proposal = rig.only_proposal().await;
    rig.approver.approve(proposal.id(), proposal.digest(), &Principal::new(name)).await.map(drop)
}

#[tokio::test]
async fn an_allowance_applies_only_if_it_accepts_untrusted_text_and_has_room() {
    for way in EVERY_WAY {
        let (rig, _) = rig_with_rules();
        let mut client = rig.connect(way, "ada").await;
        for (amount, expected) in
            [(5, "approval_required"), (60, "ok"), (50, "approval_required"), (40, "ok")]
        {
            assert_eq!(code(&client.call("tip", cents(amount)).await), expected, "{amount}");
        }
        assert_eq!(rig.bank.payments(), [60, 40]);
        let asking = rig.approver.list(Query::in_state(ProposalState::Pending), &manager()).await.unwrap();
        let reasons: Vec<_> =
            asking.proposals().iter().filter_map(contract_runtime::Proposal::why_asked).collect();
        assert_eq!(reasons, [WhyAsked::NoRoom, WhyAsked::UntrustedText]);
    }
}

#[tokio::test]
async fn two_people_must_agree_and_the_asker_is_neither_of_them() {
    for way in EVERY_WAY {
        let rig = rig_with_rules().0.with_forms();
        let mut client = rig.connect(way, "ada").await;
        // No form comes, since its answer could not count.
        assert!(text(&client.call("tip", cents(2_000)).await).contains("several people"));
        for name in ["ada", "maria", "maria"] {
            assert!(agree(&rig, name).await.is_err());
            assert_eq!(code(&client.call("tip", cents(2_000)).await), "approval_required");
        }
        agree(&rig, "omar").await.unwrap();
        assert_eq!(code(&client.call("tip", cents(2_000)).await), "ok");
        assert_eq!(rig.bank.payments(), [2_000]);
    }
}

#[tokio::test]
async fn an_answer_that_nobody_asked_for_does_not_stand_in_for_a_second_person() {
    let rig = rig_with_rules().0.with_forms();
    let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
    let state = client.call("tip", cents(2_000)).await["_meta"]["contract-runtime/proposal"].take();
    agree(&rig, "maria").await.unwrap_err();

    let result = answer_to(&mut client, "tip", cents(2_000), &state, yes()).await;
    assert_eq!(code(&result), "approval_required");
    assert_eq!(rig.only_proposal().await.agreed(), [Principal::new("maria")]);
}

#[tokio::test]
async fn an_amended_call_that_is_made_again_runs_as_amended_and_says_so() {
    for way in EVERY_WAY {
        let (rig, toolbox) = rig_with_rules();
        let mut client = rig.connect(way, "ada").await;
        client.call("tip", cents(900)).await;
        let old = rig.only_proposal().await;
        let new =
            toolbox.amend(&rig.user("ada"), old.id(), old.digest(), &manager(), r#"{"cents":300}"#).await;
        let new = new.unwrap();

        // The approver's change is not the asker's to confirm.
        let rig = rig.with_forms();
        let mut client = rig.connect(way, "ada").await;
        let waiting = client.call("tip", cents(900)).await;
        assert_eq!(waiting["_meta"]["contract-runtime/proposal"], new.id().to_string());
        assert!(text(&waiting).contains("cents from 900 to 300"));

        rig.approver.approve(new.id(), new.digest(), &manager()).await.unwrap();
        let result = client.call("tip", cents(900)).await;
        assert_eq!(code(&result), "ok");
        assert!(result["content"].to_string().contains("cents from 900 to 300"));
        assert_eq!(rig.bank.payments(), [300]);
    }
}

#[tokio::test]
async fn a_ceiling_is_not_lifted_by_an_approval() {
    for way in EVERY_WAY {
        let (rig, _) = rig_with_rules();
        let mut client = rig.connect(way, "ada").await;
        let over = client.call("tip", cents(5_001)).await;
        assert!(code(&over) == "rejected" && text(&over).contains("5000 of 5000 is left"));

        client.call("tip", cents(4_990)).await;
        agree(&rig, "maria").await.unwrap_err();
        agree(&rig, "omar").await.unwrap();
        let approved = rig.only_proposal().await.id();
        assert_eq!(code(&client.call("tip", cents(20)).await), "ok");
        assert_eq!(code(&client.call("tip", cents(4_990)).await), "rejected");
        assert_eq!(rig.approver.get(approved, &manager()).await.unwrap().state(), ProposalState::Stale);
        assert_eq!(rig.bank.payments(), [20]);
    }
}

#[tokio::test]
async fn a_no_in_a_form_also_stops_an_amendment_that_was_approved_meanwhile() {
    for (action, told) in [("decline", "approval_denied"), ("cancel", "approval_required")] {
        let (rig, toolbox) = rig_with_rules();
        let rig = rig.with_forms();
        let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
        let state = client.call("tip", cents(900)).await["requestState"].take();
        let old = rig.only_proposal().await;
        let new =
            toolbox.amend(&rig.user("ada"), old.id(), old.digest(), &manager(), r#"{"cents":300}"#).await;
        let new = new.unwrap();
        rig.approver.approve(new.id(), new.digest(), &manager()).await.unwrap();

        let result = answer_to(&mut client, "tip", cents(900), &state, json!({"action": action})).await;
        assert_eq!((code(&result), rig.bank.payments()), (told, vec![]));
    }
}
