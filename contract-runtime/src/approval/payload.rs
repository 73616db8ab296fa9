//! The bytes that are hashed and signed.

use crate::tool::{Digest, Principal, Rules, Spend};

/// A list of fields, each after its length as 8 big-endian bytes. The first says what the payload is for, so that
/// no two payloads have the same bytes.
#[derive(Clone)]
pub(super) struct Payload(Vec<u8>);

impl Payload {
    pub(super) fn new(purpose: &str) -> Self {
        Self(Vec::with_capacity(512)).field("contract-runtime/1").field(purpose)
    }

    pub(super) fn field(mut self, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        self.0.extend((bytes.len() as u64).to_be_bytes());
        self.0.extend_from_slice(bytes);
        self
    }

    /// A field of one byte that says whether there is a value, and then the value if there is.
    pub(super) fn optional(self, bytes: Option<impl AsRef<[u8]>>) -> Self {
        match bytes {
            Some(bytes) => self.field([1]).field(bytes),
            None => self.field([0]),
        }
    }

    pub(super) fn principal(self, principal: &Principal) -> Self {
        self.optional(principal.tenant()).field(principal.id())
    }

    pub(super) fn rules(self, rules: &Rules) -> Self {
        self.field(rules.need.people().to_be_bytes())
            .spend(rules.need.allowance())
            .spend(rules.ceiling.as_ref())
    }

    fn spend(mut self, spend: Option<&Spend>) -> Self {
        let amounts: Vec<_> = spend.into_iter().flat_map(Spend::amounts).collect();
        self = self.field((amounts.len() as u64).to_be_bytes());
        for (quota, amount) in amounts {
            self = self
                .field(quota.name())
                .field(quota.most().to_be_bytes())
                .field(quota.window_micros.to_be_bytes())
                .field(amount.to_be_bytes())
                .field([quota.despite_untrusted, quota.repeats_are_harmless].map(u8::from));
        }
        self
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn hash(&self) -> Digest {
        Digest::of(&self.0)
    }
}
