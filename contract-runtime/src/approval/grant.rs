//! An allowance that a person stores: "approve this, and the next ones like it".

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

use super::{
    approvals::Approvals,
    charges::QuotaKind,
    keys::Signature,
    ledger::{GrantRow, LedgerError, Timestamp},
    payload::Payload,
    record::Record,
    terms::tenant_key,
};
use crate::tool::{Digest, Principal, ProposalId, Quota, Spend, rfc3339};

const FORMAT: u32 = 1;

/// Which writes a [`Grant`] covers. It always has a number of uses and a lifetime.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct GrantTerms {
    pub(super) uses: u32,
    pub(super) lifetime: Duration,
    any_target: bool,
    despite_untrusted: bool,
    repeats_are_harmless: bool,
    pub(super) note: String,
}

impl GrantTerms {
    /// Up to `uses` more writes within `lifetime`, by the same asker, with the same tool and on the same target.
    ///
    /// Their other arguments are free, within what the tool's rules and the maker's policies allow.
    pub fn new(uses: u32, lifetime: Duration) -> Self {
        let note = String::new();
        Self {
            uses,
            lifetime,
            any_target: false,
            despite_untrusted: false,
            repeats_are_harmless: false,
            note,
        }
    }

    /// Lets it cover every target.
    pub fn any_target(self) -> Self {
        Self { any_target: true, ..self }
    }

    /// Lets it apply even after the model has read untrusted text.
    pub fn despite_untrusted(self) -> Self {
        Self { despite_untrusted: true, ..self }
    }

    /// Lets it cover a write that is identical to one that has already succeeded.
    pub fn repeats_are_harmless(self) -> Self {
        Self { repeats_are_harmless: true, ..self }
    }

    /// Adds a note, which is kept with the grant and in the audit trail of its proposal.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

/// A person's approval of a number of future writes, as it stood when it was read.
///
/// It records who made it and who revoked it. Each write that it signs names it in that write's audit trail.
#[derive(Clone)]
pub struct Grant {
    row: GrantRow,
    text: GrantText,
    uses_left: u32,
    read_at: Timestamp,
}

/// The `text` of a grant's row.
#[derive(Clone, Serialize, Deserialize)]
struct GrantText {
    format: u32,
    principal: Principal,
    tool: String,
    fingerprint: Digest,
    target: Option<String>,
    /// What is shown in place of a target that holds a secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    masked_target: Option<String>,
    uses: u32,
    despite_untrusted: bool,
    repeats_are_harmless: bool,
    made: Act,
    revoked: Option<Act>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Act {
    by: Principal,
    at: Timestamp,
    note: String,
}

/// How a person ended a [`Grant`] before its time.
#[derive(Debug, Clone, Copy)]
pub struct Revocation<'a>(&'a Act);

impl<'a> Revocation<'a> {
    /// Who revoked the grant.
    #[must_use]
    pub fn by(&self) -> &'a Principal {
        &self.0.by
    }

    /// When they did, by the ledger's clock.
    #[must_use]
    pub fn at(&self) -> SystemTime {
        self.0.at.into()
    }

    /// Their reason, which may be empty.
    #[must_use]
    pub fn reason(&self) -> &'a str {
        &self.0.note
    }
}

impl Grant {
    /// The id of the proposal that it was made from, which is its own id too.
    #[must_use]
    pub fn id(&self) -> ProposalId {
        self.row.id
    }

    /// Whose calls it covers.
    #[must_use]
    pub fn principal(&self) -> &Principal {
        &self.text.principal
    }

