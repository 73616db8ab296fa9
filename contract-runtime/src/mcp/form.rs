//! The client's confirmation form as an approval.
//!
//! A `requestState` is only a proposal's id. The ledger's signed row binds it to a caller, a tool, arguments and an
//! expiry, and makes it single-use, on every process that shares the ledger.

use std::collections::BTreeMap;

use rmcp::{
    RoleServer,
    model::{
        BooleanSchema, CallToolResponse, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult,
        ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult, InputResponses,
        PrimitiveSchemaDefinition, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};

use super::{arguments, listing::Era, result, server::caught};
use crate::{
    ApprovalError, Approver, Call, Caller, Contract, Controls, Outcome, OutcomeKind, Principal, Proposal,
    ProposalId, ProposalState, Toolbox,
};

const QUESTION_KEY: &str = "approval";

/// Some hosts accept a form without fields unseen, so there is one, and it has no default.
const FIELD: &str = "approve";

const DECLINED: &str = "The user declined it in the confirmation form.";

pub(super) struct Form<C> {
    approver: Approver,
    /// Hides `C: Caller`, so that a server of reads does not need it.
    principal: fn(&C) -> Principal,
}

impl<C: Caller> Form<C> {
    pub(super) fn new(approver: Approver) -> Self {
        Self { approver, principal: C::principal }
    }
}

impl<C> Clone for Form<C> {
    fn clone(&self) -> Self {
        Self { approver: self.approver.clone(), principal: self.principal }
    }
}

/// How a call of a write ends.
pub(super) enum Settled {
    Outcome(Outcome),
    /// It is still open, for this reason.
    Waiting(Proposal, String),
    Response(CallToolResponse),
}

#[derive(Clone, Copy)]
enum Answer {
    Yes,
    No,
    Dismissed,
}

impl Answer {
    /// `None` if the form was sent without its field.
    fn of(result: &ElicitResult) -> Option<Self> {
        match result.action {
            ElicitationAction::Accept => {
                let approves = result.content.as_ref()?.get(FIELD)?.as_bool()?;
                Some(if approves { Self::Yes } else { Self::No })
            }
            ElicitationAction::Decline => Some(Self::No),
            _ => Some(Self::Dismissed),
        }
    }
}

/// One call of a write on a server that takes forms.
pub(super) struct Exchange<'a, C> {
    pub(super) form: &'a Form<C>,
    pub(super) toolbox: &'a Toolbox<C>,
    pub(super) tool: &'a Contract,
    pub(super) context: &'a C,
    pub(super) call: &'a Call,
    pub(super) request: &'a RequestContext<RoleServer>,
    pub(super) controls: Controls,
}

