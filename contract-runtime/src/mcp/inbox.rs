//! Approval outside the client: sending its user to the inbox, and keeping the call open for the decision.
//!
//! Nothing that the client says here decides anything. Its answer only shows whether waiting is worthwhile.

use std::{future, time::Duration};

use rmcp::model::{
    CustomNotification, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputResponses,
    ServerNotification,
};
use serde_json::json;
use tokio::time::{self, Instant};

use super::{
    exchange::{Exchange, Settled, answer_in, input_required, not_this_call, pending},
    listing::Era,
};
use crate::tool::{Outcome, Progress, Proposal, ProposalId};

/// Tells a `requestState` of this kind from a form's, so that consent to open a page never counts as approval.
pub(super) const STATE_PREFIX: &str = "inbox:";

const REPORT_EVERY: Duration = Duration::from_secs(2);

/// Progress must increase. Steps this small leave room for the write's own reports.
const REPORT_STEP: f64 = 1e-6;

/// Longer than any proposal should live, and short enough to add to an `Instant`.
const LONGEST_WAIT: Duration = Duration::from_hours(24 * 365);

/// One call's wait for a decision.
pub(super) struct Wait<'e, 'a, C> {
    exchange: &'e Exchange<'a, C>,
    /// `None` on a server that keeps no call open.
    deadline: Option<Instant>,
}

impl<'e, 'a, C: Sync> Wait<'e, 'a, C> {
    pub(super) fn new(exchange: &'e Exchange<'a, C>, limit: Option<Duration>) -> Self {
        Self { exchange, deadline: limit.map(|limit| Instant::now() + limit.min(LONGEST_WAIT)) }
    }

    /// Has the client offer `url` to its user, and then waits unless they refuse.
    pub(super) async fn after_sending_to(&self, url: String, proposal: &Proposal) -> Settled {
        let (exchange, id) = (self.exchange, proposal.id());
        let question = ElicitRequest::new(ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: format!("`{}` needs approval. Open the inbox to decide.", exchange.tool.name()),
            url,
            elicitation_id: id.to_string(),
        });
        if Era::of(exchange.request) == Era::Stateless {
            return input_required(question, format!("{STATE_PREFIX}{id}"));
        }
        let answer = exchange.ask(question, self.is_decided(id)).await;
        let outcome = self.after_answer(id, answer.as_ref()).await;
        if is_consent(answer.as_ref()) && pending(&outcome).is_none() {
            let done = CustomNotification::new(
                "notifications/elicitation/complete",
                Some(json!({"elicitationId": id})),
            );
            let _ =
                exchange.request.peer.send_notification(ServerNotification::CustomNotification(done)).await;
        }
        Settled::Outcome(outcome)
    }

    /// Goes on with a call that comes again with the proposal's `id` and its user's answer.
    pub(super) async fn continue_from(&self, id: &str, responses: Option<InputResponses>) -> Settled {
        let Ok(id) = id.parse() else { return not_this_call() };
        Settled::Outcome(self.after_answer(id, answer_in(responses).as_ref()).await)
    }

    async fn after_answer(&self, id: ProposalId, answer: Option<&ElicitResult>) -> Outcome {
        // This comes first, since it checks that the proposal is this caller's and this call's.
        let outcome = self.exchange.resume(id).await;
        if is_consent(answer) { self.for_decision(outcome).await } else { outcome }
    }

    /// Waits while `outcome` is pending and there is time, and then runs the write if it is approved.
    pub(super) async fn for_decision(&self, mut outcome: Outcome) -> Outcome {
        if self.deadline.is_none() {
            return outcome;
        }
        let (mut ticks, mut progress) = (time::interval(REPORT_EVERY), 0.0);
        // An amendment ends one proposal, and resuming that leads to the next.
        while let Some(id) = pending(&outcome).map(Proposal::id) {
            let report = async {
                loop {
                    ticks.tick().await;
                    progress += REPORT_STEP;
                    let message = format!("Waiting for a decision on proposal {id}");
                    self.exchange.controls.report(Progress::new(progress).with_message(message));
                }
            };
            let is_decided = tokio::select! {
                is_decided = self.is_decided(id) => is_decided,
                () = report => false,
                () = self.exchange.request.ct.cancelled() => false,
            };
            if !is_decided {
                break;
            }
            outcome = self.exchange.resume(id).await;
            if pending(&outcome).is_some_and(|still| still.id() == id) {
                break;
            }
        }
        outcome
    }

    /// `false` once the time is up, or the ledger cannot say.
    async fn is_decided(&self, id: ProposalId) -> bool {
        let Some(approvals) = self.exchange.toolbox.approvals() else { return false };
        let time_is_up = async {
            match self.deadline {
                Some(deadline) => time::sleep_until(deadline).await,
                None => future::pending().await,
            }
        };
        tokio::select! {
            decided = approvals.wait(id) => decided.is_ok(),
            () = time_is_up => false,
        }
    }
}

fn is_consent(answer: Option<&ElicitResult>) -> bool {
    answer.is_some_and(|answer| answer.action == ElicitationAction::Accept)
}
