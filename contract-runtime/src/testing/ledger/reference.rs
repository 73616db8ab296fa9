//! The rules once more, as plainly as they can be put: a list, a counter for time, and no concurrency.

use super::rig::{
    APPROVAL_HOURS, CAP, DENIAL_HOURS, Fate, GRACE_HOURS, Hooks, PROPOSAL_HOURS, TIMEOUT_HOURS,
};
use crate::approval::{
    ProposalState,
    ProposalState::{
        Approved, Denied, Expired, NotApplied, Pending, Revoked, Running, Stale, Succeeded, Uncertain,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Request {
    pub(super) tenant: &'static str,
    pub(super) user: &'static str,
    pub(super) target: &'static str,
    pub(super) text: &'static str,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) request: Request,
    pub(super) state: ProposalState,
    /// How many identical writes had succeeded when it was proposed.
    pub(super) earlier: usize,
    edition: u32,
    changed: u32,
    approved: u32,
    grace_ends: u32,
    has_result: bool,
}

#[derive(Default)]
pub(super) struct Reference {
    pub(super) entries: Vec<Entry>,
    pub(super) hooks: Hooks,
    now: u32,
}

impl Reference {
    pub(super) fn skip(&mut self, hours: u32) {
        self.now += hours;
        for entry in &mut self.entries {
            entry.state = match entry.state {
                Pending if self.now >= entry.changed + PROPOSAL_HOURS => Expired,
                Approved if self.now >= entry.approved + APPROVAL_HOURS => Expired,
                Running if self.now >= entry.changed + TIMEOUT_HOURS => Uncertain,
                state => state,
            };
        }
    }

    /// The index of the open proposal, or the code that says why there is none.
    pub(super) fn propose(&mut self, request: Request) -> Result<usize, &'static str> {
        if self.hooks.forbid {
            return Err("not_authorized");
        }
        self.fence(request)?;
        self.validate()?;
        let (earlier, edition) = (self.successes(request), self.hooks.edition);
        if let Some(open) =
            self.entries.iter().position(|entry| entry.request == request && entry.state.is_open())
        {
            if (self.entries[open].earlier, self.entries[open].edition) == (earlier, edition) {
                return Ok(open);
            }
            self.set(open, Stale);
        }
        let holds = |entry: &&Entry| entry.state.is_refused() && self.now < entry.changed + DENIAL_HOURS;
        if self.entries.iter().filter(holds).any(|entry| entry.request == request) {
            return Err("approval_denied");
        }
        let own =
            |entry: &&Entry| (entry.request.tenant, entry.request.user) == (request.tenant, request.user);
        if self.entries.iter().filter(own).filter(|entry| entry.state.is_open()).count() >= CAP as usize {
            return Err("unavailable");
        }
        let (state, changed) = (Pending, self.now);
        self.entries.push(Entry {
            request,
            state,
            earlier,
            edition,
            changed,
            approved: 0,
            grace_ends: 0,
            has_result: false,
        });
        Ok(self.entries.len() - 1)
    }

    /// Whether an approver can bring the entry to state `to`.
    pub(super) fn decide(&mut self, index: usize, to: ProposalState) -> bool {
        let entry = &mut self.entries[index];
        match (entry.state, to) {
            (Approved, Approved) => return true,
            (Pending, Approved) => entry.approved = self.now,
            (Pending, Denied) | (Approved, Revoked) | (Uncertain, Succeeded) => {}
            (Uncertain, NotApplied) if self.now >= entry.grace_ends => {}
            _ => return false,
        }
        self.set(index, to);
        true
    }

    /// `Ok` if the body begins, or else the outcome's code.
    pub(super) fn start(&mut self, index: usize) -> Result<(), &'static str> {
        let Entry { request, state, earlier, edition, has_result, .. } = self.entries[index];
        match state {
            Approved if self.hooks.forbid => return Err("not_authorized"),
            Approved => self.fence(request)?,
            Pending => return Err("approval_required"),
            Running => return Err("in_progress"),
            Uncertain => return Err("uncertain"),
            Succeeded if has_result && !self.hooks.forbid => return Err("ok"),
            Succeeded => return Err("output_withheld"),
            NotApplied => return Err("tool_failed"),
            Denied | Revoked => return Err("approval_denied"),
            Expired => return Err("approval_expired"),
            Stale => return Err("approval_stale"),
        }
        let unchanged = (earlier, edition) == (self.successes(request), self.hooks.edition);
        let result = self.validate().and(unchanged.then_some(()).ok_or("approval_stale"));
        match result {
            Ok(()) => self.set(index, Running),
            Err("unavailable") => {}
            Err(_) => self.set(index, Stale),
        }
        self.entries[index].grace_ends = self.now + TIMEOUT_HOURS + GRACE_HOURS;
        result
    }

    /// Ends a body, and gives its caller's code.
    pub(super) fn end(&mut self, index: usize, fate: Fate) -> &'static str {
        let entry = &mut self.entries[index];
        match (entry.state, fate) {
            (Running | Uncertain | NotApplied, Fate::Succeed) => {
                (entry.state, entry.has_result) = (Succeeded, true);
            }
            (Running | Uncertain, Fate::NotApplied) => entry.state = NotApplied,
            (Running, Fate::Fail) => (entry.state, entry.grace_ends) = (Uncertain, 0),
            _ => {}
        }
        match fate {
            Fate::Succeed => "ok",
            Fate::NotApplied => "tool_failed",
            Fate::Fail => "uncertain",
        }
    }

    fn set(&mut self, index: usize, state: ProposalState) {
        (self.entries[index].state, self.entries[index].changed) = (state, self.now);
    }

    fn on_target(&self, request: Request) -> impl Iterator<Item = &Entry> {
        let place = (request.tenant, request.target);
        self.entries.iter().filter(move |entry| (entry.request.tenant, entry.request.target) == place)
    }

    fn successes(&self, request: Request) -> usize {
        self.on_target(request)
            .filter(|entry| entry.state == Succeeded && entry.request.text == request.text)
            .count()
    }

    fn fence(&self, request: Request) -> Result<(), &'static str> {
        self.on_target(request).try_for_each(|entry| match entry.state {
            Running => Err("in_progress"),
            Uncertain => Err("uncertain"),
            _ => Ok(()),
        })
    }

    fn validate(&self) -> Result<(), &'static str> {
        match self.hooks {
            Hooks { fail: true, .. } => Err("unavailable"),
            Hooks { reject: true, .. } => Err("rejected"),
            _ => Ok(()),
        }
    }
}
