//! The operations that every ledger has.

use super::{
    columns::{Columns, proposals},
    database::SqlLedger,
    engine::Engine,
    failure::Failure,
    value::{to_insert, to_update},
};
use crate::{
    approval::backend::{
        Feed, Insertion, Ledger, LedgerFuture, Listing, Lookup, Quotas, Row, Search, Searches, Snapshot,
        Timestamp,
    },
    tool::{Digest, ProposalId},
};

impl<E: Engine> Ledger for SqlLedger<E> {
    fn id(&self) -> [u8; 16] {
        self.id
    }

    fn find(&self, Lookup { id, call, target, effect, contested }: Lookup) -> LedgerFuture<'_, Snapshot> {
        Self::answer(async move {
            let fields =
                [id.is_some(), call.is_some(), target.is_some(), effect.is_some(), contested.is_some()];
            let values = [
                id.as_ref().into(),
                call.as_ref().into(),
                target.as_ref().into(),
                effect.as_ref().into(),
                contested.as_ref().into(),
            ];
            let found = self.pool.read(self.statements.find(fields), &values).await?;
            Ok(Snapshot::new(E::now(&found)?, proposals(&found)?))
        })
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        Self::answer(async move {
            match self.change(&self.statements.insert, &to_insert(row, event, cap.into())).await {
                Ok(0) => Ok(Insertion::Full),
                Ok(_) => Ok(Insertion::Stored),
                Err(Failure::Refused) => Ok(Insertion::Duplicate),
                Err(failure) => Err(failure),
            }
        })
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        Self::answer(async move {
            if before.is_some_and(E::is_past) {
                return Ok(false);
            }
            self.swap(&self.statements.update, &to_update(row, event, before)).await
        })
    }

    fn list(&self, Listing { tenant, state, below, limit }: Listing) -> LedgerFuture<'_, Vec<Row>> {
        Box::pin(
            async move { self.search(&Search { after: below, ..Search::new(tenant, state, limit) }).await },
        )
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        Self::answer(async move {
            let sql = if tenant.is_some() { &self.statements.due_in_tenant } else { &self.statements.due };
            proposals(&self.pool.read(sql, &[by.into(), limit.into(), tenant.as_ref().into()]).await?)
        })
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        Self::answer(async move {
            let events = self.pool.read(&self.statements.events, &[(&id).into()]).await?;
            events.iter().map(|event| Ok(event.text("event")?.to_owned())).collect()
        })
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        Self::answer(async move {
            let pruned = self.change(&self.statements.prune, &[by.into(), limit.into()]).await?;
            pruned.try_into().map_err(Failure::new)
        })
    }

    fn searches(&self) -> Option<&dyn Searches> {
        Some(self)
    }

    fn feed(&self) -> Option<&dyn Feed> {
        Some(self)
    }

    fn quotas(&self) -> Option<&dyn Quotas> {
        Some(self)
    }
}
