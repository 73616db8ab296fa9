//! Which way a call of a write gets its approval: by the client's form, in the inbox, or before it calls again.

use rmcp::model::{CallToolResponse, ContentBlock, InputResponses};

use super::{
    exchange::{Exchange, Settled, is_for_asker, pending},
    inbox::{STATE_PREFIX, Wait},
    listing::Era,
    result,
    server::Server,
};
use crate::tool::{Contract, Outcome, Proposal, explain};

impl<C: Sync> Server<C> {
    pub(super) async fn write(
        &self,
        exchange: Exchange<'_, C>,
        state: Option<String>,
        responses: Option<InputResponses>,
        listed_for: Era,
    ) -> CallToolResponse {
        let (wait, tool) = (Wait::new(&exchange, self.wait), exchange.tool);
        if let (Era::Stateless, Some(state)) = (Era::of(exchange.request), state) {
            if let Some(id) = state.strip_prefix(STATE_PREFIX) {
                return self.respond(tool, wait.continue_from(id, responses).await, listed_for);
            }
            if let Some(form) = &self.form {
                return self.respond(
                    tool,
                    form.continue_from(&exchange, &state, responses).await,
                    listed_for,
                );
            }
        }

        let first = exchange.start().await;
        let Some(proposal) = pending(&first) else {
            return self.respond(tool, Settled::Outcome(first), listed_for);
        };
        // Its answer may have been lost, so the client must hear of the earlier run however this one ends.
        let earlier_run = Some(first.preface()).filter(|it| !it.is_empty() && proposal.amendment().is_none());
        if let Some(form) = &self.form
            && is_for_asker(proposal)
            && exchange.client_has_forms()
        {
            let mut response = self.respond(tool, form.ask(&exchange, proposal).await, listed_for);
            if let (Some(earlier_run), CallToolResponse::Complete(result)) = (earlier_run, &mut response)
                && result.is_error == Some(true)
            {
                result.content.insert(0, ContentBlock::text(earlier_run.trim_end()));
            }
            return response;
        }
        let url = if is_for_asker(proposal) && exchange.client_opens_urls() {
            self.url_for(proposal)
        } else {
            None
        };
        let settled = match (earlier_run, url) {
            (Some(_), _) => Settled::Outcome(first),
            (None, Some(url)) => wait.after_sending_to(url, proposal).await,
            (None, None) => Settled::Outcome(wait.for_decision(first).await),
        };
        self.respond(tool, settled, listed_for)
    }

    fn respond(&self, tool: &Contract, settled: Settled, listed_for: Era) -> CallToolResponse {
        match settled {
            Settled::Outcome(outcome) => self.report(tool, &outcome, listed_for),
            Settled::Waiting(proposal, why) => self.waiting("", &proposal, &why),
            Settled::Response(response) => response,
        }
    }

    fn report(&self, tool: &Contract, outcome: &Outcome, listed_for: Era) -> CallToolResponse {
        let Some(proposal) = pending(outcome) else {
            return result::of(tool, outcome, || listed_for, None).into();
        };
        let why = match proposal.need().people() {
            1 => "this needs a person's approval, which has been requested",
            _ => "this needs the approval of several people, which has been requested",
        };
        self.waiting(outcome.preface(), proposal, why)
    }

    fn waiting(&self, preface: &str, proposal: &Proposal, why: &str) -> CallToolResponse {
        let text = format!(
            "{preface}Not run: {why}. Do not say that it is done.{}\n{}\n\
             Once it is approved, make this same call again to run it.",
            explain::repeat_notice(proposal),
            self.hint_for(proposal)
        );
        result::waiting(proposal, text).into()
    }
}
