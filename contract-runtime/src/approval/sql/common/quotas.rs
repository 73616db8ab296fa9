//! Spends and grants.
//!
//! Each spend holds the running total of its name. So the sum of a window is the newest total less the total before
//! the window, however many spends lie between. An amount is kept as a high and a low half of 32 bits each, because a
//! total of whole `u64` amounts could overflow SQLite's 63 bits.
//!
//! A claim is one statement, which checks each limit, writes the row and adds the spends. Each engine's
//! [`spend`](Engine::spend) makes sure that no other spend of the same names comes between the check and the commit.

use std::{collections::BTreeMap, time::Duration};

use super::{
    columns::Columns,
    database::SqlLedger,
    engine::{Engine, SpendPlaceholders, window_sum},
    failure::Failure,
    value::{Value, Values, to_insert, to_update},
};
use crate::{
    approval::backend::{Charge, GrantRow, LedgerFuture, Quotas, Row, Spending, Timestamp},
    tool::{Digest, ProposalId},
};

const GRANT_COLUMNS: &str = "id, revision, tenant, scope, expires_at, text, seal";

fn halves(amount: u64) -> [i64; 2] {
    [amount >> 32, amount & u64::from(u32::MAX)].map(u64::cast_signed)
}

/// Adds the charges to a row's values, and gives their placeholders. `None` means that an amount alone is over its most.
fn add_charges<'a>(
    values: &mut Values<'a>,
    is_new: bool,
    charges: &'a [Charge],
) -> Option<SpendPlaceholders> {
    let mut spend = SpendPlaceholders { is_new, limits: Vec::new(), entries: Vec::new() };
    let mut by_name = BTreeMap::new();
    for charge in charges {
        if let Some(most) = charge.most {
            // The statement compares what has been spent so far with the most less the new amount.
            let [high, low] = halves(most.checked_sub(charge.amount)?);
            let limit =
                [values.add(&charge.name), values.add(charge.window), values.add(high), values.add(low)];
            spend.limits.push(limit);
        }
        // Charges that share a name are spent once, and kept for as long as any of them needs.
        let longest_kept = by_name.entry(charge.name.as_bytes()).or_insert(charge);
        if charge.kept_for() > longest_kept.kept_for() {
            *longest_kept = charge;
        }
    }
    for charge in by_name.into_values() {
        let [high, low] = halves(charge.amount);
        let entry =
            [values.add(&charge.name), values.add(high), values.add(low), values.add(charge.kept_for())];
        spend.entries.push(entry);
    }
    Some(spend)
}

fn has_outcome(rows: &[impl Columns], wanted: &str) -> bool {
    rows.iter().any(|row| row.text("outcome").is_ok_and(|outcome| outcome == wanted))
}

impl<E: Engine> SqlLedger<E> {
    async fn grants_where(&self, condition: &str, values: &[Value<'_>]) -> Result<Vec<GrantRow>, Failure> {
        let sql = format!("select {GRANT_COLUMNS} from {}grants where {condition}", E::PREFIX);
        let mut grants = Vec::new();
        for columns in self.pool.read(&sql.into(), values).await? {
            grants.push(GrantRow {
                id: ProposalId::from_bytes(columns.array("id")?),
                revision: columns.number("revision")?,
                tenant: Digest::from_bytes(columns.array("tenant")?),
                scope: Digest::from_bytes(columns.array("scope")?),
                expires_at: Timestamp::from_micros(columns.number("expires_at")?),
                text: columns.text("text")?.to_owned(),
                seal: columns.text("seal")?.to_owned(),
            });
        }
        Ok(grants)
    }
}

impl<E: Engine> Quotas for SqlLedger<E> {
    fn spent(&self, name: Digest, window: Duration) -> LedgerFuture<'_, u64> {
        Self::answer(async move {
            let sql = window_sum::<E>("$1", "$2").into();
            let Some(sum) = self.pool.read(&sql, &[(&name).into(), window.into()]).await?.pop() else {
                return Ok(0);
            };
            Ok(sum.number::<u64>("high")?.saturating_mul(1 << 32).saturating_add(sum.number("low")?))
        })
    }

    fn spend<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
        charges: &'a [Charge],
    ) -> LedgerFuture<'a, Spending> {
        Self::answer(async move {
            if before.is_some_and(E::is_past) {
                return Ok(Spending::Refused);
            }
            let is_new = row.revision == 1;
            let mut values = if is_new {
                Values(to_insert(row, event, before.into()).into())
            } else {
                Values(to_update(row, event, before).into())
            };
            let Some(spend) = add_charges(&mut values, is_new, charges) else { return Ok(Spending::Over) };
            let sql = E::spend(&spend).into();
            match self.pool.write(&sql, &values.0, |rows| has_outcome(rows, "stored")).await {
                Ok(rows) if has_outcome(&rows, "stored") => Ok(Spending::Stored),
                Ok(rows) if has_outcome(&rows, "over") => Ok(Spending::Over),
                Ok(_) | Err(Failure::Refused) => Ok(Spending::Refused),
                Err(failure) => Err(failure),
            }
        })
    }

    fn give_back<'a>(&'a self, row: &'a Row, event: &'a str) -> LedgerFuture<'a, bool> {
        Self::answer(async move { self.swap(&E::GIVE_BACK.into(), &to_update(row, event, None)).await })
    }

    fn put_grant<'a>(&'a self, grant: &'a GrantRow) -> LedgerFuture<'a, bool> {
        let GrantRow { id, revision, tenant, scope, expires_at, text, seal } = grant;
        let prefix = E::PREFIX;
        let sql = if *revision == 1 {
            format!(
                "insert into {prefix}grants ({GRANT_COLUMNS}) values ($1, $2, $3, $4, $5, $6, $7) \
                 on conflict do nothing returning 1"
            )
        } else {
            format!(
                "update {prefix}grants set revision = $2, text = $6, seal = $7 \
                 where id = $1 and revision = $2 - 1 returning 1"
            )
        };
        let values = [
            id.into(),
            (*revision).into(),
            tenant.into(),
            scope.into(),
            (*expires_at).into(),
            Value::Text(text),
            Value::Text(seal),
        ];
        Self::answer(async move { self.swap(&sql.into(), &values).await })
    }

    fn grant(&self, id: ProposalId) -> LedgerFuture<'_, Option<GrantRow>> {
        Self::answer(async move { Ok(self.grants_where("id = $1", &[(&id).into()]).await?.pop()) })
    }

    fn grants(
        &self,
        tenant: Digest,
        scope: Option<Digest>,
        after: Timestamp,
    ) -> LedgerFuture<'_, Vec<GrantRow>> {
        // The order keeps the planner off the index `expiring`.
        let in_scope = if scope.is_some() { "and scope >= $3 and scope <= $3" } else { "" };
        let condition = format!("tenant = $1 {in_scope} and expires_at > $2 order by scope, expires_at");
        Self::answer(async move {
            self.grants_where(&condition, &[(&tenant).into(), after.into(), scope.as_ref().into()]).await
        })
    }

    fn prune_quotas(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, bool> {
        Self::answer(async move {
            let pruned =
                self.pool.write(&E::PRUNE_QUOTAS.into(), &[by.into(), limit.into()], |_| true).await?;
            Ok(pruned.len() >= limit as usize)
        })
    }
}