impl<C: Sync> Exchange<'_, C> {
    pub(super) async fn settle(&self, state: Option<String>, responses: Option<InputResponses>) -> Settled {
        let has_forms = self.client_has_forms();
        match (Era::of(self.request), state) {
            (Era::Stateless, Some(state)) => {
                self.continue_from(&state, responses.filter(|_| has_forms)).await
            }
            (era, _) => {
                let outcome =
                    self.toolbox.dispatch_or_resume(self.context, self.call, self.controls.clone()).await;
                let pending = outcome
                    .proposal()
                    .filter(|proposal| proposal.state() == ProposalState::Pending && is_for_asker(proposal));
                match (pending.filter(|_| has_forms), era) {
                    (Some(proposal), Era::Stateless) => input_required(proposal),
                    (Some(proposal), Era::Sessions) => {
                        self.decide(proposal.id(), self.ask(proposal).await).await
                    }
                    (None, _) => Settled::Outcome(outcome),
                }
            }
        }
    }

    /// An `elicitation` capability that names no mode means forms.
    fn client_has_forms(&self) -> bool {
        let elicitation = self.request.client_capabilities().and_then(|client| client.elicitation);
        elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
    }

    async fn continue_from(&self, state: &str, responses: Option<InputResponses>) -> Settled {
        let Ok(id) = state.parse() else { return not_this_call() };
        let response = responses.and_then(|mut responses| responses.remove(QUESTION_KEY));
        let answer = response.and_then(|response| Answer::of(&serde_json::from_value(response).ok()?));
        if let Some(answer) = answer {
            return self.decide(id, answer).await;
        }
        let outcome = self.resume(id).await;
        match outcome.proposal().filter(|proposal| self.client_has_forms() && is_for_asker(proposal)) {
            Some(proposal) => input_required(proposal),
            None => Settled::Outcome(outcome),
        }
    }

    /// Asks within the call, as revisions before 2026-07-28 do.
    async fn ask(&self, proposal: &Proposal) -> Answer {
        let question = ServerRequest::ElicitRequest(question(proposal));
        let sent = self.request.peer.send_cancellable_request(question, PeerRequestOptions::no_options());
        let Ok(mut asked) = sent.await else { return Answer::Dismissed };

        let in_time = tokio::time::timeout(proposal.time_left().unwrap_or_default(), &mut asked.rx);
        match self.request.ct.run_until_cancelled(in_time).await {
            Some(Ok(Ok(Ok(ClientResult::ElicitResult(result))))) => {
                Answer::of(&result).unwrap_or(Answer::Dismissed)
            }
            Some(Ok(_)) => Answer::Dismissed,
            Some(Err(_)) | None => {
                // Takes the form off the user's screen.
                let _ = asked.cancel(None).await;
                Answer::Dismissed
            }
        }
    }

    async fn decide(&self, id: ProposalId, answer: Answer) -> Settled {
        let Some(caller) = caught("`Caller::principal`", || (self.form.principal)(self.context)) else {
            return unavailable();
        };
        let approver = &self.form.approver;
        let proposal = match approver.get(id, &caller).await {
            Ok(proposal) if self.is_about(&proposal, &caller) => proposal,
            Ok(_) | Err(ApprovalError::NotFound) => return not_this_call(),
            Err(error) => return failed(id, &error),
        };
        let decided = match (answer, proposal.state()) {
            (Answer::Yes, ProposalState::Pending) => {
                approver.approve(id, proposal.digest(), &caller).await.map(drop)
            }
            (Answer::No, ProposalState::Pending) => {
                approver.deny(id, proposal.digest(), &caller, DECLINED).await.map(drop)
            }
            (Answer::No, ProposalState::Approved) => approver.revoke(id, &caller, DECLINED).await.map(drop),
            (Answer::Dismissed, state) if state.is_open() => {
                return Settled::Waiting(proposal, "the confirmation form got no answer".into());
            }
            _ => Ok(()),
        };
        match (decided, answer) {
            // If another decision came first, a yes takes whatever that was.
            (Ok(()), _) | (Err(ApprovalError::WrongState(_)), Answer::Yes) => {
                Settled::Outcome(self.resume(id).await)
            }
            // A no still revokes what was approved meanwhile, or else learns what became of it.
            (Err(ApprovalError::WrongState(_)), Answer::No) => Box::pin(self.decide(id, answer)).await,
            (Err(ApprovalError::Refused(reason)), _) => {
                let reason = reason.trim_end_matches('.');
                Settled::Waiting(proposal, format!("the answer in the form does not count: {reason}"))
            }
            (Err(ApprovalError::Waiting { needed, .. }), _) => {
                Settled::Waiting(proposal, format!("this needs the approval of {needed} other people"))
            }
            (Err(error), _) => failed(id, &error),
        }
    }

    /// Nothing is decided until this holds. The toolbox checks it again before anything runs.
    fn is_about(&self, proposal: &Proposal, caller: &Principal) -> bool {
        let canonical = |text| arguments::canonical(self.tool.input_schema(), text);
        proposal.principal() == caller
            && proposal.tool() == self.tool.name()
            && (!proposal.state().is_open()
                || canonical(self.call.arguments()).is_some_and(|sent| sent == proposal.arguments()))
    }

    async fn resume(&self, id: ProposalId) -> Outcome {
        self.toolbox.resume_call(self.context, self.call, id, self.controls.clone()).await
    }
}

/// Whether the asker's own answer can settle it: not if it needs other people, or an approver has changed it.
fn is_for_asker(proposal: &Proposal) -> bool {
    proposal.need().people() == 1 && proposal.amendment().is_none()
}

fn question(proposal: &Proposal) -> ElicitRequest {
    let field = PrimitiveSchemaDefinition::Boolean(BooleanSchema::new().title("Approve and run this"));
    let mut requested_schema = ElicitationSchema::new(BTreeMap::from([(FIELD.to_owned(), field)]));
    requested_schema.required = Some(vec![FIELD.to_owned()]);
    let message = proposal.preview().to_string();
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

fn input_required(proposal: &Proposal) -> Settled {
    let questions =
        BTreeMap::from([(QUESTION_KEY.to_owned(), InputRequest::Elicitation(question(proposal)))]);
    Settled::Response(InputRequiredResult::new(Some(questions), Some(proposal.id().to_string())).into())
}

/// One text for every cause, so that it tells nothing about other people's proposals.
fn not_this_call() -> Settled {
    let text = "Not run: there is no such approval for this call. Trying again with it will not help.";
    Settled::Response(result::error(OutcomeKind::ApprovalInvalid, text).into())
}

fn failed(id: ProposalId, error: &ApprovalError) -> Settled {
    tracing::error!(proposal = %id, cause = ?error, "the answer to a form could not be recorded");
    unavailable()
}

fn unavailable() -> Settled {
    let text = "Not run: the answer in the form could not be recorded. Trying again later may help.";
    Settled::Response(result::error(OutcomeKind::Unavailable, text).into())
}
