use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::id::ProposalId;
use crate::tool::caller::Principal;

/// How a proposal came from another, whose arguments a person changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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

    /// The arguments that the model asked for, before any change, as canonical JSON.
    #[must_use]
    pub fn original_arguments(&self) -> &str {
        &self.original
    }

    /// Each argument that differs from the original, as `cents from 500 to 300`.
    pub(crate) fn changes(&self, arguments: &str) -> Vec<String> {
        let members = |text| serde_json::from_str::<BTreeMap<String, &RawValue>>(text).unwrap_or_default();
        let (mut before, mut changes) = (members(&self.original), Vec::new());
        for (name, after) in members(arguments) {
            match before.remove(&name) {
                Some(before) if before.get() == after.get() => {}
                Some(before) => changes.push(format!("{name} from {before} to {after}")),
                None => changes.push(format!("{name} to {after}")),
            }
        }
        changes.extend(before.keys().map(|name| format!("{name} to be left out")));
        changes
    }
}
