//! What a proposal asks for, and the hashes that follow from it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ledger::Timestamp, payload::Payload};
use crate::{
    schema::canonical_json,
    tool::{Amendment, Background, Contract, Digest, Principal, ProposalId, Rules, StoredAmendment},
};

/// All that an approver agrees to besides the arguments, and its background. This is the `terms` of a row.
///
/// The SQL ledgers find `tool` and `target` by their place, so new members go at the end.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) principal: Principal,
    pub(crate) tool: String,
    pub(crate) version: String,
    pub(crate) fingerprint: Digest,
    pub(crate) target: String,
    pub(crate) summary: Option<String>,
    pub(super) repeat_of: Option<Success>,
    #[serde(default, skip_serializing_if = "Rules::is_default")]
    pub(crate) rules: Rules,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "StoredAmendment::store", deserialize_with = "StoredAmendment::load")]
    pub(crate) amendment: Option<Amendment>,
    #[serde(default, skip_serializing_if = "Background::is_empty")]
    pub(crate) background: Background,
    /// The fingerprint without the values of defaults, if a Rust type states any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) shape: Option<Digest>,
}

/// An identical write that succeeded. Of two, the later always has the higher time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Success {
    pub(super) id: ProposalId,
    pub(super) at: Timestamp,
}

/// A call on its way to becoming a proposal.
pub(crate) struct ProposalDraft {
    pub(crate) terms: Terms,
    pub(super) arguments: String,
    /// This and the next two are the hashes of the same names in a [`Row`](super::ledger::Row).
    pub(super) call: Digest,
    pub(super) target: Digest,
    pub(super) effect: Digest,
}

impl Success {
    /// The time to store with a new success: `now`, or just after the `last` one if the clock has stood still or gone
    /// back. So identical writes always stay in order.
    pub(super) fn time_after(last: Option<Self>, now: Timestamp) -> Timestamp {
        match last {
            Some(last) => now.max(last.at.plus(Duration::from_micros(1))),
            None => now,
        }
    }
}

impl ProposalDraft {
    /// `arguments` must be canonical.
    pub(crate) fn new(principal: &Principal, contract: &Contract, target: &str, arguments: &str) -> Self {
        let mut draft = Self::bare(principal, contract.name(), target, arguments);
        contract.version().clone_into(&mut draft.terms.version);
        draft.terms.fingerprint = fingerprint(contract);
        draft.terms.shape = shape(contract);
        draft
    }

    /// A draft that knows no contract.
    pub(super) fn bare(principal: &Principal, tool: &str, target: &str, arguments: &str) -> Self {
        let hash = Digest::of(arguments.as_bytes());
        let on_target =
            |purpose| Payload::new(purpose).optional(principal.tenant()).field(tool).field(target);
        Self {
            call: call_key(principal, tool, hash),
            target: on_target("target").hash(),
            effect: on_target("effect").field(hash.as_bytes()).hash(),
            arguments: arguments.to_owned(),
            terms: Terms {
                principal: principal.clone(),
                tool: tool.to_owned(),
                target: target.to_owned(),
                ..Terms::unreadable()
            },
        }
    }
}

impl Terms {
    /// Stands in for terms that cannot be read, so that their row can still be listed and closed.
    pub(super) fn unreadable() -> Self {
        Self {
            principal: Principal::new(""),
            tool: String::new(),
            version: String::new(),
            fingerprint: Digest::from_bytes([0; 32]),
            target: String::new(),
            summary: None,
            repeat_of: None,
            rules: Rules::default(),
            amendment: None,
            background: Background::default(),
            shape: None,
        }
    }

    /// Whether the contract is still the one that was approved.
    ///
    /// The arguments hold every default written out, so a default that has another value now changes nothing.
    pub(crate) fn were_made_under(&self, contract: &Contract) -> bool {
        self.fingerprint == fingerprint(contract) || (self.shape.is_some() && self.shape == shape(contract))
    }

    /// Whether the latest identical success is a newer one than the approver was told of.
    pub(super) fn are_overtaken_by(&self, last_success: Option<Success>) -> bool {
        match (last_success, self.repeat_of) {
            (Some(last), Some(known)) => last.at > known.at,
            (Some(_), None) => true,
            (None, _) => false,
        }
    }

    /// Whether both ask for the same thing, so that an open proposal with the one can stand for the other.
    pub(super) fn asks_the_same(&self, other: &Self) -> bool {
        let (no_ledger, no_id, no_hash) =
            ([0; 16], ProposalId::from_bytes([0; 16]), Digest::from_bytes([0; 32]));
        let mut other = other.clone();
        if self.shape.is_some() && self.shape == other.shape {
            other.fingerprint = self.fingerprint;
        }
        self.digest(no_ledger, no_id, no_hash) == other.digest(no_ledger, no_id, no_hash)
    }

    /// The hash that a decision quotes. It is never stored, but worked out from the very values that are shown and run.
    pub(super) fn digest(&self, ledger: [u8; 16], id: ProposalId, argument_hash: Digest) -> Digest {
        let preview = Payload::new("preview")
            .optional(self.summary.as_ref())
            .field(&self.target)
            .optional(self.repeat_of.map(|earlier| *earlier.id.as_bytes()));
        let plain = Payload::new("proposal")
            .field(ledger)
            .field(id.as_bytes())
            .principal(&self.principal)
            .field(&self.tool)
            .field(self.fingerprint.as_bytes())
            .field(argument_hash.as_bytes())
            .field(preview.hash().as_bytes());
        if self.rules.is_default() { plain.hash() } else { plain.rules(&self.rules).hash() }
    }
}

pub(crate) fn fingerprint(contract: &Contract) -> Digest {
    *contract.fingerprint.get_or_init(|| {
        let schema = contract.input_schema().strict().without_prose().to_string();
        // A schema too deep for the canonical form still has one text, since its members keep their order.
        let schema = canonical_json(&schema).unwrap_or(schema);
        Payload::new("contract").field(schema).field(contract.version()).hash()
    })
}

pub(super) fn call_key(principal: &Principal, tool: &str, argument_hash: Digest) -> Digest {
    Payload::new("call").principal(principal).field(tool).field(argument_hash.as_bytes()).hash()
}

fn shape(contract: &Contract) -> Option<Digest> {
    let shape = contract.declared.renewal.as_ref()?.shape();
    Some(Payload::new("shape").field(shape).field(contract.version()).hash())
}

pub(super) fn tenant_key(principal: &Principal) -> Digest {
    Payload::new("tenant").optional(principal.tenant()).hash()
}

pub(super) fn principal_key(principal: &Principal) -> Digest {
    Payload::new("principal").principal(principal).hash()
}
