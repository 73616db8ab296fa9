//! Proposals, tokens and the ledgers that keep them.
//!
//! A toolbox holds [`Approvals`], and stores each write that a model asks for as a [`Proposal`]. Whoever holds the
//! [`Approver`] decides. The toolbox then starts the write at most once.

mod approver;
mod audit;
mod builder;
mod claim;
mod error;
mod keys;
pub mod ledger;
mod machine;
mod message;
mod page;
mod policy;
mod progress;
mod propose;
mod record;
mod sql;
mod store;
mod terms;
mod token;
mod upkeep;

use std::{fmt, sync::Arc};

pub use approver::Approver;
pub use audit::{AuditEvent, Cause};
pub use builder::ApprovalsBuilder;
pub use error::ApprovalError;
pub use keys::{KeyError, Keys};
pub use ledger::{LedgerError, ManualClock};
pub use machine::Finding;
pub use page::{Cursor, Page, Query};
pub use policy::{Action, FourEyes, Policy, Review};
pub use token::Token;

pub use crate::tool::{
    Digest, ParseError, Preview, PreviewField, Proposal, ProposalId, ProposalState, visible,
};

pub(crate) use claim::{Claim, Claimed, Standing};
pub(crate) use machine::Ending;
pub(crate) use propose::Proposed;
pub(crate) use record::Record;
pub(crate) use terms::{Draft, fingerprint};

use builder::Settings;
use ledger::{Ledger, random};
use progress::AttemptId;
use store::Store;
use upkeep::Upkeep;

/// A toolbox's side of a ledger. It stores proposals and spends approvals, and cannot grant one.
///
/// Clones are cheap and share everything.
///
/// ```
/// use contract_runtime::{Approvals, Toolbox};
///
/// let (approvals, approver) = Approvals::in_memory();
/// let toolbox = Toolbox::<()>::builder().approvals(approvals).build()?;
/// # Ok::<(), contract_runtime::BuildError>(())
/// ```
#[derive(Clone)]
pub struct Approvals(Arc<Shared>);

struct Shared {
    store: Store,
    settings: Settings,
    upkeep: Upkeep,
}

impl Approvals {
    /// A ledger and a random key that last as long as the process, with the default settings.
    ///
    /// # Panics
    /// When the operating system gives no random numbers.
    #[must_use]
    pub fn in_memory() -> (Self, Approver) {
        Self::builder().in_memory()
    }

    /// The ledger at a `sqlite://` or `postgres://` URL, with the default settings.
    ///
    /// # Errors
    /// When the URL is of neither kind, its feature (`sqlite` or `postgres`) is off, or the database cannot be
    /// opened. No error shows the URL's password.
    pub async fn open(url: impl AsRef<str>, keys: Keys) -> Result<(Self, Approver), LedgerError> {
        Self::builder().open(url, keys).await
    }

    /// Starts from the default settings.
    pub fn builder() -> ApprovalsBuilder {
        ApprovalsBuilder::new()
    }

    fn new(ledger: Arc<dyn Ledger>, keys: Keys, settings: Settings) -> Self {
        let store = Store { ledger_id: ledger.id(), ledger, keys, timeout: settings.ledger_timeout };
        Self(Arc::new(Shared { store, settings, upkeep: Upkeep::default() }))
    }

    pub(crate) fn same_ledger(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn store(&self) -> &Store {
        &self.0.store
    }

    fn settings(&self) -> &Settings {
        &self.0.settings
    }
}

impl fmt::Debug for Approvals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (keys, settings) = (&self.store().keys, self.settings());
        f.debug_struct("Approvals").field("keys", keys).field("settings", settings).finish_non_exhaustive()
    }
}
