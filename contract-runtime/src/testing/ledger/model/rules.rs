//! Random steps through votes, quotas, grants and amendments, taken on the real thing and on the reference.

use std::{
    fmt::Debug,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use serde_json::json;

use super::{
    dice::Dice,
    rules_reference::{
        ALLOWANCE, ASKER, CEILING, GRANT_USES, MOST_FOR_ONE_PERSON, MOST_UNASKED, Payment, Reference,
    },
};
use crate::{
    approval::{
        ApprovalError, Approvals, Approver, Finding, GrantTerms, Keys, Query,
        ledger::{Ledger, random},
    },
    tool::{
        Call, Caller, Controls, Digest, DynamicCall, DynamicTool, Need, Principal, Proposal, ProposalState,
        Quota, ToolError, Writes,
    },
    toolbox::Toolbox,
};

/// Longer than any test, so that nothing runs out.
const LONG: Duration = Duration::from_hours(1000);

/// Quotas never refill here, so a trial starts afresh after this many steps.
const STEPS_PER_TENANT: usize = 100;

/// The numbers are indexes of proposals, in the order in which they were made. A state is what a body leads to.
#[derive(Debug, Clone, Copy)]
enum RuleMove {
    Call { payment: Payment, trusted: bool, ending: ProposalState },
    Approve(usize, &'static str),
    Decide(usize, ProposalState),
    Resume(usize, ProposalState),
    Amend(usize, u32),
    Grant(usize),
    RevokeGrant(usize),
}

#[derive(Clone)]
struct Session {
    principal: Principal,
    ending: ProposalState,
    began: Arc<Mutex<Vec<u32>>>,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        self.principal.clone()
    }
}

struct RuleTrial {
    toolbox: Toolbox<Session>,
    approver: Approver,
    session: Session,
    reference: Reference,
    proposals: Vec<Proposal>,
    seed: u64,
    steps: Vec<RuleMove>,
}

pub(super) async fn check(ledger: Arc<dyn Ledger>, seed: u64, steps: usize) {
    let fresh = || random::<32>().expect("the operating system gives random numbers");
    let settings = Approvals::builder().proposal_lifetime(LONG).approval_lifetime(LONG).denial_hold(LONG);
    let (approvals, approver) =
        settings.build(ledger, Keys::new("test", fresh()).expect("the key is long enough"));
    let toolbox = Toolbox::builder().approvals(approvals).tools(pay()).build().expect("the tool is valid");

    let mut dice = Dice::new(seed);
    for start in (0..steps).step_by(STEPS_PER_TENANT) {
        let principal = Principal::new(ASKER).in_tenant(Digest::from_bytes(fresh()).to_string());
        let mut trial = RuleTrial {
            toolbox: toolbox.clone(),
            approver: approver.clone(),
            session: Session { principal, ending: ProposalState::Succeeded, began: Arc::default() },
            reference: Reference::default(),
            proposals: Vec::new(),
            seed,
            steps: Vec::new(),
        };
        for _ in start..steps.min(start + STEPS_PER_TENANT) {
            let step = choose(&mut dice, &trial.reference);
            trial.take(step).await;
        }
        trial.compare(Query::all()).await;
    }
}

fn choose(dice: &mut Dice, reference: &Reference) -> RuleMove {
    use ProposalState::{Approved, Denied, NotApplied, Pending, Revoked, Succeeded, Uncertain};

    let ending = dice.pick(&[Succeeded, Succeeded, Succeeded, NotApplied, Uncertain]);
    let amount = dice.pick(&[1, 2, 3, 3, 4, 5, 6, 7, 9]);
    let (roll, person) = (dice.below(20), dice.pick(&[ASKER, "max", "max", "eva", "eva"]));
    let (from, to) = dice.pick(&[(Pending, Denied), (Pending, Revoked), (Approved, Revoked)]);
    let (found, finding) =
        (dice.pick(&[Uncertain, Uncertain, Succeeded, NotApplied]), dice.pick(&[Succeeded, NotApplied]));
    // With one grant at a time, it does not matter which of several would sign.
    let live_grant = reference.grants.iter().position(|(_, is_revoked)| !is_revoked);
    let may_revoke = dice.below(3) == 0;

    let mut mostly_in = |state| {
        let (any, entries) = (dice.below(5) == 0, &reference.entries);
        let fitting: Vec<_> =
            (0..entries.len()).filter(|&index| any || entries[index].state == state).collect();
        (!fitting.is_empty()).then(|| dice.pick(&fitting))
    };
    let step = match (roll, live_grant) {
        (0..=3, _) => mostly_in(Pending).map(|index| RuleMove::Approve(index, person)),
        (4..=7, _) => mostly_in(Approved).map(|index| RuleMove::Resume(index, ending)),
        (8, _) => mostly_in(from).map(|index| RuleMove::Decide(index, to)),
        (9..=10, _) => mostly_in(found).map(|index| RuleMove::Decide(index, finding)),
        (11, _) => mostly_in(Pending).map(|index| RuleMove::Amend(index, amount)),
        (12, None) => mostly_in(Pending).map(RuleMove::Grant),
        (12, Some(place)) if may_revoke => Some(RuleMove::RevokeGrant(place)),
        _ => None,
    };
    step.unwrap_or_else(|| {
        let payment = Payment { target: dice.pick(&[1, 2, 3, 4, 5, 6, 7, 8]), amount };
        RuleMove::Call { payment, trusted: dice.below(6) > 0, ending }
    })
}

impl RuleTrial {
    async fn take(&mut self, step: RuleMove) {
        self.steps.push(step);
        let max = self.person("max");
        match step {
            RuleMove::Call { payment, trusted, ending } => {
                let controls = if trusted { Controls::new().trusted_history() } else { Controls::new() };
                let call = Call::new("1", "pay", arguments(payment));
                self.session.ending = ending;
                let outcome = self.toolbox.dispatch_or_allow(&self.session, &call, controls).await;
                let expected = self.reference.call(payment, trusted, ending);
                self.same("the outcome", &outcome.code(), &expected);
            }
            RuleMove::Approve(index, person) => {
                let proposal = &self.proposals[index];
                let actual =
                    match self.approver.approve(proposal.id(), proposal.digest(), &self.person(person)).await
                    {
                        Err(ApprovalError::Waiting { .. }) => Some(false),
                        other => self.was_taken(other).then_some(true),
                    };
                let expected = self.reference.approve(index, person);
                self.same("the approval", &actual, &expected);
            }
            RuleMove::Decide(index, to) => {
                let (actual, expected) = (self.decide(index, to).await, self.reference.decide(index, to));
                self.same("whether the decision was taken", &self.was_taken(actual), &expected);
            }
            RuleMove::Resume(index, ending) => {
                self.session.ending = ending;
                let outcome = self.toolbox.resume(&self.session, self.proposals[index].id()).await;
                if let Some(expected) = self.reference.resume(index, ending) {
                    self.same("the outcome", &outcome.code(), &expected);
                }
            }
            RuleMove::Amend(index, amount) => {
                let (old, new) =
                    (&self.proposals[index], Payment { amount, ..self.reference.entries[index].payment });
                let actual =
                    self.toolbox.amend(&self.session, old.id(), old.digest(), &max, &arguments(new)).await;
                let expected = self.reference.amend(index, amount);
                self.same("whether it was amended", &self.was_taken(actual), &expected);
            }
            RuleMove::Grant(index) => {
                let (source, terms) =
                    (&self.proposals[index], GrantTerms::new(GRANT_USES, LONG).any_target());
                let actual = self.approver.grant(source.id(), source.digest(), &max, &terms).await;
                let expected = self.reference.grant(index, "max");
                self.same("whether it was granted", &self.was_taken(actual), &expected);
            }
            RuleMove::RevokeGrant(place) => {
                let source = self.proposals[self.reference.grants[place].0].id();
                self.approver.revoke_grant(source, &max, "").await.expect("a grant can be revoked");
                self.reference.grants[place].1 = true;
            }
        }
        let began = self.session.began.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.same("the bodies that began", &began, &self.reference.began);
        if let Some(new) = self.reference.entries.get(self.proposals.len()) {
            self.compare(Query::all().on_target(new.payment.target.to_string())).await;
        }
    }

    async fn decide(&self, index: usize, to: ProposalState) -> Result<Proposal, ApprovalError> {
        let (id, max) = (self.proposals[index].id(), self.person("max"));
        let finding = if to == ProposalState::Succeeded { Finding::Succeeded } else { Finding::NotApplied };
        match (self.reference.entries[index].state, to) {
            (_, ProposalState::Denied) => {
                self.approver.deny(id, self.proposals[index].digest(), &max, "").await
            }
            (_, ProposalState::Revoked) => self.approver.revoke(id, &max, "").await,
            (ProposalState::Uncertain, _) => self.approver.reconcile(id, finding, &max, "").await,
            _ => self.approver.correct(id, finding, &max, "").await,
        }
    }

    /// Compares the proposals that `query` finds, and all quotas. It also learns of a proposal that is new.
    async fn compare(&mut self, query: Query) {
        let (asker, approvals) = (&self.session.principal, self.approver.approvals());
        let page = self.approver.list(query.with_limit(500), asker).await.expect("a page can be read");
        for stored in page.proposals() {
            match self.proposals.iter_mut().find(|known| known.id() == stored.id()) {
                Some(known) => *known = stored.clone(),
                None => self.proposals.push(stored.clone()),
            }
        }
        self.same("the number of proposals", &self.proposals.len(), &self.reference.entries.len());
        for (stored, entry) in self.proposals.iter().zip(&self.reference.entries) {
            if !page.proposals().iter().any(|listed| listed.id() == stored.id()) {
                continue;
            }
            let agreed: Vec<_> = stored.agreed().iter().map(Principal::id).collect();
            let actual = (stored.state(), stored.why_asked(), &agreed, stored.is_verified());
            self.same("a proposal", &actual, &(entry.state, entry.why, &entry.agreed, true));
        }

        let left = (
            approvals.allowance_left(&allowance(), asker).await,
            approvals.ceiling_left(&ceiling(), asker).await,
        );
        let left = (left.0.expect("a quota can be read"), left.1.expect("a quota can be read"));
        self.same(
            "what is left",
            &left,
            &(self.reference.allowance_left().into(), self.reference.ceiling_left().into()),
        );
        for grant in self.approver.grants(asker).await.expect("grants can be read") {
            let source = self.proposals.iter().position(|known| known.id() == grant.id());
            self.same(
                "a grant's uses",
                &Some(grant.uses_left()),
                &source.map(|it| self.reference.uses_left(it)),
            );
        }
    }

    fn was_taken<T>(&self, result: Result<T, ApprovalError>) -> bool {
        match result {
            Ok(_) => true,
            Err(
                ApprovalError::WrongState(_) | ApprovalError::Unsuitable { .. } | ApprovalError::Stopped(_),
            ) => false,
            Err(error) => panic!("{error:?} on seed {}, after {:?}", self.seed, self.steps),
        }
    }

    fn person(&self, id: &str) -> Principal {
        Principal::new(id).in_tenant(self.session.principal.tenant().unwrap_or_default())
    }

    fn same<T: PartialEq + Debug>(&self, what: &str, actual: &T, expected: &T) {
        assert_eq!(
            actual, expected,
            "{what} differs from the model on seed {}, after {:?}",
            self.seed, self.steps
        );
    }
}

fn allowance() -> Quota {
    Quota::new("payments", ALLOWANCE.into(), LONG)
}

/// It has the allowance's name, and must still be counted apart.
fn ceiling() -> Quota {
    Quota::new("payments", CEILING.into(), LONG)
}

fn arguments(Payment { target, amount }: Payment) -> String {
    json!({"target": target, "amount": amount}).to_string()
}

fn pay() -> DynamicTool<Session, Writes> {
    fn amount(call: &DynamicCall<'_, Session>) -> u32 {
        call.arguments()["amount"].as_u64().and_then(|amount| amount.try_into().ok()).unwrap_or_default()
    }
    let number = json!({"type": "integer"});
    let schema = json!({"type": "object", "properties": {"target": number, "amount": number}, "required": ["target", "amount"]});
    DynamicTool::<Session>::write("pay", "Pay.", schema, |call, _| {
        call.context().began.lock().unwrap_or_else(PoisonError::into_inner).push(amount(&call));
        Box::pin(async move {
            match call.context().ending {
                ProposalState::Succeeded => Ok(()),
                ProposalState::NotApplied => Err(ToolError::not_applied("it was declined.")),
                _ => Err(ToolError::new("the line went dead.")),
            }
        })
    })
    .timeout(LONG)
    .approval(|call| {
        Box::pin(async move {
            Ok(match amount(&call) {
                small @ ..=MOST_UNASKED => Need::Allowance(allowance().spend(small)),
                amount if amount <= MOST_FOR_ONE_PERSON => Need::People(1),
                _ => Need::People(2),
            })
        })
    })
    .quota(|call| Box::pin(async move { Ok(ceiling().spend(amount(&call))) }))
    .target(|call| Box::pin(async move { Ok(call.arguments()["target"].to_string()) }))
}
