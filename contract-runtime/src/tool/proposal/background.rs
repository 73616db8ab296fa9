use std::{collections::BTreeMap, ops::Not};

use serde::{Deserialize, Serialize};

use super::why::WhyAsked;

/// What is known about a proposal besides what is approved. It is sealed with the row, and is not in the digest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Background {
    #[serde(skip_serializing_if = "WhyAsked::is_rule")]
    pub(crate) why: WhyAsked,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) trusted_history: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) untrusted_source: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) references: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) how_to_check: Option<String>,
    /// Whether its caller learns the result only by making the same call again.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) calls_again: bool,
}

impl Background {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
