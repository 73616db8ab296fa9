//! Who may call over HTTP, and who may use the inbox.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use anyhow::{Result, anyhow, ensure};
use approvals_cli::secrets;
use axum::http::{HeaderMap, header::AUTHORIZATION};
use base64::{Engine, prelude::BASE64_STANDARD};
use contract_runtime::Principal;
use serde::{Deserialize, Serialize};

pub const FIRST_APPROVER: &str = "owner";

/// Nothing limits guesses, so a secret must be too long to guess.
const SHORTEST_SECRET: usize = 20;

/// Neither kind of credential works as the other, so a client cannot approve its own write.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accounts {
    bearer: String,
    /// Passwords by name.
    approvers: BTreeMap<String, String>,
}

impl Accounts {
    /// Reads `file`, which is first generated if it is missing.
    pub fn load(file: &Path) -> Result<Self> {
        let text = secrets::read_or_create(file, || {
            let approvers = BTreeMap::from([(FIRST_APPROVER.into(), secrets::random()?)]);
            Ok(serde_json::to_string_pretty(&Self { bearer: secrets::random()?, approvers })?)
        })?;
        // serde's own message may quote a secret.
        let accounts: Self = serde_json::from_str(&text).map_err(|error| {
            let shape = r#"{"bearer": "TOKEN", "approvers": {"NAME": "PASSWORD"}}"#;
            anyhow!("line {}, column {}: expected JSON of the form {shape}", error.line(), error.column())
        })?;
        let mut seen = HashSet::new();
        for secret in accounts.approvers.values().chain([&accounts.bearer]) {
            ensure!(secret.len() >= SHORTEST_SECRET, "a secret has under {SHORTEST_SECRET} characters");
            ensure!(seen.insert(secret), "a secret is used twice");
        }
        Ok(accounts)
    }

    pub fn admits_client(&self, request: &HeaderMap) -> bool {
        credential(request, "bearer").is_some_and(|token| secrets::same(&self.bearer, token))
    }

    /// Who has signed in with HTTP's basic scheme, for which a browser has its own dialog.
    pub fn approver(&self, request: &HeaderMap) -> Option<Principal> {
        let pair = String::from_utf8(BASE64_STANDARD.decode(credential(request, "basic")?).ok()?).ok()?;
        let (name, password) = pair.split_once(':')?;
        secrets::same(self.approvers.get(name)?, password).then(|| Principal::new(name))
    }
}

fn credential<'r>(request: &'r HeaderMap, scheme: &str) -> Option<&'r str> {
    let (given, credential) = request.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credential.trim())
}
