//! The ways into a toolbox.

use std::sync::Arc;

use tracing::{Instrument, Span};

use super::{
    Entry, Toolbox, read,
    telemetry::Observation,
    write::{self, WriteCall},
};
use crate::{
    approval::Token,
    tool::{Call, Contract, Controls, Invocation, Outcome, ProposalId, Verdict, explain},
};

/// A longer name is no slip of the pen, and comparing it would only cost time.
const LONGEST_MISSPELLING: usize = 80;

impl<C: Sync> Toolbox<C> {
    /// Answers a call. A read runs if it passes the gates. A write never runs: it is stored as a proposal.
    ///
    /// Timeouts use Tokio's timer, so call it on a runtime that has one.
    pub fn dispatch(&self, context: &C, call: &Call) -> impl Future<Output = Outcome> + Send {
        self.answer(context, call, None, Controls::new())
    }

    /// [`dispatch`](Self::dispatch), with cancellation and progress.
    pub fn dispatch_with(
        &self,
        context: &C,
        call: &Call,
        controls: Controls,
    ) -> impl Future<Output = Outcome> + Send {
        self.answer(context, call, None, controls)
    }

    /// Runs the write that `token` approves, if the call and the caller are exactly those approved.
    ///
    /// It starts at most once: a repeat gets the recorded outcome. Dropping the future does not stop it.
    /// No token approves a read, so a read is `approval_invalid`.
    pub fn execute(&self, context: &C, call: &Call, token: &Token) -> impl Future<Output = Outcome> + Send {
        self.answer(context, call, Some(token), Controls::new())
    }

    /// [`execute`](Self::execute), with cancellation and progress.
    pub fn execute_with(
        &self,
        context: &C,
        call: &Call,
        token: &Token,
        controls: Controls,
    ) -> impl Future<Output = Outcome> + Send {
        self.answer(context, call, Some(token), controls)
    }

    /// Runs an approved proposal by the same checks as [`execute`](Self::execute), with no token in transit.
    pub async fn resume(&self, context: &C, proposal: ProposalId) -> Outcome {
        self.resume_with(context, proposal, Controls::new()).await
    }

    /// [`resume`](Self::resume), with cancellation and progress.
    pub async fn resume_with(&self, context: &C, proposal: ProposalId, controls: Controls) -> Outcome {
        let observation = Observation::start();
        let span = observation.as_ref().map_or_else(Span::none, Observation::span);
        let (outcome, tool) = match &self.shared.write_path {
            Some(path) => path.resume(self, context, proposal, controls).instrument(span).await,
            None => (write::unknown_proposal().answering("".into()), None),
        };
        if let Some(observation) = observation {
            observation.concerns(proposal);
            observation.describe(tool, None);
            observation.finish(tool, &outcome);
        }
        outcome
    }

    async fn answer(&self, context: &C, call: &Call, token: Option<&Token>, controls: Controls) -> Outcome {
        let tool = self.entry(call.name());
        let observation = Observation::start();
        // The common call has nothing around its read, and each layer of futures would copy the outcome again.
        if let (Some(tool), None, None) = (tool, token, &observation)
            && tool.is_strict_read()
        {
            let invocation = Invocation::new(call.shared_id(), tool.contract.timeout(), controls);
            let verdict = read::run(tool, context, call.arguments(), &invocation).await;
            return verdict.answering(invocation.into_call_id());
        }
        let gates = Box::pin(self.pass_gates(tool, context, call, token, controls));
        let Some(observation) = observation else { return gates.await };
        observation.describe(tool.map(Arc::as_ref), Some(call.arguments()));
        if let Some(token) = token {
            observation.concerns(token.proposal_id());
        }
        let outcome = gates.instrument(observation.span()).await;
        observation.finish(tool.map(Arc::as_ref), &outcome);
        outcome
    }

    async fn pass_gates(
        &self,
        tool: Option<&Arc<Entry<C>>>,
        context: &C,
        call: &Call,
        token: Option<&Token>,
        controls: Controls,
    ) -> Outcome {
        let call_id = call.shared_id();
        let Some(tool) = tool else { return self.unsupported(call.name()).answering(call_id) };
        let coerced = tool.coerce(call.arguments());
        let arguments = coerced.as_ref().map_or(call.arguments(), |(strict, _)| strict);

        let (verdict, call_id) = match (&tool.write_path, token) {
            (None, None) => {
                let invocation = Invocation::new(call_id, tool.contract.timeout(), controls);
                (read::run(tool, context, arguments, &invocation).await, invocation.into_call_id())
            }
            (None, Some(_)) => (write::unknown_proposal(), call_id),
            (Some(path), token) => {
                let write = WriteCall { tool, context, call_id: call.shared_id(), arguments, controls };
                let verdict = match token {
                    Some(token) => path.execute(write, token),
                    None => path.propose(write),
                };
                (verdict.await, call_id)
            }
        };
        match coerced {
            Some((_, coercions)) => verdict.with_coercions(coercions).answering(call_id),
            None => verdict.answering(call_id),
        }
    }

    /// Suggests only a near miss: `delete_order` is not a misspelling of `refund_order`.
    pub(super) fn unsupported(&self, name: &str) -> Verdict {
        let is_near = |known: &&str| {
            name.len() <= LONGEST_MISSPELLING
                && name.len().abs_diff(known.len()) <= 2
                && strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= 2.min(known.len() / 4)
        };
        explain::unsupported_tool(self.contracts().map(Contract::name).find(is_near))
    }
}
