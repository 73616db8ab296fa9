use std::{sync::Arc, time::Duration};

use super::{
    approvals::Approvals,
    approver::Approver,
    keys::Keys,
    ledger::{self, Ledger, LedgerError, ManualClock, MemoryLedger, random},
    policy::Policy,
    settings::Settings,
};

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
        ApprovalsBuilder(Settings::default())
    }
}

/// The settings of [`Approvals`]. They belong to the process, not to the ledger.
///
/// ```
/// use std::time::Duration;
///
/// use contract_runtime::{Approvals, approval::FourEyes};
///
/// let (approvals, approver) =
///     Approvals::builder().approval_lifetime(Duration::from_mins(2)).policy(FourEyes).in_memory();
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ApprovalsBuilder(Settings);

impl ApprovalsBuilder {
    /// Sets how long a proposal waits for a decision. The default is 24 hours.
    pub fn proposal_lifetime(self, proposal_lifetime: Duration) -> Self {
        Self(Settings { proposal_lifetime, ..self.0 })
    }

    /// Sets how long an approval waits for its write to start. The default is 10 minutes.
    pub fn approval_lifetime(self, approval_lifetime: Duration) -> Self {
        Self(Settings { approval_lifetime, ..self.0 })
    }

    /// Sets how long a denial or revocation answers the same call. The default is 10 minutes.
    pub fn denial_hold(self, denial_hold: Duration) -> Self {
        Self(Settings { denial_hold, ..self.0 })
    }

    /// Sets how many pending and approved proposals one principal may have. The default is 100.
    pub fn max_open_proposals(self, open_proposals: u32) -> Self {
        Self(Settings { open_proposals, ..self.0 })
    }

    /// Sets how long a write may go on after its deadline before it is dropped. The default is 1 minute.
    pub fn grace(self, grace: Duration) -> Self {
        Self(Settings { grace, ..self.0 })
    }

    /// Sets how long a finished proposal and its audit trail are kept. The default is 30 days.
    ///
    /// They are kept at least as long as open proposals and denials depend on them: the two lifetimes together, or
    /// the denial hold if that is longer.
    pub fn retention(self, retention: Duration) -> Self {
        Self(Settings { retention, ..self.0 })
    }

    /// Sets how long to wait for one operation of the ledger, one policy or one listener. The default is 30 seconds.
    pub fn ledger_timeout(self, ledger_timeout: Duration) -> Self {
        Self(Settings { ledger_timeout, ..self.0 })
    }

    /// Adds a rule about who may decide. Every rule must allow an action.
    pub fn policy(mut self, policy: impl Policy) -> Self {
        self.0.policies.push(Arc::new(policy));
        self
    }

    /// Adds a rule about who may see what. It is asked only [`Action::View`](super::Action::View).
    ///
    /// A proposal that it refuses is left out of that person's lists and counts, and is `NotFound` to them.
    pub fn view_policy(mut self, policy: impl Policy) -> Self {
        self.0.view_policies.push(Arc::new(policy));
        self
    }

    /// Finishes with a ledger and a random key that last as long as the process.
    ///
    /// # Panics
    /// When the operating system gives no random numbers.
    #[must_use]
    pub fn in_memory(self) -> (Approvals, Approver) {
        self.with_random_key(MemoryLedger::new())
    }

    /// [`in_memory`](Self::in_memory), on a clock that a test controls.
    ///
    /// # Panics
    /// When the operating system gives no random numbers.
    #[must_use]
    pub fn in_memory_with_clock(self, clock: ManualClock) -> (Approvals, Approver) {
        self.with_random_key(MemoryLedger::new().with_clock(clock))
    }

    /// Finishes with the ledger at a `sqlite://` or `postgres://` URL.
    ///
    /// # Errors
    /// When the URL is of neither kind, its feature is off, or the database cannot be opened.
    pub async fn open(self, url: impl AsRef<str>, keys: Keys) -> Result<(Approvals, Approver), LedgerError> {
        Ok(self.build(ledger::open(url.as_ref()).await?, keys))
    }

    /// Finishes with a ledger of your own.
    #[must_use]
    pub fn build(self, ledger: Arc<dyn Ledger>, keys: Keys) -> (Approvals, Approver) {
        let approvals = Approvals::new(ledger, keys, self.0);
        (approvals.clone(), Approver(approvals))
    }

    fn with_random_key(self, ledger: MemoryLedger) -> (Approvals, Approver) {
        let keys = random::<32>().ok().and_then(|secret| Keys::new("memory", secret).ok());
        self.build(Arc::new(ledger), keys.expect("the operating system gives random numbers"))
    }
}
