//! The shop, the toolbox and the ledger, put together.

use std::path::Path;

use anyhow::{Context, Result};
use contract_runtime::{Approvals, Approver, BuildError, Principal, Toolbox};

use crate::{
    rules, secrets,
    shop::Shop,
    tools::{self, Session, TENANT},
};

const SHOP_FILE: &str = "support-desk-shop.db";

/// Where a desk keeps its approvals, and which tools it has.
#[derive(Debug, Clone, clap::Args)]
pub struct Storage {
    /// The ledger of approvals: a sqlite:// or postgres:// URL
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "SUPPORT_DESK_LEDGER",
        hide_env_values = true,
        default_value = "sqlite://support-desk-ledger.db"
    )]
    ledger: String,
    /// Add the tools for store credit, whose writes are approved by rule
    #[arg(long, global = true)]
    pub rules: bool,
}

impl Storage {
    /// The same ledger with every tool, for a command that takes up a stored proposal.
    #[must_use]
    pub fn with_every_tool(&self) -> Self {
        Self { rules: true, ..self.clone() }
    }

    /// The tools, with writes held in `approvals`.
    ///
    /// # Errors
    /// When a tool's schema cannot be enforced.
    pub fn toolbox(&self, approvals: Approvals) -> Result<Toolbox<Session>, BuildError> {
        if self.rules { rules::toolbox(approvals) } else { tools::toolbox(approvals) }
    }
}

/// Everything that a command works with.
#[derive(Debug, Clone)]
pub struct Desk {
    /// What the tools act on.
    pub shop: Shop,
    /// What a model may call.
    pub toolbox: Toolbox<Session>,
    /// The toolbox's side of the ledger.
    pub approvals: Approvals,
    /// The side of the ledger that decides. It is kept out of [`Session`], so that no tool can reach it.
    pub approver: Approver,
}

impl Desk {
    /// The lasting desk in the working directory. Its files are created on first use.
    ///
    /// # Errors
    /// When the key, the ledger or the shop cannot be opened.
    pub async fn open(storage: &Storage) -> Result<Self> {
        let keys = secrets::signing_key("desk-1", "SUPPORT_DESK_KEY", Path::new("support-desk.key"))?;
        let (approvals, approver) =
            Approvals::open(&storage.ledger, keys).await.context("cannot open the ledger")?;
        let shop =
            Shop::open(Path::new(SHOP_FILE)).await.with_context(|| format!("cannot open {SHOP_FILE}"))?;
        Ok(Self { shop, toolbox: storage.toolbox(approvals.clone())?, approvals, approver })
    }

    /// A desk in memory, which leaves nothing behind.
    ///
    /// # Errors
    /// When SQLite cannot start.
    pub async fn scratch() -> Result<Self> {
        let (shop, (approvals, approver)) = (Shop::scratch().await?, Approvals::in_memory());
        Ok(Self { shop, toolbox: tools::toolbox(approvals.clone())?, approvals, approver })
    }

    /// The context for a customer's calls.
    #[must_use]
    pub fn session(&self, user: &str) -> Session {
        Session { user: user.to_owned(), shop: self.shop.clone() }
    }
}

/// A member of the shop's staff.
#[must_use]
pub fn staff(name: &str) -> Principal {
    Principal::new(name).in_tenant(TENANT)
}
