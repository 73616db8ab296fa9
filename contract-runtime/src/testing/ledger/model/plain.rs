//! Random steps through plain approvals and through time, taken on the real thing and on the reference.

use std::{collections::BTreeMap, fmt::Debug, sync::Arc};

use super::dice::Dice;
use crate::{
    approval::{ApprovalError, AuditEvent, Finding, Query, Token, ledger::Ledger},
    testing::ledger::{
        reference::{Reference, Request},
        rig::{Body, Fate, Hooks, Rig, call},
    },
    tool::{Principal, Proposal, ProposalState},
};

const TENANTS: [&str; 2] = ["north", "south"];

/// How many of the last steps a failure shows.
const SHOWN_STEPS: usize = 40;

/// The numbers are indexes of proposals, in the order in which they were made.
#[derive(Debug, Clone, Copy)]
enum PlainMove {
    Propose(Request),
    Decide(usize, ProposalState),
    Start(usize),
    End(usize, Fate),
    Skip(u32),
    Set(Hooks),
}

struct PlainTrial {
    rig: Rig,
    reference: Reference,
    dice: Dice,
    steps: Vec<PlainMove>,
    proposals: Vec<(Proposal, Option<Token>)>,
    bodies: BTreeMap<usize, Body>,
}

pub(super) async fn check(ledger: Arc<dyn Ledger>, seed: u64, steps: usize) {
    let mut trial = PlainTrial {
        rig: Rig::new(ledger),
        reference: Reference::default(),
        dice: Dice::new(seed),
        steps: Vec::new(),
        proposals: Vec::new(),
        bodies: BTreeMap::new(),
    };
    for _ in 0..steps {
        let step = trial.choose();
        trial.take(step).await;
        // Looking writes lapses, so most steps go unwatched and meet them unwritten.
        if trial.dice.below(16) == 0 {
            trial.compare_listings().await;
        }
    }
    while let Some(&index) = trial.bodies.keys().next() {
        trial.take(PlainMove::End(index, Fate::Succeed)).await;
    }
    trial.compare_listings().await;
    trial.compare_trails().await;
}

impl PlainTrial {
    fn choose(&mut self) -> PlainMove {
        use ProposalState::{Approved, Denied, NotApplied, Pending, Revoked, Succeeded, Uncertain};

        let step = match self.dice.below(20) {
            0..=3 => self.mostly_in(Pending).map(|index| PlainMove::Decide(index, Approved)),
            4 => {
                let (from, to) = self.dice.pick(&[(Pending, Denied), (Approved, Revoked)]);
                self.mostly_in(from).map(|index| PlainMove::Decide(index, to))
            }
            5..=8 => self.mostly_in(Approved).map(PlainMove::Start),
            9..=10 => {
                let fate = self.dice.pick(&[Fate::Succeed, Fate::Succeed, Fate::NotApplied, Fate::Fail]);
                let nth = self.dice.below(self.bodies.len() + 1);
                self.bodies.keys().nth(nth).map(|&index| PlainMove::End(index, fate))
            }
            11..=12 => self
                .mostly_in(Uncertain)
                .map(|index| PlainMove::Decide(index, self.dice.pick(&[Succeeded, NotApplied, NotApplied]))),
            13 => Some(PlainMove::Skip(self.dice.pick(&[1, 1, 2, 4]))),
            14 => {
                let (roll, edition) = (self.dice.below(12), self.reference.hooks.edition);
                let edition = edition + u32::from(roll == 3);
                Some(PlainMove::Set(Hooks { forbid: roll == 0, reject: roll == 1, fail: roll == 2, edition }))
            }
            _ => None,
        };
        step.unwrap_or_else(|| {
            PlainMove::Propose(Request {
                tenant: self.dice.pick(&[TENANTS[0], TENANTS[0], TENANTS[1]]),
                user: self.dice.pick(&["ann", "bob"]),
                target: self.dice.pick(&["a", "b"]),
                text: self.dice.pick(&["x", "y"]),
            })
        })
    }

    /// A proposal in `state`, or now and then any proposal.
    fn mostly_in(&mut self, state: ProposalState) -> Option<usize> {
        let (any, entries) = (self.dice.below(4) == 0, &self.reference.entries);
        let fitting: Vec<_> =
            (0..entries.len()).filter(|&index| any || entries[index].state == state).collect();
        (!fitting.is_empty()).then(|| self.dice.pick(&fitting))
    }

    async fn take(&mut self, step: PlainMove) {
        self.steps.push(step);
        match step {
            PlainMove::Propose(request) => self.propose(request).await,
            PlainMove::Decide(index, to) => self.decide(index, to).await,
            PlainMove::Start(index) => self.start(index).await,
            PlainMove::End(index, fate) => {
                // Whether a lapse is written yet decides whether a late failure ends the grace period.
                self.compare_state(index).await;
                let body = self.bodies.remove(&index).expect("only a body that began is ended");
                let expected = self.reference.end(index, fate);
                self.same("the outcome", &body.end(fate).await.code(), &expected);
                self.compare_state(index).await;
            }
            PlainMove::Skip(hours) => {
                self.rig.ledger.skip(hours);
                self.reference.skip(hours);
            }
            PlainMove::Set(hooks) => (*self.rig.hooks(), self.reference.hooks) = (hooks, hooks),
        }
    }