    /// The tool that it covers, while that tool's contract stays the same.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.text.tool
    }

    /// The target that it covers, or `None` for any. A [`Secret`](crate::Secret) in it is masked.
    #[must_use]
    pub fn target(&self) -> Option<&str> {
        self.text.masked_target.as_deref().or(self.raw_target())
    }

    /// How many writes it was made for.
    #[must_use]
    pub fn uses(&self) -> u32 {
        self.text.uses
    }

    /// How many of them have not been spent.
    #[must_use]
    pub fn uses_left(&self) -> u32 {
        self.uses_left
    }

    /// Whether it applies after the model has read untrusted text.
    #[must_use]
    pub fn applies_despite_untrusted(&self) -> bool {
        self.text.despite_untrusted
    }

    /// Who made it.
    #[must_use]
    pub fn maker(&self) -> &Principal {
        &self.text.made.by
    }

    /// When it was made.
    #[must_use]
    pub fn created_at(&self) -> SystemTime {
        self.text.made.at.into()
    }

    /// Its maker's note, which may be empty.
    #[must_use]
    pub fn note(&self) -> &str {
        &self.text.made.note
    }

    /// When it ends.
    #[must_use]
    pub fn expires_at(&self) -> SystemTime {
        self.row.expires_at.into()
    }

    /// Who revoked it, when and why, if somebody did.
    #[must_use]
    pub fn revocation(&self) -> Option<Revocation<'_>> {
        self.text.revoked.as_ref().map(Revocation)
    }

    /// Whether it can still sign: it is not revoked, used up or past its end.
    #[must_use]
    pub fn is_live(&self) -> bool {
        self.is_in_force() && self.uses_left > 0
    }

    pub(super) fn new(record: &Record, maker: &Principal, terms: &GrantTerms) -> Self {
        let (asked, now) = (&record.terms, record.read.now);
        let row = GrantRow {
            revision: 1,
            tenant: record.row.tenant,
            scope: scope_key(record),
            expires_at: now.plus(terms.lifetime),
            ..GrantRow::new(record.id())
        };
        let masked_target = record.masked(&asked.target);
        let text = GrantText {
            format: FORMAT,
            principal: asked.principal.clone(),
            tool: asked.tool.clone(),
            fingerprint: asked.fingerprint,
            target: (!terms.any_target).then(|| asked.target.clone()),
            masked_target: (!terms.any_target && masked_target != asked.target).then_some(masked_target),
            uses: terms.uses,
            despite_untrusted: terms.despite_untrusted,
            repeats_are_harmless: terms.repeats_are_harmless,
            made: Act { by: maker.clone(), at: now, note: terms.note.clone() },
            revoked: None,
        };
        Self { row, text, uses_left: terms.uses, read_at: now }
    }

    pub(super) fn revoked(mut self, by: &Principal, reason: &str) -> Self {
        self.row.revision = self.row.revision.saturating_add(1);
        self.text.revoked = Some(Act { by: by.clone(), at: self.read_at, note: reason.to_owned() });
        self
    }

    pub(super) fn raw_target(&self) -> Option<&str> {
        self.text.target.as_deref()
    }

    /// Whether it is neither revoked nor past its end. Its uses are counted as a quota.
    pub(super) fn is_in_force(&self) -> bool {
        self.text.revoked.is_none() && self.read_at < self.row.expires_at
    }

    pub(super) fn is_in_tenant_of(&self, actor: &Principal) -> bool {
        self.row.tenant == tenant_key(actor)
    }

    /// One use, as a spend. A grant is counted like an allowance whose most is its uses, and whose window is its whole life.
    pub(super) fn one_use(&self) -> Spend {
        self.quota(self.row.expires_at.since(self.text.made.at)).spend(1)
    }

    fn quota(&self, window: Duration) -> Quota {
        let mut quota = Quota::new(self.id().to_string(), self.text.uses.into(), window);
        quota.despite_untrusted = self.text.despite_untrusted;
        quota.repeats_are_harmless = self.text.repeats_are_harmless;
        quota
    }

    fn covers(&self, record: &Record) -> bool {
        let (text, asked) = (&self.text, &record.terms);
        (&text.principal, &text.tool, text.fingerprint) == (&asked.principal, &asked.tool, asked.fingerprint)
            && text.target.as_ref().is_none_or(|target| *target == asked.target)
    }
}

impl fmt::Debug for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grant")
            .field("id", &self.id())
            .field("principal", self.principal())
            .field("tool", &self.tool())
            .field("target", &self.target())
            .field("uses_left", &self.uses_left)
            .field("expires_at", &self.row.expires_at)
            .field("made", &self.text.made)
            .field("revoked", &self.text.revoked)
            .finish_non_exhaustive()
    }
}

