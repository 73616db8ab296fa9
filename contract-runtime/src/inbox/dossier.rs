//! Everything that bears on one proposal, for one person.

use serde::Serialize;

use super::{decision::Act, problem::Problem, visit::Visit};
use crate::{
    approval::{Action, AuditEvent, Cause, Finding, Obstacle, Query, Record},
    tool::{Need, Proposal, ProposalId, ProposalState, Spend},
};

const MOST_ON_TARGET: u32 = 6;

#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(super) struct Dossier {
    pub(super) proposal: Proposal,
    pub(super) audit: Vec<AuditEvent>,
    pub(super) obstacle: Option<Obstacle>,
    /// The tool's own checks were tried, and gave no answer.
    pub(super) is_unchecked: bool,
    /// Whether the inbox has its tool, and a context for its asker.
    acts_as_asker: bool,
    /// Whether the inbox itself would run it once it is approved.
    pub(super) runs_here: bool,
    /// Whether the client that asked will start it, by making its call again.
    pub(super) calls_again: bool,
    pub(super) quotas: Vec<QuotaLeft>,
    /// The latest others on its target.
    pub(super) same_target: Vec<Proposal>,
    /// The latest denial or revocation of the same call, or else of its tool on its target, and that event.
    pub(super) refused_before: Option<(Proposal, AuditEvent)>,
    /// What this person can do that can work.
    pub(super) acts: Vec<Act>,
    /// Why a policy keeps them from the main decision.
    pub(super) refusal: Option<String>,
}

#[derive(Serialize)]
pub(super) struct QuotaLeft {
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) most: u64,
    pub(super) window_seconds: u64,
    pub(super) left: u64,
    /// What this write spends, or would.
    pub(super) amount: u64,
}

impl Dossier {
    pub(super) async fn gather(visit: &Visit, id: ProposalId) -> Result<Self, Problem> {
        let (approver, approvals, person) = (visit.approver(), visit.settings.approvals(), &visit.person);
        let record = approvals.inspect(id, person).await?;
        let proposal = record.to_proposal();
        let on_target = Query::all().on_target(proposal.target()).with_limit(MOST_ON_TARGET);
        let mut same_target = approver.list(on_target, person).await?.proposals().to_vec();
        same_target.retain(|other| other.id() != id);

        let mut dossier = Self {
            audit: approver.audit(id, person).await?,
            obstacle: None,
            is_unchecked: false,
            acts_as_asker: false,
            runs_here: false,
            calls_again: record.terms().background.calls_again,
            quotas: Vec::new(),
            same_target,
            refused_before: None,
            acts: Vec::new(),
            refusal: None,
            proposal,
        };
        if record.state().is_open() && record.is_verified() {
            dossier.foresee(visit, &record).await?;
            dossier.quotas = quotas_left(visit, &dossier.proposal).await?;
            dossier.refused_before = refused_before(visit, &dossier.proposal).await?;
        }
        dossier.offer(visit, &record).await;
        Ok(dossier)
    }

    /// Whether it would never run as things stand. A fence only delays it.
    pub(super) fn is_doomed(&self) -> bool {
        !matches!(self.obstacle, None | Some(Obstacle::Fenced(..)))
    }

    async fn foresee(&mut self, visit: &Visit, record: &Record) -> Result<(), Problem> {
        self.obstacle = visit.settings.approvals().obstacle(record, &visit.person).await?;
        let proposal = self.proposal.clone();
        let Some(tools) = visit.settings.tools_for(&proposal) else { return Ok(()) };
        let asker = tools.as_asker(&proposal).await;
        self.acts_as_asker = asker.is_some();
        self.runs_here = self.acts_as_asker && visit.settings.runner_of(&proposal).is_some();
        match asker {
            // Behind a fence, the hooks would judge a world that nobody knows yet.
            _ if self.obstacle.is_some() => {}
            Some(asker) => match asker.foresee(record).await {
                Ok(obstacle) => self.obstacle = obstacle,
                Err(_) => self.is_unchecked = true,
            },
            None => self.is_unchecked = true,
        }
        Ok(())
    }

