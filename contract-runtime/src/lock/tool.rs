//! One tool as a lock file stores it.

use std::ops::Not;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::tool::{Contract, Effect};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a tool")]
pub(super) struct LockedTool {
    pub(super) effect: Effect,
    pub(super) version: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(super) trusted: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(super) approval_hook: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(super) quota_hook: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) title: Option<String>,
    pub(super) description: String,
    #[serde(deserialize_with = "object")]
    pub(super) arguments: Value,
    /// The schema of the arguments as the function gets them, where they are translated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) original: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) result: Option<Value>,
}

impl LockedTool {
    pub(super) fn of(contract: &Contract) -> Self {
        let mut result = contract.output_schema().map(|schema| schema.as_json().clone());
        // Neither says anything about the result: one names the draft, the other the Rust type.
        if let Some(Value::Object(root)) = &mut result {
            root.retain(|keyword, _| !matches!(keyword.as_str(), "$schema" | "title"));
        }
        Self {
            effect: contract.effect(),
            version: contract.version().to_owned(),
            trusted: contract.is_trusted(),
            approval_hook: contract.declared.has_approval_hook,
            quota_hook: contract.declared.has_quota_hook,
            title: contract.title().map(str::to_owned),
            description: contract.description().to_owned(),
            arguments: contract.input_schema().strict().with_defaults(),
            original: contract.input_schema().strict().received().cloned(),
            result,
        }
    }
}

fn object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    Map::deserialize(deserializer).map(Value::Object)
}