/// An object with a member for each of its methods. Times are RFC 3339 text in UTC.
impl Serialize for Grant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let revocation = self
            .revocation()
            .map(|it| serde_json::json!({"by": it.by(), "at": rfc3339(it.at()), "reason": it.reason()}));
        let mut view = serializer.serialize_struct("Grant", 13)?;
        view.serialize_field("id", &self.id())?;
        view.serialize_field("principal", self.principal())?;
        view.serialize_field("tool", self.tool())?;
        view.serialize_field("target", &self.target())?;
        view.serialize_field("uses", &self.uses())?;
        view.serialize_field("uses_left", &self.uses_left())?;
        view.serialize_field("despite_untrusted", &self.applies_despite_untrusted())?;
        view.serialize_field("maker", self.maker())?;
        view.serialize_field("note", self.note())?;
        view.serialize_field("created_at", &rfc3339(self.created_at()))?;
        view.serialize_field("expires_at", &rfc3339(self.expires_at()))?;
        view.serialize_field("revocation", &revocation)?;
        view.serialize_field("live", &self.is_live())?;
        view.end()
    }
}

fn scope_key(record: &Record) -> Digest {
    Payload::new("scope").principal(&record.terms.principal).field(&record.terms.tool).hash()
}

impl Approvals {
    /// `false` if the id is taken, or another change came first.
    pub(super) async fn store_grant(&self, grant: &mut Grant) -> Result<bool, LedgerError> {
        let (store, quotas) = (self.store(), self.store().quotas()?);
        grant.row.text = serde_json::to_string(&grant.text).map_err(LedgerError::new)?;
        grant.row.seal = store.keys.sign(self.sealed(&grant.row)).encode();
        store.bounded(|| quotas.put_grant(&grant.row)).await
    }

    pub(super) async fn load_grant(
        &self,
        id: ProposalId,
        now: Timestamp,
    ) -> Result<Option<Grant>, LedgerError> {
        let quotas = self.store().quotas()?;
        Ok(self.store().bounded(|| quotas.grant(id)).await?.and_then(|row| self.decode_grant(row, now)))
    }

    /// The grants that expire after `since`, the newest first.
    pub(super) async fn load_grants(
        &self,
        tenant: Digest,
        scope: Option<Digest>,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Vec<Grant>, LedgerError> {
        let Some(quotas) = self.store().ledger.quotas() else { return Ok(Vec::new()) };
        let rows = self.store().bounded(|| quotas.grants(tenant, scope, since)).await?;
        let mut grants: Vec<_> = rows.into_iter().filter_map(|row| self.decode_grant(row, now)).collect();
        grants.sort_by_key(|grant| std::cmp::Reverse((grant.text.made.at, grant.id())));
        Ok(grants)
    }

    pub(super) async fn grants_that_cover(&self, record: &Record) -> Result<Vec<Grant>, LedgerError> {
        let now = record.read.now;
        let mut grants = self.load_grants(record.row.tenant, Some(scope_key(record)), now, now).await?;
        grants.retain(|grant| grant.is_in_force() && grant.covers(record));
        Ok(grants)
    }

    pub(super) async fn count_uses(&self, grant: &mut Grant) -> Result<(), LedgerError> {
        // The window must reach back to the grant's first use even if the clock moves on or back before it is read.
        let since_it_was_made =
            grant.read_at.since(grant.text.made.at).saturating_add(Duration::from_hours(24));
        let left =
            self.store().left(QuotaKind::Grant, grant.principal(), &grant.quota(since_it_was_made)).await?;
        grant.uses_left = left.try_into().unwrap_or(0);
        Ok(())
    }

    /// `None` if the row was edited, or its key or its format is unknown.
    fn decode_grant(&self, row: GrantRow, now: Timestamp) -> Option<Grant> {
        let is_sealed = Signature::decode(&row.seal)
            .is_some_and(|seal| self.store().keys.verify(self.sealed(&row), &seal));
        match serde_json::from_str::<GrantText>(&row.text) {
            Ok(text) if is_sealed && text.format == FORMAT => {
                Some(Grant { uses_left: text.uses, row, text, read_at: now })
            }
            _ => {
                tracing::warn!(grant = %row.id, "a grant could not be verified, and does not apply");
                None
            }
        }
    }

    fn sealed(&self, row: &GrantRow) -> Payload {
        Payload::new("grant row")
            .field(self.store().ledger_id)
            .field(row.id.as_bytes())
            .field(row.revision.to_be_bytes())
            .field(row.tenant.as_bytes())
            .field(row.scope.as_bytes())
            .field(row.expires_at.as_micros().to_be_bytes())
            .field(&row.text)
    }
}
