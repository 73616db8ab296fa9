use std::{fmt, str::FromStr};

use super::keys::Signature;
use crate::tool::{ParseError, ProposalId};

const PREFIX: &str = "ct1.";

/// An approval in transit. It lets one caller run one proposal once, so keep it from the model and from logs.
///
/// It has no `Display` and no `Serialize`, and its `Debug` is redacted. [`expose`](Self::expose) gives the text, and
/// `parse` reads it back.
#[derive(Clone)]
pub struct Token {
    text: String,
    proposal_id: ProposalId,
    signature: Signature,
}

impl Token {
    pub(super) fn new(proposal_id: ProposalId, signature: Signature) -> Self {
        Self { text: format!("{PREFIX}{proposal_id}.{}", signature.encode()), proposal_id, signature }
    }

    /// The token as text: `ct1.<proposal id>.<key id>.<tag>`.
    #[must_use]
    pub fn expose(&self) -> &str {
        &self.text
    }

    /// The proposal that it claims to approve. Only executing it checks that.
    #[must_use]
    pub fn proposal_id(&self) -> ProposalId {
        self.proposal_id
    }

    pub(super) fn signature(&self) -> &Signature {
        &self.signature
    }

    fn decode(text: &str) -> Option<Self> {
        let (proposal_id, signature) = text.strip_prefix(PREFIX)?.split_once('.')?;
        Some(Self::new(proposal_id.parse().ok()?, Signature::decode(signature)?))
    }
}

/// Checks the form only. Each token has exactly one spelling.
impl FromStr for Token {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let is_padding = |character: char| character.is_whitespace() || character == '\u{feff}';
        if text.starts_with(is_padding) || text.ends_with(is_padding) {
            return Err(ParseError::expected(
                "a token with no space, line break or byte order mark around it",
            ));
        }
        Self::decode(text).ok_or(ParseError::expected("a token: ct1.<proposal id>.<key id>.<tag>"))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(<redacted>)")
    }
}
