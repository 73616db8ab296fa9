//! The inbox, for programs.

use contract_runtime::{
    Principal, Proposal, ProposalState,
    approval::{Amendment, AuditEvent, Page, PreviewField},
};
use serde_json::{Value, json};

use crate::{
    display::timestamp,
    standing::{Standing, has_rules},
};

pub(crate) fn page(page: &Page) -> Value {
    json!({"proposals": page.proposals().iter().map(in_a_list).collect::<Value>(), "next": page.next()})
}

fn in_a_list(proposal: &Proposal) -> Value {
    let (mut json, fields) = (facts(proposal), proposal.preview().fields());
    if fields.iter().any(PreviewField::is_secret) {
        json["arguments"] = Value::Null;
        json["target"] = proposal.preview().target().into();
    }
    json
}

pub(crate) fn in_full(proposal: &Proposal, standings: &[Standing]) -> Value {
    let mut json = facts(proposal);
    json["preview"] = proposal.preview().reveal().to_string().into();
    let quota = |Standing { is_allowance, quota, amount, left }: &Standing| {
        json!({
            "kind": if *is_allowance { "allowance" } else { "ceiling" },
            "name": quota.name(),
            "amount": amount,
            "left": left,
            "most": quota.most(),
            "window_seconds": quota.window().as_secs(),
        })
    };
    if !standings.is_empty() {
        json["quotas"] = standings.iter().map(quota).collect();
    }
    if let Some(advice) = proposal.how_to_check().filter(|_| proposal.state() == ProposalState::Uncertain) {
        json["how_to_check"] = advice.into();
    }
    json
}

fn facts(proposal: &Proposal) -> Value {
    let mut json = json!({
        "id": proposal.id(),
        "state": proposal.state().as_str(),
        "verified": proposal.is_verified(),
        "user": proposal.principal().id(),
        "tool": proposal.tool(),
        "target": proposal.target(),
        // As text: these are the bytes that were hashed.
        "arguments": proposal.arguments(),
        "preview": proposal.preview().to_string(),
        "digest": proposal.digest(),
        "repeat_of": proposal.repeat_of(),
        "approver": proposal.approver().map(Principal::id),
        "reason": proposal.reason(),
        "created_at": timestamp(proposal.created_at()),
        "expires_at": proposal.expires_at().map(timestamp),
    });
    if has_rules(proposal) {
        json["people"] = proposal.need().people().into();
        json["agreed"] = proposal.agreed().iter().map(Principal::id).collect();
        json["why_asked"] = json!(proposal.why_asked());
        json["untrusted_from"] = proposal.untrusted_from().into();
        json["replaces"] = json!(proposal.amendment().map(Amendment::replaces));
        json["successor"] = json!(proposal.successor());
    }
    json
}

pub(crate) fn audit(events: &[AuditEvent]) -> Value {
    let event = |event: &AuditEvent| {
        json!({
            "at": timestamp(event.at()),
            "state": event.state().as_str(),
            "cause": event.cause().as_str(),
            "actor": event.actor().map(Principal::id),
            "note": event.note(),
        })
    };
    events.iter().map(event).collect()
}
