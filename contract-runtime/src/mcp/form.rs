//! The client's confirmation form as an approval.
//!
//! A `requestState` is only a proposal's id. The ledger's signed row binds it to a caller, a tool, arguments and an
//! expiry, and makes it single-use, on every process that shares the ledger.

use std::collections::BTreeMap;

use rmcp::model::{
    BooleanSchema, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputResponses, PrimitiveSchemaDefinition,
};
use tokio::time;

use super::{
    arguments,
    caught::caught,
    exchange::{Exchange, Settled, answer_in, input_required, is_for_asker, not_this_call},
    listing::Era,
    result,
};
use crate::{
    approval::{ApprovalError, Approver},
    schema::{Limits, resembles},
    tool::{Caller, OutcomeKind, Principal, Proposal, ProposalId, ProposalState},
};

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

#[derive(Clone, Copy)]
enum FormReply {
    Yes,
    No,
    Dismissed,
}

impl FormReply {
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

impl<C: Sync> Form<C> {
    /// Puts a pending proposal to the client's user.
    pub(super) async fn ask(&self, exchange: &Exchange<'_, C>, proposal: &Proposal) -> Settled {
        if Era::of(exchange.request) == Era::Stateless {
            return input_required(question(proposal), proposal.id().to_string());
        }
        let expiry = time::sleep(proposal.time_left().unwrap_or_default());
        let reply = exchange.ask(question(proposal), expiry).await.as_ref().and_then(FormReply::of);
        self.decide(exchange, proposal.id(), reply.unwrap_or(FormReply::Dismissed)).await
    }

    /// Goes on with a call that comes again with its `requestState`.
    pub(super) async fn continue_from(
        &self,
        exchange: &Exchange<'_, C>,
        state: &str,
        responses: Option<InputResponses>,
    ) -> Settled {
        let Ok(id) = state.parse() else { return not_this_call() };
        let has_forms = exchange.client_has_forms();
        if let Some(answer) = answer_in(responses).as_ref().and_then(FormReply::of).filter(|_| has_forms) {
            return self.decide(exchange, id, answer).await;
        }
        let outcome = exchange.resume(id).await;
        match outcome.proposal().filter(|proposal| has_forms && is_for_asker(proposal)) {
            Some(proposal) => input_required(question(proposal), proposal.id().to_string()),
            None => Settled::Outcome(outcome),
        }
    }

    async fn decide(&self, exchange: &Exchange<'_, C>, id: ProposalId, answer: FormReply) -> Settled {
        let Some(caller) = caught("`Caller::principal`", || (self.principal)(exchange.context)) else {
            return unavailable();
        };
        let approver = &self.approver;
        let proposal = match approver.get(id, &caller).await {
            Ok(proposal) if is_about(exchange, &proposal, &caller) => proposal,
            Ok(_) | Err(ApprovalError::NotFound) => return not_this_call(),
            Err(error) => return failed(id, &error),
        };
        // Resuming would lead to the amendment, and could run it. So a no is passed on to it, and a yes is not.
        if let (Some(successor), FormReply::No | FormReply::Dismissed) = (proposal.successor(), answer)
            && approver.get(successor, &caller).await.is_ok()
        {
            return Box::pin(self.decide(exchange, successor, answer)).await;
        }
        let decided = match (answer, proposal.state()) {
            // The amendment is not stored yet, or is hidden from this caller.
            (FormReply::No | FormReply::Dismissed, _) if proposal.successor().is_some() => {
                return unavailable();
            }
            // The form showed the model's arguments, so it cannot approve a person's.
            (FormReply::Yes, ProposalState::Pending) if proposal.amendment().is_none() => {
                approver.approve(id, proposal.digest(), &caller).await.map(drop)
            }
            (FormReply::No, ProposalState::Pending) => {
                approver.deny(id, proposal.digest(), &caller, DECLINED).await.map(drop)
            }
            (FormReply::No, ProposalState::Approved) => {
                approver.revoke(id, &caller, DECLINED).await.map(drop)
            }
            (FormReply::Dismissed, state) if state.is_open() => {
                return Settled::Waiting(proposal, "the confirmation form got no answer".into());
            }
            _ => Ok(()),
        };
        match (decided, answer) {
            // If another decision came first, a yes takes whatever that was.
            (Ok(()), _) | (Err(ApprovalError::WrongState(_)), FormReply::Yes) => {
                Settled::Outcome(exchange.resume(id).await)
            }
            // A no still revokes what was approved meanwhile, or else learns what became of it.
            (Err(ApprovalError::WrongState(_)), FormReply::No) => {
                Box::pin(self.decide(exchange, id, answer)).await
            }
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
}

/// Nothing is decided until this holds. The toolbox checks it again before anything runs.
fn is_about<C>(exchange: &Exchange<'_, C>, proposal: &Proposal, caller: &Principal) -> bool {
    let Exchange { tool, call, .. } = exchange;
    let is_amendment_of_call = || {
        proposal
            .amendment()
            .is_some_and(|it| resembles(call.arguments(), it.original_arguments(), &Limits::default()))
    };
    proposal.principal() == caller
        && proposal.tool() == tool.name()
        && (!proposal.state().is_open()
            || is_amendment_of_call()
            || arguments::are_those_of(proposal, tool, call.arguments()))
}

fn question(proposal: &Proposal) -> ElicitRequest {
    let field = PrimitiveSchemaDefinition::Boolean(BooleanSchema::new().title("Approve and run this"));
    let mut requested_schema = ElicitationSchema::new(BTreeMap::from([(FIELD.to_owned(), field)]));
    requested_schema.required = Some(vec![FIELD.to_owned()]);
    // Its user must see what they sign. The client sent each secret itself, as no amendment is put to it.
    let message = proposal.preview().reveal().to_string();
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

fn failed(id: ProposalId, error: &ApprovalError) -> Settled {
    tracing::error!(proposal = %id, cause = ?error, "the answer to a form could not be recorded");
    unavailable()
}

fn unavailable() -> Settled {
    let text = "Nothing was started now: the answer in the form could not be recorded, and it is not known whether \
                this ran before. Trying again later is safe.";
    Settled::Response(result::error(OutcomeKind::Unavailable, text).into())
}
