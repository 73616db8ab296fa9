//! Ways to finish a write for programs that hold calls and no tokens, such as a server or a paused loop.

use super::{WriteCall, unknown_proposal};
use crate::{
    tool::{Call, Controls, Outcome, ProposalId, ProposalState},
    toolbox::Toolbox,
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
        let call_id = call.shared_id();
        let Some((tool, path)) =
            self.entry(call.name()).and_then(|tool| Some((tool, tool.write_path.as_ref()?)))
        else {
            let stopped =
                self.entry(call.name()).map_or_else(|| self.unsupported(call.name()), |_| unknown_proposal());
            return stopped.answering(call_id);
        };
        let coerced = tool.coerce(call.arguments());
        let arguments = coerced.as_ref().map_or(call.arguments(), |(strict, _)| strict);
        let write = WriteCall { tool, context, call_id: call.shared_id(), arguments, controls };
        path.resume_call(write, proposal).await.answering(call_id)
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
}
