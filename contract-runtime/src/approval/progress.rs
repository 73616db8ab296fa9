//! What has become of a proposal. This is the `progress` of a row.

use serde::{Deserialize, Serialize};

use super::{
    ledger::{LedgerError, Timestamp, random},
    payload::Payload,
};
use crate::tool::{Digest, Output, Part, Principal, ProposalId, Spend};

/// The format of a row that the first release can handle. That release ignores the members that it does not know.
pub(super) const PLAIN: u32 = 1;

/// The format of a row that the first release must refuse: one with rules, an amendment or a grant's signature.
pub(super) const RULED: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RowProgress {
    pub(super) format: u32,
    pub(super) approval: Option<Approval>,
    #[serde(rename = "attempt")]
    pub(super) claimant: Option<Claimant>,
    pub(super) result: Option<StoredOutput>,
    /// The model may be shown this.
    pub(super) reason: Option<String>,
    /// The people whose approvals count, without the one in `approval`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) votes: Vec<Principal>,
    /// Set if no person signed `approval`.
    #[serde(rename = "authority", default, skip_serializing_if = "Option::is_none")]
    pub(super) rule_signer: Option<RuleSigner>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) successor: Option<ProposalId>,
    /// Whether it succeeded without the result reaching a caller who will make the same call again to learn it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) unheard: bool,
}

/// What signed in place of a person.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RuleSigner {
    /// The allowance in the row's terms.
    Allowance,
    /// A grant, with one use of it as an allowance.
    Grant {
        id: ProposalId,
        #[serde(serialize_with = "Spend::serialize_stored", deserialize_with = "Spend::deserialize_stored")]
        spend: Spend,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Approval {
    pub(super) approver: Principal,
    pub(super) expires_at: Timestamp,
    /// The signature that the token carries.
    pub(super) signature: String,
}

/// The attempt that has claimed the row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Claimant {
    pub(super) id: AttemptId,
    /// `None` once the body is known to have ended.
    pub(super) grace_ends_at: Option<Timestamp>,
}

/// Random, so that a process knows its own claim again when the ledger's reply was lost.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct AttemptId(Digest);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StoredOutput {
    json: Option<String>,
    parts: Vec<Part>,
}

/// The one member that every format has.
#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

impl RowProgress {
    pub(super) fn new() -> Self {
        Self {
            format: PLAIN,
            approval: None,
            claimant: None,
            result: None,
            reason: None,
            votes: Vec::new(),
            rule_signer: None,
            successor: None,
            unheard: false,
        }
    }

    pub(super) fn encode(&self) -> Result<String, LedgerError> {
        serde_json::to_string(self).map_err(LedgerError::new)
    }

    /// A damaged text is read as no progress, and its row then fails its seal. A text that may be from a later release is
    /// an error, so that its row is left alone.
    pub(super) fn decode(text: &str) -> Result<Self, LedgerError> {
        if let Ok(progress @ Self { format: PLAIN | RULED, .. }) = serde_json::from_str(text) {
            return Ok(progress);
        }
        match serde_json::from_str(text) {
            Ok(Versioned { format }) if format > PLAIN => Err(LedgerError::new(format!(
                "a row is in format {format}, in a shape that this version cannot read"
            ))),
            _ => Ok(Self::new()),
        }
    }
}

/// What a token signs.
pub(super) fn token_payload(digest: Digest, approver: &Principal, expires_at: Timestamp) -> Payload {
    Payload::new("token")
        .field(digest.as_bytes())
        .principal(approver)
        .field(expires_at.as_micros().to_be_bytes())
}

impl AttemptId {
    pub(crate) fn random() -> Result<Self, LedgerError> {
        random().map(Digest::from_bytes).map(Self)
    }
}

impl From<Output> for StoredOutput {
    fn from(Output { json, parts }: Output) -> Self {
        Self { json, parts }
    }
}

impl From<StoredOutput> for Output {
    fn from(StoredOutput { json, parts }: StoredOutput) -> Self {
        Self { json, parts }
    }
}