    async fn offer(&mut self, visit: &Visit, record: &Record) {
        let approvals = visit.settings.approvals();
        let mut answers = Vec::new();
        'acts: for act in self.possible(visit) {
            for &action in asked_of_policies(act) {
                if answers.iter().all(|(asked, _)| *asked != action) {
                    answers.push((action, approvals.refusal(action, record, &visit.person).await));
                }
                if answers.iter().any(|(asked, refusal)| *asked == action && refusal.is_some()) {
                    continue 'acts;
                }
            }
            self.acts.push(act);
        }
        self.refusal = answers.into_iter().next().and_then(|(_, refusal)| refusal);
    }

    /// What the proposal lends itself to, the main decision first.
    fn possible(&self, visit: &Visit) -> Vec<Act> {
        use ProposalState::{Approved, NotApplied, Pending, Succeeded, Uncertain};

        let (proposal, settings) = (&self.proposal, &visit.settings);
        let (state, people) = (proposal.state(), proposal.need().people());
        let can_run = proposal.is_verified() && !self.is_doomed();
        let would_count = !proposal.agreed().contains(&visit.person)
            && (people == 1 || *proposal.principal() != visit.person);
        let can_start = can_run && self.obstacle.is_none() && self.runs_here;
        let can_amend = self.acts_as_asker && !matches!(self.obstacle, Some(Obstacle::Fenced(..)));
        // A late report of the tool settles what a person had found.
        let is_finding = self.audit.last().is_some_and(|event| event.cause() == Cause::Reconciled);
        let has_ended = proposal.grace_ends_at().is_none();

        let conditions = [
            (Act::Approve, state == Pending && can_run && would_count || state == Approved && can_start),
            (Act::Deny, state == Pending),
            (Act::Revoke, state == Approved),
            (Act::Grant, state == Pending && can_run && people == 1 && settings.approvals().keeps_quotas()),
            (Act::Amend, state.is_open() && can_amend),
            (Act::Succeeded, state == Uncertain),
            (Act::NotApplied, state == Uncertain && has_ended),
            (Act::CorrectToSucceeded, state == NotApplied && is_finding),
            (Act::CorrectToNotApplied, state == Succeeded && is_finding && has_ended),
        ];
        conditions.into_iter().filter_map(|(act, holds)| holds.then_some(act)).collect()
    }
}

fn asked_of_policies(act: Act) -> &'static [Action] {
    match act {
        Act::Approve => &[Action::Approve],
        Act::Deny => &[Action::Deny],
        Act::Revoke => &[Action::Revoke],
        Act::Grant => &[Action::Approve, Action::Grant],
        Act::Amend => &[Action::Approve, Action::Amend],
        Act::Succeeded | Act::CorrectToSucceeded => &[Action::Reconcile(Finding::Succeeded)],
        Act::NotApplied | Act::CorrectToNotApplied => &[Action::Reconcile(Finding::NotApplied)],
    }
}

async fn quotas_left(visit: &Visit, proposal: &Proposal) -> Result<Vec<QuotaLeft>, Problem> {
    let (approvals, asker, mut quotas) = (visit.settings.approvals(), proposal.principal(), Vec::new());
    for (kind, spend) in [("ceiling", proposal.ceiling()), ("allowance", Need::allowance(proposal.need()))] {
        for (quota, amount) in spend.into_iter().flat_map(Spend::amounts) {
            let left = match kind {
                "ceiling" => approvals.ceiling_left(quota, asker).await?,
                _ => approvals.allowance_left(quota, asker).await?,
            };
            let (name, most, window_seconds) =
                (quota.name().to_owned(), quota.most(), quota.window().as_secs());
            quotas.push(QuotaLeft { kind, name, most, window_seconds, left, amount });
        }
    }
    Ok(quotas)
}

async fn refused_before(
    visit: &Visit,
    proposal: &Proposal,
) -> Result<Option<(Proposal, AuditEvent)>, Problem> {
    let mut refused = Vec::new();
    for state in [ProposalState::Denied, ProposalState::Revoked] {
        let latest = Query::in_state(state).with_limit(1);
        let reworded = latest.clone().for_tool(proposal.tool()).on_target(proposal.target());
        for query in [latest.same_call_as(proposal), reworded] {
            refused.extend_from_slice(visit.approver().list(query, &visit.person).await?.proposals());
        }
    }
    let relevance =
        |other: &Proposal| (other.argument_hash() == proposal.argument_hash(), other.changed_at());
    let Some(earlier) = refused.into_iter().max_by_key(relevance) else { return Ok(None) };
    let event = visit.approver().audit(earlier.id(), &visit.person).await?.pop();
    Ok(event.map(|event| (earlier, event)))
}
