//! Who may call tools, and who may approve. A real service asks its own identity provider instead.

use std::{collections::HashSet, fmt, path::Path};

use anyhow::{Result, anyhow, ensure};
use contract_runtime::Principal;
use serde::{Deserialize, Serialize};

use crate::{secrets, tools::TENANT};

/// Nothing limits guesses, so a secret must be too long to guess.
const SHORTEST_SECRET: usize = 20;

/// The credentials of MCP clients and of approvers. Neither kind works as the other.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accounts {
    clients: Vec<Client>,
    approvers: Vec<Approver>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Client {
    user: String,
    bearer: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Approver {
    name: String,
    tenant: String,
    password: String,
}

impl Accounts {
    /// Reads `file`, which is first generated for the shop's two customers and a manager if it is missing.
    ///
    /// # Errors
    /// When the file cannot be read or is malformed, or a secret is short or used twice.
    pub fn load(file: &Path) -> Result<Self> {
        let text = secrets::read_or_create(file, || Ok(serde_json::to_string_pretty(&Self::generate()?)?))?;
        // serde's own message may quote a secret.
        let accounts: Self = serde_json::from_str(&text).map_err(|error| {
            let shape = r#"{"clients": [{"user", "bearer"}], "approvers": [{"name", "tenant", "password"}]}"#;
            anyhow!("line {}, column {}: expected JSON of the form {shape}", error.line(), error.column())
        })?;

        for Client { user, bearer } in &accounts.clients {
            let fits_a_header = bearer.bytes().all(|byte| byte.is_ascii_graphic());
            ensure!(fits_a_header, "the bearer token of {user:?} must be ASCII without spaces");
        }
        let bearers = accounts.clients.iter().map(|client| (&client.user, &client.bearer));
        let mut seen = HashSet::new();
        for (name, secret) in
            bearers.chain(accounts.approvers.iter().map(|approver| (&approver.name, &approver.password)))
        {
            ensure!(
                secret.len() >= SHORTEST_SECRET,
                "the secret of {name:?} has under {SHORTEST_SECRET} characters"
            );
            ensure!(seen.insert(secret), "the secret of {name:?} is used twice");
        }
        Ok(accounts)
    }

    fn generate() -> Result<Self> {
        let client = |user: &str| anyhow::Ok(Client { user: user.into(), bearer: secrets::random()? });
        let manager =
            Approver { name: "manager".into(), tenant: TENANT.into(), password: secrets::random()? };
        Ok(Self { clients: vec![client("user-a")?, client("user-b")?], approvers: vec![manager] })
    }

    /// The customer whose MCP client has this bearer token.
    #[must_use]
    pub fn customer(&self, bearer: &str) -> Option<&str> {
        self.clients
            .iter()
            .find(|client| secrets::same(&client.bearer, bearer))
            .map(|client| client.user.as_str())
    }

    /// The approver who has this name and password.
    #[must_use]
    pub fn approver(&self, name: &str, password: &str) -> Option<Principal> {
        let found = self
            .approvers
            .iter()
            .find(|known| secrets::same(&known.password, password) && known.name == name);
        found.map(|approver| Principal::new(name).in_tenant(&approver.tenant))
    }
}

impl fmt::Debug for Accounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Accounts").finish_non_exhaustive()
    }
}
