use std::{
    fmt,
    sync::{Arc, Weak, atomic::AtomicU32},
};

use super::{
    error::ApprovalError,
    keys::Keys,
    ledger::{Ledger, LedgerError},
    policy::{Action, Policy, Review},
    progress::{Approval, token_payload},
    record::Record,
    settings::Settings,
    store::Store,
    tasks::{Running, Tasks},
    token::Token,
};
use crate::tool::{Digest, Principal, ProposalId};

/// A toolbox's side of a ledger. It stores proposals and spends approvals, and cannot give a person's approval.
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
pub struct Approvals(pub(super) Arc<Shared>);

pub(super) struct Shared {
    store: Store,
    settings: Settings,
    pub(super) tasks: Tasks,
    pub(super) rows_stored: AtomicU32,
}

impl Approvals {
    pub(super) fn new(ledger: Arc<dyn Ledger>, keys: Keys, settings: Settings) -> Self {
        let store = Store::new(ledger, keys, settings.ledger_timeout);
        Self(Arc::new(Shared { store, settings, tasks: Tasks::default(), rows_stored: AtomicU32::new(0) }))
    }

    pub(super) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(super) fn downgrade(&self) -> Weak<Shared> {
        Arc::downgrade(&self.0)
    }

    pub(crate) fn same_ledger(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn keeps_quotas(&self) -> bool {
        self.store().ledger.quotas().is_some()
    }

    /// Counts a task that a shutdown must wait for. `None` means that [`Self::shut_down`] has been called.
    pub(crate) fn start_task(&self) -> Option<Running> {
        self.0.tasks.start()
    }

    pub(crate) async fn load(&self, id: ProposalId) -> Result<Option<Record>, LedgerError> {
        self.store().get(id).await
    }

    pub(crate) fn accepts(&self, record: &Record, token: &Token) -> bool {
        record.accepts(token, &self.store().keys)
    }

    /// Signs an approval of `record`, whose lifetime starts when the record was read.
    pub(super) fn approval(&self, record: &Record, approver: Principal) -> Approval {
        let expires_at = record.read.now.plus(self.settings().approval_lifetime);
        let signature = self.store().keys.sign(token_payload(record.digest, &approver, expires_at)).encode();
        Approval { approver, expires_at, signature }
    }

    /// A proposal that `actor` may see. `shown` is the digest that they were shown, if they quote one.
    pub(super) async fn load_for(
        &self,
        actor: &Principal,
        id: ProposalId,
        shown: Option<Digest>,
    ) -> Result<Record, ApprovalError> {
        let record = self.load(id).await?.ok_or(ApprovalError::NotFound)?;
        if !record.is_in_tenant_of(actor) || !self.may_view(&record, actor).await? {
            return Err(ApprovalError::NotFound);
        }
        if shown.is_some_and(|shown| shown != record.digest) {
            return Err(ApprovalError::DigestMismatch);
        }
        Ok(record)
    }

    /// An open and verified proposal that `actor` may approve.
    pub(super) async fn approvable(
        &self,
        id: ProposalId,
        shown: Digest,
        actor: &Principal,
    ) -> Result<Record, ApprovalError> {
        let record = self.load_for(actor, id, Some(shown)).await?;
        if !record.state().is_open() {
            return Err(ApprovalError::WrongState(record.state()));
        }
        if !record.verified {
            return Err(ApprovalError::Unverified);
        }
        self.permits(Action::Approve, &record, actor).await?;
        Ok(record)
    }

    pub(super) async fn may_view(&self, record: &Record, actor: &Principal) -> Result<bool, ApprovalError> {
        match self.ask_each(&self.settings().view_policies, Action::View, record, actor).await {
            Ok(()) => Ok(true),
            Err(ApprovalError::Refused(_)) => Ok(false),
            Err(failed) => Err(failed),
        }
    }

    pub(super) async fn permits(
        &self,
        action: Action,
        record: &Record,
        actor: &Principal,
    ) -> Result<(), ApprovalError> {
        if actor.is_rule() {
            return Err(ApprovalError::Refused("only a person can decide".into()));
        }
        self.ask_each(&self.settings().policies, action, record, actor).await
    }

    async fn ask_each(
        &self,
        policies: &[Arc<dyn Policy>],
        action: Action,
        record: &Record,
        actor: &Principal,
    ) -> Result<(), ApprovalError> {
        if policies.is_empty() {
            return Ok(());
        }
        let review = Review { action, actor: actor.clone(), proposal: record.to_proposal() };
        for policy in policies {
            let answer = self.store().bounded(|| Box::pin(async { Ok(policy.check(&review).await) })).await;
            let cause = match answer {
                Ok(Ok(())) => continue,
                Ok(Err(error)) => match error.shown() {
                    Some(reason) => return Err(ApprovalError::Refused(reason.to_owned())),
                    None => error.to_string(),
                },
                Err(interrupted) => interrupted.to_string(),
            };
            tracing::error!(proposal = %record.id(), cause, "a policy could not answer");
            return Err(ApprovalError::PolicyFailed);
        }
        Ok(())
    }
}

impl fmt::Debug for Approvals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (keys, settings) = (&self.store().keys, self.settings());
        f.debug_struct("Approvals").field("keys", keys).field("settings", settings).finish_non_exhaustive()
    }
}
