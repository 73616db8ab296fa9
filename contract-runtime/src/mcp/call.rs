//! One `tools/call`, on any transport.

use rmcp::{
    ErrorData, RoleServer,
    model::{CallToolRequestParams, CallToolResponse, CallToolResult, JsonObject},
    service::RequestContext,
};

use super::{
    Server,
    arguments::{self, RoundedInteger},
    controls::{self, Writes},
    form::{Exchange, Settled},
    listing::Era,
    result, schemas,
};
use crate::{Call, Contract, Controls, Effect, Outcome, OutcomeKind, Proposal, ProposalState};

const ROUNDED: &str = "Not run: an integer is too large to arrive exactly. Write it in plain digits, with no \
                       fraction or exponent. One that needs more than 64 bits cannot be sent to this server.";

/// Where a call came from.
pub(super) struct Origin<'a, C> {
    pub(super) context: &'a C,
    pub(super) request: &'a RequestContext<RoleServer>,
    pub(super) writes: Option<&'a Writes>,
    /// The era that the tools were listed for, if that does not follow the request's.
    pub(super) listed_for: Option<Era>,
}

impl<C: Sync> Server<C> {
    pub(super) async fn call(
        &self,
        Origin { context, request, writes, listed_for }: Origin<'_, C>,
        params: CallToolRequestParams,
    ) -> Result<CallToolResponse, ErrorData> {
        let CallToolRequestParams { name, arguments, request_state, input_responses, .. } = params;
        let Some(tool) = self.toolbox.contract(&name).filter(|tool| self.offers(context, tool)) else {
            return Box::pin(self.unknown_tool(context, &name, arguments)).await;
        };
        let call = match arguments::text(&arguments.unwrap_or_default(), tool.input_schema()) {
            Ok(arguments) => Call::new(request.id.to_string(), name, arguments),
            Err(RoundedInteger) => return Ok(result::error(OutcomeKind::InvalidArguments, ROUNDED).into()),
        };
        let (toolbox, call) = (&self.toolbox, &call);
        let finish = |outcome: &Outcome| {
            self.result_of(tool, outcome, || listed_for.unwrap_or_else(|| Era::of(request))).into()
        };

        if tool.effect() == Effect::Read {
            let read = |controls| toolbox.dispatch_with(context, call, controls);
            return Ok(finish(&controls::drive(request, None, read).await));
        }
        let write = |controls| async {
            match &self.form {
                Some(form) => {
                    let exchange = Exchange { form, toolbox, tool, context, call, request, controls };
                    exchange.settle(request_state, input_responses).await
                }
                None => Settled::Outcome(toolbox.dispatch_or_resume(context, call, controls).await),
            }
        };
        // Boxed, so that a read's future stays small.
        Ok(match Box::pin(controls::drive(request, writes, write)).await {
            Settled::Outcome(outcome) => finish(&outcome),
            Settled::Waiting(proposal, why) => self.waiting("", &proposal, &why).into(),
            Settled::Response(response) => response,
        })
    }

    /// A hidden tool must look like a missing one, also in what is suggested instead. Only the caller's own write,
    /// which may have run before its tool went away, is told of.
    async fn unknown_tool(
        &self,
        context: &C,
        name: &str,
        arguments: Option<JsonObject>,
    ) -> Result<CallToolResponse, ErrorData> {
        let others = self.toolbox.filter(|tool| tool.name() != name && self.offers(context, tool));
        let call = Call::new("", name, serde_json::Value::Object(arguments.unwrap_or_default()).to_string());
        let outcome = others.dispatch_or_resume(context, &call, Controls::new()).await;
        match outcome.kind() {
            OutcomeKind::UnsupportedTool => {
                Err(ErrorData::invalid_params(outcome.model_text().to_owned(), None))
            }
            kind => Ok(result::error(kind, outcome.model_text()).into()),
        }
    }

    fn result_of(&self, tool: &Contract, outcome: &Outcome, era: impl FnOnce() -> Era) -> CallToolResult {
        if outcome.is_ok() {
            let is_bare = tool.output_schema().is_some_and(|schema| !schemas::is_object(schema));
            return result::success(tool, outcome, is_bare && era() == Era::Sessions);
        }
        match outcome.proposal() {
            Some(proposal) if proposal.state() == ProposalState::Pending => {
                let why = match proposal.need().people() {
                    1 => "this needs a person's approval, which has been requested",
                    _ => "this needs the approval of several people, which has been requested",
                };
                self.waiting(outcome.preface(), proposal, why)
            }
            Some(proposal) => result::waiting(proposal, outcome.model_text().to_owned()),
            None => result::error(outcome.kind(), outcome.model_text()),
        }
    }

    fn waiting(&self, preface: &str, proposal: &Proposal, why: &str) -> CallToolResult {
        let text = format!(
            "{preface}Not run: {why}. Do not say that it is done.{}\n{}\n\
             Once it is approved, make this same call again to run it.",
            crate::tool::explain::repeat_notice(proposal),
            self.hint_for(proposal)
        );
        result::waiting(proposal, text)
    }
}
