//! Each name's spends in order of time, with running totals, so that a window's sum is one subtraction.

use std::collections::{HashMap, VecDeque};

use crate::{
    approval::backend::{quotas::Charge, time::Timestamp},
    tool::{Digest, ProposalId},
};

struct SpendEntry {
    row: ProposalId,
    at: Timestamp,
    kept_until: Timestamp,
    amount: u64,
    /// The sum of this entry and all before it.
    total: u128,
}

#[derive(Default)]
pub(super) struct Spends {
    by_name: HashMap<Digest, VecDeque<SpendEntry>>,
    /// The names that each row has spent from.
    by_row: HashMap<ProposalId, Vec<Digest>>,
}

impl Spends {
    pub(super) fn sum_after(&self, name: Digest, start: Timestamp) -> u128 {
        let Some(entries) = self.by_name.get(&name) else { return 0 };
        match (entries.get(entries.partition_point(|entry| entry.at <= start)), entries.back()) {
            (Some(first), Some(last)) => last.total - first.total + u128::from(first.amount),
            _ => 0,
        }
    }

    pub(super) fn has_room(&self, charge: &Charge, now: Timestamp) -> bool {
        let spent = self.sum_after(charge.name, now.minus(charge.window));
        charge.most.is_none_or(|most| spent + u128::from(charge.amount) <= u128::from(most))
    }

    pub(super) fn add(&mut self, row: ProposalId, charge: &Charge, now: Timestamp) {
        let entries = self.by_name.entry(charge.name).or_default();
        // A spend is never dated before the last one, so the entries stay in order even if the clock goes back.
        let (at, before) = entries.back().map_or((now, 0), |last| (last.at.max(now), last.total));
        let kept_until = at.plus(charge.kept_for());
        match entries.back_mut() {
            // A second charge of the same write under this name only checks another window, and is not spent again.
            Some(last) if last.row == row => last.kept_until = last.kept_until.max(kept_until),
            _ => {
                let (amount, total) = (charge.amount, before + u128::from(charge.amount));
                entries.push_back(SpendEntry { row, at, kept_until, amount, total });
                self.by_row.entry(row).or_default().push(charge.name);
            }
        }
    }

    pub(super) fn give_back(&mut self, row: ProposalId) {
        for name in self.by_row.remove(&row).unwrap_or_default() {
            let Some(entries) = self.by_name.get_mut(&name) else { continue };
            let Some(place) = entries.iter().rposition(|entry| entry.row == row) else { continue };
            let amount = entries.remove(place).map_or(0, |entry| entry.amount);
            for later in entries.range_mut(place..) {
                later.total -= u128::from(amount);
            }
        }
    }

    pub(super) fn prune(&mut self, by: Timestamp) {
        self.by_name.retain(|name, entries| {
            while let Some(old) = entries.pop_front_if(|entry| entry.kept_until <= by) {
                let names = self.by_row.entry(old.row).or_default();
                names.retain(|other| other != name);
                if names.is_empty() {
                    self.by_row.remove(&old.row);
                }
            }
            !entries.is_empty()
        });
    }
}
