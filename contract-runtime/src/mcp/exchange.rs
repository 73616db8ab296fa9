//! One call of a write, and the questions that it can put to its client.

use std::collections::BTreeMap;

use rmcp::{
    RoleServer,
    model::{
        CallToolResponse, ClientResult, ElicitRequest, ElicitResult, InputRequest, InputRequiredResult,
        InputResponses, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};

use super::result;
use crate::{
    tool::{Call, Contract, Controls, Outcome, OutcomeKind, Proposal, ProposalId, ProposalState},
    toolbox::Toolbox,
};

const QUESTION_KEY: &str = "approval";

/// How a call of a write ends.
pub(super) enum Settled {
    Outcome(Outcome),
    /// It is still open, for this reason.
    Waiting(Proposal, String),
    Response(CallToolResponse),
}

pub(super) struct Exchange<'a, C> {
    pub(super) toolbox: &'a Toolbox<C>,
    pub(super) tool: &'a Contract,
    pub(super) context: &'a C,
    pub(super) call: &'a Call,
    pub(super) request: &'a RequestContext<RoleServer>,
    pub(super) controls: Controls,
}

impl<C: Sync> Exchange<'_, C> {
    pub(super) async fn start(&self) -> Outcome {
        self.toolbox.dispatch_or_resume(self.context, self.call, self.controls.clone()).await
    }

    pub(super) async fn resume(&self, id: ProposalId) -> Outcome {
        self.toolbox.resume_call(self.context, self.call, id, self.controls.clone()).await
    }

    /// An `elicitation` capability that names no mode means forms.
    pub(super) fn client_has_forms(&self) -> bool {
        let elicitation = self.request.client_capabilities().and_then(|client| client.elicitation);
        elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
    }

    pub(super) fn client_opens_urls(&self) -> bool {
        let elicitation = self.request.client_capabilities().and_then(|client| client.elicitation);
        elicitation.is_some_and(|modes| modes.url.is_some())
    }

    /// Asks within the call, as revisions before 2026-07-28 do. The question is taken back once it is `moot`.
    pub(super) async fn ask(&self, question: ElicitRequest, moot: impl Future) -> Option<ElicitResult> {
        let question = ServerRequest::ElicitRequest(question);
        let sent = self.request.peer.send_cancellable_request(question, PeerRequestOptions::no_options());
        let mut asked = sent.await.ok()?;
        tokio::select! {
            biased;
            () = self.request.ct.cancelled() => {}
            answer = &mut asked.rx => {
                let Ok(Ok(ClientResult::ElicitResult(result))) = answer else { return None };
                return Some(result);
            }
            _ = moot => {}
        }
        // Takes it off the user's screen.
        let _ = asked.cancel(None).await;
        None
    }
}

/// Asks by answering the call, as revisions from 2026-07-28 do. The client calls again with `state`.
pub(super) fn input_required(question: ElicitRequest, state: String) -> Settled {
    let questions = BTreeMap::from([(QUESTION_KEY.to_owned(), InputRequest::Elicitation(question))]);
    Settled::Response(InputRequiredResult::new(Some(questions), Some(state)).into())
}

/// What the client answered to [`input_required`].
pub(super) fn answer_in(responses: Option<InputResponses>) -> Option<ElicitResult> {
    serde_json::from_value(responses?.remove(QUESTION_KEY)?).ok()
}

pub(super) fn pending(outcome: &Outcome) -> Option<&Proposal> {
    outcome.proposal().filter(|proposal| proposal.state() == ProposalState::Pending)
}

/// Whether the client's user can settle it: not if it needs other people, or an approver has changed it.
pub(super) fn is_for_asker(proposal: &Proposal) -> bool {
    proposal.need().people() == 1 && proposal.amendment().is_none()
}

/// One text for every cause, so that it tells nothing about other people's proposals.
pub(super) fn not_this_call() -> Settled {
    let text = "Not run: there is no such approval for this call. Trying again with it will not help.";
    Settled::Response(result::error(OutcomeKind::ApprovalInvalid, text).into())
}
