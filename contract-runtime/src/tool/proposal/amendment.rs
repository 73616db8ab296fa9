use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::id::ProposalId;
use crate::{schema::Secrets, tool::caller::Principal};

/// How a proposal came from another, whose arguments a person changed.
#[derive(Clone, PartialEq, Eq)]
pub struct Amendment {
    pub(crate) replaces: ProposalId,
    pub(crate) by: Principal,
    pub(crate) original: String,
}

impl Amendment {
    /// The proposal that went stale for this one.
    #[must_use]
    pub fn replaces(&self) -> ProposalId {
        self.replaces
    }

    /// Who made the last change.
    #[must_use]
    pub fn by(&self) -> &Principal {
        &self.by
    }

    /// The arguments that the model asked for, before any change, as canonical JSON. No secret is masked.
    #[must_use]
    pub fn original_arguments(&self) -> &str {
        &self.original
    }

    /// Each argument that differs from the original, as `cents from 500 to 300`.
    pub(crate) fn changes(&self, arguments: &str, secrets: &Secrets) -> Vec<String> {
        let members = |text| serde_json::from_str::<BTreeMap<String, &RawValue>>(text).unwrap_or_default();
        let (mut before, mut changes) = (members(&self.original), Vec::new());
        for (name, after) in members(arguments) {
            let shown = |value: &RawValue| {
                secrets.mask_argument(&name, value.get()).unwrap_or_else(|| value.to_string())
            };
            match before.remove(&name) {
                Some(before) if before.get() == after.get() => {}
                Some(before) if shown(before) == shown(after) => {
                    changes.push(format!("{name} to another secret value"));
                }
                Some(before) => changes.push(format!("{name} from {} to {}", shown(before), shown(after))),
                None => changes.push(format!("{name} to {}", shown(after))),
            }
        }
        changes.extend(before.keys().map(|name| format!("{name} to be left out")));
        changes
    }
}

/// An amendment as a ledger stores it. [`Amendment`] has no serde form itself, because `original` may hold secrets.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAmendment {
    replaces: ProposalId,
    by: Principal,
    original: String,
}

impl StoredAmendment {
    #[expect(clippy::ref_option, reason = "serde passes a reference to the field")]
    pub(crate) fn store<S: Serializer>(
        amendment: &Option<Amendment>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let stored =
            amendment.clone().map(|Amendment { replaces, by, original }| Self { replaces, by, original });
        stored.serialize(serializer)
    }

    pub(crate) fn load<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Amendment>, D::Error> {
        let stored = Option::<Self>::deserialize(deserializer)?;
        Ok(stored.map(|Self { replaces, by, original }| Amendment { replaces, by, original }))
    }
}

/// The arguments are left out, since they may hold secrets.
impl fmt::Debug for Amendment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Amendment")
            .field("replaces", &self.replaces)
            .field("by", &self.by)
            .finish_non_exhaustive()
    }
}
