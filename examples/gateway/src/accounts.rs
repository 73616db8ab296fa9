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
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub const FIRST_APPROVER: &str = "owner";

const FORMAT: u64 = 1;

/// Nothing limits guesses, so a secret must be too long to guess.
const SHORTEST_SECRET: usize = 20;

/// Neither kind of credential works as the other, so a client cannot approve its own write.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accounts {
    #[serde(rename = "gateway_accounts")]
    format: u64,
    bearer: String,
    /// Passwords by name.
    approvers: BTreeMap<String, String>,
}

/// What every format of the file has.
#[derive(Deserialize)]
struct Head {
    gateway_accounts: u64,
}

impl Accounts {
    /// Reads `file`, which is first generated if it is missing.
    pub fn load(file: &Path) -> Result<Self> {
        let text = secrets::read_or_create(file, || {
            let approvers = BTreeMap::from([(FIRST_APPROVER.into(), secrets::random()?)]);
            Ok(serde_json::to_string_pretty(&Self { format: FORMAT, bearer: secrets::random()?, approvers })?)
        })?;
        let Head { gateway_accounts: format } = parse(&text)?;
        ensure!(format == FORMAT, "it is in format {format}, and this version reads format {FORMAT}");
        let accounts: Self = parse(&text)?;
        // HTTP's basic scheme ends the name at the first colon.
        ensure!(accounts.approvers.keys().all(|name| !name.contains(':')), "an approver's name has a colon");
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

/// serde's own message may quote a secret.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let shape = r#"{"gateway_accounts": 1, "bearer": "TOKEN", "approvers": {"NAME": "PASSWORD"}}"#;
        anyhow!("line {}, column {}: expected JSON of the form {shape}", error.line(), error.column())
    })
}

fn credential<'r>(request: &'r HeaderMap, scheme: &str) -> Option<&'r str> {
    let (given, credential) = request.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credential.trim())
}
