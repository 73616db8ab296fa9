//! Votes, quotas, grants and amendments once more, as plainly as they can be put. No time passes here.

use crate::approval::{
    ProposalState,
    ProposalState::{Approved, Denied, NotApplied, Pending, Revoked, Stale, Succeeded, Uncertain},
    WhyAsked,
};

pub(super) const ALLOWANCE: u32 = 12;
pub(super) const CEILING: u32 = 45;
pub(super) const MOST_UNASKED: u32 = 3;
pub(super) const MOST_FOR_ONE_PERSON: u32 = 6;
pub(super) const GRANT_USES: u32 = 2;
pub(super) const ASKER: &str = "ann";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Payment {
    pub(super) target: u32,
    pub(super) amount: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Signer {
    People,
    Allowance,
    /// The grant that was made from this entry.
    Grant(usize),
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) payment: Payment,
    pub(super) state: ProposalState,
    pub(super) agreed: Vec<&'static str>,
    pub(super) why: Option<WhyAsked>,
    /// What the model asked for, before any amendment.
    asked: Payment,
    is_amendment: bool,
    /// How many identical writes had succeeded when it was proposed.
    earlier: usize,
    signer: Signer,
    successor: Option<usize>,
    rests_on_finding: bool,
}

#[derive(Default)]
pub(super) struct Reference {
    pub(super) entries: Vec<Entry>,
    /// The entries that grants were made from, and whether each is revoked. All are for any target.
    pub(super) grants: Vec<(usize, bool)>,
    /// The amount of each body that began.
    pub(super) began: Vec<u32>,
}