    async fn propose(&mut self, request: Request) {
        let user = self.rig.principal(request.user, request.tenant);
        let outcome = self.rig.dispatch(&user, &call(request.target, request.text)).await;
        let actual = outcome.proposal().ok_or(outcome.code()).map(|proposal| {
            let known = self.proposals.iter().position(|(known, _)| known.id() == proposal.id());
            let index = known.unwrap_or_else(|| {
                self.proposals.push((proposal.clone(), None));
                self.proposals.len() - 1
            });
            (index, proposal.state(), proposal.preview().is_repeat())
        });
        let expected = self.reference.propose(request).map(|index| {
            let entry = &self.reference.entries[index];
            (index, entry.state, entry.earlier > 0)
        });
        self.same("the proposal", &actual, &expected);
    }

    async fn decide(&mut self, index: usize, to: ProposalState) {
        let (approver, manager) = (&self.rig.approver, self.manager(index));
        let (proposal, token) = &mut self.proposals[index];
        let (id, digest) = (proposal.id(), proposal.digest());
        let result = match to {
            ProposalState::Approved => {
                approver.approve(id, digest, &manager).await.map(|new| *token = Some(new))
            }
            ProposalState::Denied => approver.deny(id, digest, &manager, "no").await.map(drop),
            ProposalState::Revoked => approver.revoke(id, &manager, "no").await.map(drop),
            ProposalState::Succeeded => {
                approver.reconcile(id, Finding::Succeeded, &manager, "").await.map(drop)
            }
            _ => approver.reconcile(id, Finding::NotApplied, &manager, "").await.map(drop),
        };
        let actual = match result {
            Ok(()) => Ok(true),
            Err(ApprovalError::WrongState(_) | ApprovalError::StillInGrace(_)) => Ok(false),
            Err(error) => Err(format!("{error:?}")),
        };
        let expected = Ok(self.reference.decide(index, to));
        self.same("whether the decision was taken", &actual, &expected);
        self.compare_state(index).await;
    }

    async fn start(&mut self, index: usize) {
        let (request, (proposal, token)) = (self.reference.entries[index].request, &self.proposals[index]);
        let token = token.clone().filter(|_| self.dice.below(2) == 0);
        let with_token = token.map(|token| (call(request.target, request.text), token));
        let started = self.rig.start(proposal.principal(), proposal.id(), with_token).await;
        let actual =
            started.map(|body| drop(self.bodies.insert(index, body))).map_err(|outcome| outcome.code());
        let expected = self.reference.start(index);
        self.same("whether the body began", &actual, &expected);
        self.compare_state(index).await;
    }

    async fn compare_state(&self, index: usize) {
        let stored = self.rig.approver.get(self.proposals[index].0.id(), &self.manager(index)).await;
        let stored = stored.expect("a proposal can be read");
        self.same(
            "the state",
            &(stored.state(), stored.is_verified()),
            &(self.reference.entries[index].state, true),
        );
    }

    async fn compare_listings(&self) {
        for tenant in TENANTS {
            let (manager, mut query, mut listed) =
                (self.rig.principal("manager", tenant), Some(Query::all()), Vec::new());
            while let Some(asked) = query {
                let page = self.rig.approver.list(asked.clone(), &manager).await.expect("a page can be read");
                listed.extend(page.proposals().iter().map(|proposal| (proposal.id(), proposal.state())));
                query = page.next().map(|cursor| asked.after(cursor));
            }
            let known = self.proposals.iter().zip(&self.reference.entries);
            let own = known.filter(|(_, entry)| entry.request.tenant == tenant);
            let mut expected: Vec<_> =
                own.map(|((proposal, _), entry)| (proposal.id(), entry.state)).collect();
            listed.sort_unstable();
            expected.sort_unstable();
            self.same("the listing", &listed, &expected);
        }
    }

    async fn compare_trails(&self) {
        for (index, entry) in self.reference.entries.iter().enumerate() {
            let trail = self.rig.approver.audit(self.proposals[index].0.id(), &self.manager(index)).await;
            let trail = trail.expect("a trail can be read");
            let ends = [trail.first(), trail.last()].map(|event| event.map(AuditEvent::state));
            self.same(
                "the ends of the audit trail",
                &ends,
                &[Some(ProposalState::Pending), Some(entry.state)],
            );
        }
    }

    fn manager(&self, index: usize) -> Principal {
        self.rig.principal("manager", self.reference.entries[index].request.tenant)
    }

    fn same<T: PartialEq + Debug>(&self, what: &str, actual: &T, expected: &T) {
        let (seed, count) = (self.dice.seed, self.steps.len());
        let last = &self.steps[count.saturating_sub(SHOWN_STEPS)..];
        assert_eq!(
            actual, expected,
            "{what} differs from the model at step {count} of seed {seed}, after {last:?}"
        );
    }
}
