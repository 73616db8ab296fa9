//! The configuration file, and what the gateway keeps beside it.

use std::{
    fmt::Write as _,
    path::{self, PathBuf},
};

use anyhow::{Context, Result};
use approvals_cli::secrets;
use contract_runtime::{Approvals, Approver, Caller, Principal};

/// Whoever calls through the gateway. All hosts are one caller, so an approval outlasts a change of host.
#[derive(Debug, Clone, Copy)]
pub struct Agent;

impl Caller for Agent {
    fn principal(&self) -> Principal {
        Principal::new("agent")
    }
}

#[derive(Clone)]
pub struct Files {
    pub config: PathBuf,
    ledger: Option<String>,
}

impl Files {
    /// There is no default, since loading a file runs the programs that it names.
    pub fn beside(config: Option<PathBuf>, ledger: Option<String>) -> Result<Self> {
        let config = config.context("name the `mcpServers` file with --config FILE, or in GATEWAY_CONFIG")?;
        Ok(Self { config: path::absolute(config)?, ledger })
    }

    pub fn pins(&self) -> PathBuf {
        self.config.with_extension("pins.json")
    }

    pub fn accounts(&self) -> PathBuf {
        self.config.with_extension("accounts.json")
    }

    pub async fn open_ledger(&self) -> Result<(Approvals, Approver)> {
        let keys = secrets::signing_key("gateway-1", "GATEWAY_KEY", &self.config.with_extension("key"))?;
        #[cfg(unix)]
        if self.ledger.is_none() {
            use std::{fs::File, os::unix::fs::OpenOptionsExt};
            // It will hold arguments and results, and SQLite would let every user read it. Opening it names any fault.
            let _may_exist =
                File::options().write(true).create_new(true).mode(0o600).open(self.sqlite_file());
        }
        let url = self.ledger.clone().unwrap_or_else(|| self.sqlite_url());
        Approvals::open(url, keys).await.context("cannot open the ledger")
    }

    fn sqlite_file(&self) -> PathBuf {
        self.config.with_extension("ledger.db")
    }

    fn sqlite_url(&self) -> String {
        let mut url = String::from("sqlite://");
        for character in self.sqlite_file().to_string_lossy().chars() {
            match character {
                '%' | '?' | '#' => drop(write!(url, "%{:02X}", u32::from(character))),
                _ => url.push(character),
            }
        }
        url
    }

    /// How to run a command of the gateway on this file, from any folder.
    pub fn command(&self, name: &str) -> String {
        let path = self.config.to_string_lossy();
        let is_plain =
            path.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character));
        let path = if is_plain { path.into_owned() } else { format!("'{}'", path.replace('\'', r"'\''")) };
        format!("gateway --config {path} {name}")
    }
}
