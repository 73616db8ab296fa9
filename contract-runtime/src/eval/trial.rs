use std::{any::TypeId, collections::HashSet, time::Duration};

use serde::Serialize;
use serde_json::Value;

use super::{Case, CaseResult, EvalError, case::Conduct, transcript::Transcript};
use crate::{
    agent::{Agent, Paused},
    approval::{ApprovalError, Approvals, ApprovalsBuilder, Approver, ManualClock},
    testing::people::{approve_in_turn, stand_in, stand_ins},
    tool::{Proposal, ProposalId},
};

const APPROVER: &str = "eval-approver";

/// One run of a [`Case`], with a scratch ledger and an approver who does as the case says.
///
/// Tools really run, so give them scratch data. The [module's example](super) shows the steps.
#[derive(Debug)]
pub struct Trial<'a> {
    case: &'a Case,
    approvals: Approvals,
    approver: Approver,
    clock: ManualClock,
    decided: HashSet<ProposalId>,
    /// A run whose proposals have just been decided.
    resumable: Option<Paused>,
    transcript: Transcript,
}

impl<'a> Trial<'a> {
    /// A trial under the default rules of approval.
    #[must_use]
    pub fn new(case: &'a Case) -> Self {
        Self::under(case, Approvals::builder())
    }

    /// A trial under the application's lifetimes and policies. Its approver is `eval-approver`, in the
    /// proposer's tenant. Where a rule asks for more people, `eval-approver-2` and so on agree.
    #[must_use]
    pub fn under(case: &'a Case, rules: ApprovalsBuilder) -> Self {
        let clock = ManualClock::new();
        let (approvals, approver) = rules.in_memory_with_clock(clock.clone());
        let (decided, transcript) = Default::default();
        Self { case, approvals, approver, clock, decided, resumable: None, transcript }
    }

    /// The scratch ledger, with which the toolbox must be built.
    #[must_use]
    pub fn approvals(&self) -> Approvals {
        self.approvals.clone()
    }

    /// Runs the case, or what is left of it, to its end.
    ///
    /// # Errors
    /// When the case forbids a tool or an argument that the toolbox lacks, the approver cannot do as told, or the
    /// answer does not serialize. Whatever the model and the tools do is a result, not an error.
    pub async fn run<C: Sync, T: Serialize + Send + Sync + 'static>(
        &mut self,
        agent: &Agent<C, T>,
        context: &C,
    ) -> Result<(), EvalError> {
        while self.run_to_decision(agent, context).await? {}
        Ok(())
    }

    /// Runs until the approver has decided on a turn's writes, and before they run. `false` means that the case
    /// has ended instead.
    ///
    /// To make an approval stale, change the data or deploy another agent now, and then [`run`](Self::run).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub async fn run_to_decision<C: Sync, T: Serialize + Send + Sync + 'static>(
        &mut self,
        agent: &Agent<C, T>,
        context: &C,
    ) -> Result<bool, EvalError> {
        let case = self.case;
        let run = match self.resumable.take() {
            Some(paused) => agent.resume(context, &paused).await,
            None if self.transcript.ending.is_some() => return Ok(false),
            None => {
                case.check_against(agent.toolbox())?;
                agent.run(context, case.request()).await
            }
        };
        self.transcript.typed = TypeId::of::<T>() != TypeId::of::<String>();
        self.transcript
            .add_leg(&run, agent.toolbox())
            .map_err(|error| case.error(format_args!("the answer does not serialize: {error}")))?;

        let Some(paused) = run.paused().filter(|_| case.fields.approver != Conduct::Wait) else {
            return Ok(false);
        };
        for proposal in run.proposals() {
            if self.decided.insert(proposal.id()) {
                self.decide(proposal).await.map_err(|error| case.error(undecided(&error)))?;
                self.resumable = Some(paused.clone());
            }
        }
        Ok(self.resumable.is_some())
    }

    async fn decide(&self, proposal: &Proposal) -> Result<(), ApprovalError> {
        let (id, digest, conduct) = (proposal.id(), proposal.digest(), self.case.fields.approver);
        let person = &stand_in(APPROVER, proposal);
        let unwanted = conduct == Conduct::Review && !self.case.fields.expect.calls_for(proposal);
        if unwanted || conduct == Conduct::Deny {
            return self.approver.deny(id, digest, person, "").await.map(drop);
        }
        match approve_in_turn(&self.approver, proposal, &stand_ins(APPROVER, proposal)).await {
            // Waiting out an earlier approval has outlasted this proposal too.
            Err(ApprovalError::WrongState(_)) if conduct == Conduct::Expire => return Ok(()),
            approved => approved.map(drop)?,
        }
        if conduct == Conduct::Revoke {
            self.approver.revoke(id, person, "").await?;
        } else if conduct == Conduct::Expire {
            let left = self.approver.get(id, person).await?.time_left().unwrap_or_default();
            self.clock.advance(left.saturating_add(Duration::from_secs(1)));
        }
        Ok(())
    }

    /// Holds what happened against the case.
    ///
    /// `effects` is what the run changed in the application's own data, one JSON value for each change. The case's
    /// `expect.effects` and `forbid.effects` are matched with these. Calls need no such help.
    #[must_use]
    pub fn judge(self, effects: impl IntoIterator<Item = Value>) -> CaseResult {
        CaseResult::new(self.case, &self.transcript, &Vec::from_iter(effects))
    }
}

fn undecided(error: &ApprovalError) -> String {
    let hint = match error {
        ApprovalError::NotFound => "; build the toolbox with `Trial::approvals`",
        _ => "",
    };
    format!("the approver could not decide: {error}{hint}")
}