impl Reference {
    /// A call by the loop. `ending` is the state that the body leads to, if it begins.
    pub(super) fn call(&mut self, payment: Payment, trusted: bool, ending: ProposalState) -> &'static str {
        let own = |entry: &Entry| entry.asked == payment;
        if self.is_fenced(payment) || self.entries.iter().any(|entry| own(entry) && entry.state == Uncertain)
        {
            return "uncertain";
        }
        let open = self.entries.iter().position(|entry| own(entry) && entry.state.is_open());
        if open.is_some_and(|open| self.entries[open].is_amendment) {
            return "approval_required";
        }
        if payment.amount > self.ceiling_left() {
            return "rejected";
        }
        let was_refused = self.was_refused(payment);
        let mut signer = self.signer(payment, trusted, open.is_some() || was_refused);
        if signer.is_ok() && self.entries.iter().any(|entry| own(entry) && entry.successor.is_some()) {
            signer = Err(WhyAsked::Amended);
        }
        if let Some(open) = open {
            if self.entries[open].earlier == self.successes(payment) {
                return "approval_required";
            }
            self.entries[open].state = Stale;
        }
        if was_refused {
            return "approval_denied";
        }
        let index = self.push(payment, payment, signer.err());
        match signer {
            Ok(signer) => {
                self.entries[index].signer = signer;
                self.begin(index, ending)
            }
            Err(_) => "approval_required",
        }
    }

    fn signer(&self, payment: Payment, trusted: bool, has_asked: bool) -> Result<Signer, WhyAsked> {
        let objection = |has_room: bool| {
            let on_target = || {
                self.entries
                    .iter()
                    .filter(|entry| entry.payment.target == payment.target || entry.asked == payment)
            };
            if !trusted {
                Some(WhyAsked::UntrustedText)
            } else if on_target().any(|entry| entry.state.is_open()) {
                Some(WhyAsked::TargetOpen)
            } else if on_target().any(|entry| entry.state.is_refused()) {
                Some(WhyAsked::TargetRefused)
            } else if self.successes(payment) > 0 {
                Some(WhyAsked::Repeat)
            } else {
                (!has_room).then_some(WhyAsked::NoRoom)
            }
        };
        let mut why = WhyAsked::NeedsPeople;
        if payment.amount <= MOST_UNASKED {
            match objection(payment.amount <= self.allowance_left()) {
                Some(objection) => why = objection,
                None => return Ok(Signer::Allowance),
            }
        }
        if payment.amount > MOST_FOR_ONE_PERSON || has_asked {
            return Err(why);
        }
        for &(source, _) in self.grants.iter().rev().filter(|(_, is_revoked)| !is_revoked) {
            match objection(self.uses_left(source) > 0) {
                Some(objection) if why == WhyAsked::NeedsPeople => why = objection,
                Some(_) => {}
                None => return Ok(Signer::Grant(source)),
            }
        }
        Err(why)
    }

    /// Whether the approval was taken, and then whether it was complete.
    pub(super) fn approve(&mut self, index: usize, person: &'static str) -> Option<bool> {
        let entry = &mut self.entries[index];
        let needed = if entry.payment.amount > MOST_FOR_ONE_PERSON { 2 } else { 1 };
        if entry.state == Pending && !entry.agreed.contains(&person) && (needed == 1 || person != ASKER) {
            entry.agreed.push(person);
            if entry.agreed.len() == needed {
                entry.state = Approved;
            }
        }
        entry.state.is_open().then_some(entry.state == Approved)
    }

    /// A denial, a revocation, a finding or its correction. Gives whether it was taken.
    pub(super) fn decide(&mut self, index: usize, to: ProposalState) -> bool {
        let entry = &mut self.entries[index];
        let allowed = match (entry.state, to) {
            (Pending, Denied) | (Approved, Revoked) | (Uncertain, Succeeded | NotApplied) => true,
            (Pending, Revoked) => !entry.agreed.is_empty(),
            (Succeeded, NotApplied) | (NotApplied, Succeeded) => entry.rests_on_finding,
            _ => false,
        };
        if allowed {
            (entry.state, entry.rests_on_finding) = (to, true);
        }
        allowed
    }

    pub(super) fn grant(&mut self, index: usize, person: &'static str) -> bool {
        let allowed = self.entries[index].payment.amount <= MOST_FOR_ONE_PERSON
            && self.grants.iter().all(|&(source, _)| source != index)
            && self.approve(index, person).is_some();
        if allowed {
            self.grants.push((index, false));
        }
        allowed
    }

    pub(super) fn amend(&mut self, index: usize, amount: u32) -> bool {
        let Entry { payment: old, state, asked, .. } = self.entries[index];
        let new = Payment { amount, ..old };
        let is_stopped = self.is_fenced(new)
            || self.entries.iter().any(|entry| entry.asked == new && entry.state == Uncertain)
            || amount > self.ceiling_left()
            || self.was_refused(new);
        if !state.is_open() || new == old || is_stopped {
            return false;
        }
        let successor = self.push(new, asked, Some(WhyAsked::Amended));
        self.entries[successor].is_amendment = true;
        (self.entries[index].state, self.entries[index].successor) = (Stale, Some(successor));
        true
    }

    /// Gives the code only where a body began or the state changed.
    pub(super) fn resume(&mut self, mut index: usize, ending: ProposalState) -> Option<&'static str> {
        while let Some(successor) = self.entries[index].successor {
            index = successor;
        }
        let Entry { payment, state, earlier, .. } = self.entries[index];
        if state != Approved || self.is_fenced(payment) {
            return None;
        }
        let is_over = payment.amount > self.ceiling_left();
        if is_over || earlier < self.successes(payment) {
            self.entries[index].state = Stale;
            return Some(if is_over { "rejected" } else { "approval_stale" });
        }
        Some(self.begin(index, ending))
    }

    pub(super) fn allowance_left(&self) -> u32 {
        ALLOWANCE.saturating_sub(
            self.spent().filter(|it| it.signer == Signer::Allowance).map(|it| it.payment.amount).sum(),
        )
    }

    pub(super) fn ceiling_left(&self) -> u32 {
        CEILING.saturating_sub(self.spent().map(|entry| entry.payment.amount).sum())
    }

    pub(super) fn uses_left(&self, source: usize) -> u32 {
        GRANT_USES.saturating_sub(
            self.spent().filter(|entry| entry.signer == Signer::Grant(source)).map(|_| 1).sum(),
        )
    }

    fn spent(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| matches!(entry.state, Succeeded | Uncertain))
    }

    fn begin(&mut self, index: usize, ending: ProposalState) -> &'static str {
        self.began.push(self.entries[index].payment.amount);
        self.entries[index].state = ending;
        match ending {
            Succeeded => "ok",
            NotApplied => "tool_failed",
            _ => "uncertain",
        }
    }

    fn push(&mut self, payment: Payment, asked: Payment, why: Option<WhyAsked>) -> usize {
        self.entries.push(Entry {
            payment,
            state: Pending,
            agreed: Vec::new(),
            why,
            asked,
            is_amendment: false,
            earlier: self.successes(payment),
            signer: Signer::People,
            successor: None,
            rests_on_finding: false,
        });
        self.entries.len() - 1
    }

    fn was_refused(&self, payment: Payment) -> bool {
        self.entries.iter().any(|entry| entry.asked == payment && entry.state.is_refused())
    }

    fn is_fenced(&self, payment: Payment) -> bool {
        self.entries.iter().any(|entry| entry.payment.target == payment.target && entry.state == Uncertain)
    }

    fn successes(&self, payment: Payment) -> usize {
        self.entries.iter().filter(|entry| entry.payment == payment && entry.state == Succeeded).count()
    }
}
