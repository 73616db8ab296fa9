use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::id::ProposalId;
use crate::{schema::Secrets, tool::caller::Principal};

/// How a proposal came from another, whose arguments a person changed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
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

/// The arguments are left out, since they may hold secrets.
impl fmt::Debug for Amendment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Amendment")
            .field("replaces", &self.replaces)
            .field("by", &self.by)
            .finish_non_exhaustive()
    }
}
