//! One listener's backlogs.

use std::collections::{BTreeSet, HashMap};

use crate::{
    approval::backend::{feed::Backlog, time::Timestamp},
    tool::ProposalId,
};

#[derive(Default)]
pub(super) struct Queue {
    backlogs: HashMap<ProposalId, (Backlog, Timestamp)>,
    by_time_due: BTreeSet<(Timestamp, ProposalId)>,
}

impl Queue {
    pub(super) fn get(&self, id: ProposalId) -> Option<Backlog> {
        self.backlogs.get(&id).map(|&(backlog, _)| backlog)
    }

    pub(super) fn due(&self, now: Timestamp, limit: u32) -> Vec<Backlog> {
        let due = self.by_time_due.iter().take_while(|&&(time, _)| time <= now);
        due.filter_map(|&(_, id)| self.get(id)).take(limit as usize).collect()
    }

    pub(super) fn put(&mut self, backlog: Backlog, due_at: Timestamp) {
        self.remove(backlog.id);
        self.backlogs.insert(backlog.id, (backlog, due_at));
        self.by_time_due.insert((due_at, backlog.id));
    }

    pub(super) fn remove(&mut self, id: ProposalId) {
        if let Some((_, due_at)) = self.backlogs.remove(&id) {
            self.by_time_due.remove(&(due_at, id));
        }
    }
}
