//! The shop, the toolbox and the ledger, put together.

use std::path::Path;

use anyhow::{Context, Result};
use contract_runtime::{Approvals, Approver, Principal, Toolbox};

use crate::{
    key,
    shop::Shop,
    tools::{self, Session, TENANT},
};

const SHOP_FILE: &str = "support-desk-shop.db";

/// Where a desk keeps its approvals.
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
        let ledger =
            Approvals::open(&storage.ledger, key::load()?).await.context("cannot open the ledger")?;
        let shop =
            Shop::open(Path::new(SHOP_FILE)).await.with_context(|| format!("cannot open {SHOP_FILE}"))?;
        Self::new(shop, ledger)
    }

    /// A desk in memory, which leaves nothing behind.
    ///
    /// # Errors
    /// When SQLite cannot start.
    pub async fn scratch() -> Result<Self> {
        Self::new(Shop::scratch().await?, Approvals::in_memory())
    }

    fn new(shop: Shop, (approvals, approver): (Approvals, Approver)) -> Result<Self> {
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
