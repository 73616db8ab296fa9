//! Ways to finish a write for programs that hold calls and no tokens, such as a server or a paused loop.

use std::sync::Arc;

use tracing::Instrument;

use super::{WriteCall, unknown_proposal};
use crate::{
    tool::{Call, Controls, Outcome, ProposalId, ProposalState, Verdict},
    toolbox::{Toolbox, telemetry::Observation},
};

impl<C: Sync> Toolbox<C> {
    /// [`resume`](Self::resume), but only if the proposal is for `call`: the same tool and the same arguments.
    ///
    /// Any other is `approval_invalid`, and spends nothing. The outcome answers the call's id. Use it when the
    /// pairing of calls and proposals comes from somewhere that could have been edited.
    pub async fn resume_call(
        &self,
        context: &C,
        call: &Call,
        proposal: ProposalId,
        controls: Controls,
    ) -> Outcome {
        let tool = self.entry(call.name());
        let resumed =
            async { self.resume_for(context, call, proposal, controls).await.answering(call.shared_id()) };
        let Some(observation) = Observation::start() else { return resumed.await };
        observation.describe(tool.map(Arc::as_ref), Some(call.arguments()));
        observation.concerns(proposal);
        let outcome = resumed.instrument(observation.span()).await;
        observation.finish(tool.map(Arc::as_ref), &outcome);
        outcome
    }

    /// [`dispatch`](Self::dispatch), except that a write runs if a person has already approved this very call.
    ///
    /// This suits a client that can only call again, as over MCP. Once the write has run, the same call is a new
    /// proposal, marked as a repeat.
    pub async fn dispatch_or_resume(&self, context: &C, call: &Call, controls: Controls) -> Outcome {
        let outcome = self.dispatch_with(context, call, controls.clone()).await;
        match outcome.proposal().filter(|proposal| proposal.state() == ProposalState::Approved) {
            Some(approved) => self.resume_call(context, call, approved.id(), controls).await,
            None => outcome,
        }
    }

    async fn resume_for(
        &self,
        context: &C,
        call: &Call,
        proposal: ProposalId,
        controls: Controls,
    ) -> Verdict {
        let tool = self.entry(call.name());
        if let Some(tool) = tool
            && let Some(path) = &tool.write_path
        {
            let coerced = tool.coerce(call.arguments());
            let arguments = coerced.as_ref().map_or(call.arguments(), |(strict, _)| strict);
            let write = WriteCall { tool, context, call_id: call.shared_id(), arguments, controls };
            return path.resume_call(write, proposal).await;
        }
        if let Some(path) = &self.shared.write_path
            && let Some(recorded) = path.recall(context, call, proposal).await
        {
            return recorded;
        }
        if tool.is_some() { unknown_proposal() } else { self.unsupported(call.name()) }
    }
}
