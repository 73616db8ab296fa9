use std::{collections::BTreeMap, ops::Not};

use serde::{Deserialize, Serialize};

use super::{id::Digest, why::WhyAsked};
use crate::schema::Secrets;

/// What is known about a proposal besides what is approved. It is sealed with the row, and is not in the digest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Background {
    #[serde(skip_serializing_if = "WhyAsked::is_default")]
    pub(crate) why: WhyAsked,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) trusted_history: bool,
    #[serde(rename = "untrusted_source", skip_serializing_if = "Option::is_none")]
    pub(crate) untrusted_from: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) references: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) how_to_check: Option<String>,
    /// Whether its caller learns the result only by making the same call again.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) calls_again: bool,
    #[serde(skip_serializing_if = "Secrets::is_empty")]
    pub(crate) secrets: Secrets,
    /// The hash of the arguments as the model sent them, if they may have used a default. A default can have another
    /// value later, and this hash then still identifies the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sent: Option<Digest>,
}

impl Background {
    pub(crate) fn hash_of_sent(arguments: &str) -> Digest {
        Digest::of(arguments.as_bytes())
    }

    pub(crate) fn was_sent_as(&self, arguments: &str) -> bool {
        self.sent.is_some_and(|sent| sent == Self::hash_of_sent(arguments))
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
