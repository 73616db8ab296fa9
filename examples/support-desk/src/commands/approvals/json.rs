//! The inbox, for programs.

use contract_runtime::{
    Principal, Proposal,
    approval::{AuditEvent, Page},
};
use serde_json::{Value, json};

use crate::display::timestamp;

pub(super) fn page(page: &Page) -> Value {
    json!({"proposals": page.proposals().iter().map(proposal).collect::<Value>(), "next": page.next()})
}

pub(super) fn proposal(proposal: &Proposal) -> Value {
    json!({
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
    })
}

pub(super) fn audit(events: &[AuditEvent]) -> Value {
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
