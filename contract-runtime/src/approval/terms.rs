//! What a proposal asks for, and the hashes that follow from it.

use serde::{Deserialize, Serialize};

use super::{
    ledger::Timestamp,
    message::{Message, sha256},
};
use crate::{
    schema::canonical_json,
    tool::{Contract, Digest, Principal, ProposalId},
};

/// All that an approver agrees to, besides the arguments. This is the `terms` of a row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) principal: Principal,
    pub(crate) tool: String,
    pub(crate) version: String,
    pub(crate) fingerprint: Digest,
    pub(crate) target: String,
    pub(crate) summary: Option<String>,
    pub(super) repeat_of: Option<Success>,
}

/// An identical write that succeeded. Of two, the later always has the higher time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Success {
    pub(super) id: ProposalId,
    pub(super) at: Timestamp,
}

/// A call on its way to becoming a proposal.
pub(crate) struct Draft {
    pub(super) terms: Terms,
    pub(super) arguments: String,
    pub(super) call: Digest,
    pub(super) target: Digest,
    pub(super) effect: Digest,
}

impl Draft {
    /// `arguments` must be canonical.
    pub(crate) fn new(principal: Principal, contract: &Contract, target: String, arguments: String) -> Self {
        let (tool, hash) = (contract.name(), sha256(&arguments));
        let on_target =
            |purpose| Message::new(purpose).optional(principal.tenant()).field(tool).field(&target);
        Self {
            call: Message::new("call").principal(&principal).field(tool).field(hash.as_bytes()).hash(),
            target: on_target("target").hash(),
            effect: on_target("effect").field(hash.as_bytes()).hash(),
            arguments,
            terms: Terms {
                principal,
                tool: tool.to_owned(),
                version: contract.version().to_owned(),
                fingerprint: fingerprint(contract),
                target,
                summary: None,
                repeat_of: None,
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
        }
    }

    /// Never stored: it is worked out from the very values that are shown and run.
    pub(super) fn digest(&self, ledger: [u8; 16], id: ProposalId, argument_hash: Digest) -> Digest {
        let preview = Message::new("preview")
            .optional(self.summary.as_ref())
            .field(&self.target)
            .optional(self.repeat_of.map(|earlier| *earlier.id.as_bytes()));
        Message::new("proposal")
            .field(ledger)
            .field(id.as_bytes())
            .principal(&self.principal)
            .field(&self.tool)
            .field(self.fingerprint.as_bytes())
            .field(argument_hash.as_bytes())
            .field(preview.hash().as_bytes())
            .hash()
    }
}

pub(crate) fn fingerprint(contract: &Contract) -> Digest {
    *contract.fingerprint.get_or_init(|| {
        let schema = contract.input_schema().strict().without_prose().to_string();
        // A schema too deep for the canonical form still has one text, since its members keep their order.
        let schema = canonical_json(&schema).unwrap_or(schema);
        Message::new("contract").field(schema).field(contract.version()).hash()
    })
}

pub(super) fn tenant_key(principal: &Principal) -> Digest {
    Message::new("tenant").optional(principal.tenant()).hash()
}

pub(super) fn principal_key(principal: &Principal) -> Digest {
    Message::new("principal").principal(principal).hash()
}
