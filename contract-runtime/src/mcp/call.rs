//! One `tools/call`, on any transport.

use rmcp::{
    ErrorData, RoleServer,
    model::{CallToolRequestParams, CallToolResponse, JsonObject},
    service::RequestContext,
};

use super::{
    arguments::{self, RoundedInteger},
    controls::{self, Writes},
    exchange::Exchange,
    listing::Era,
    result,
    server::Server,
    verbatim::Mark,
};
use crate::{
    tool::{Call, Controls, Effect, OutcomeKind},
    toolbox::Toolbox,
};

const ROUNDED: &str = "Not run: an integer is too large to arrive exactly. Write it in plain digits, with no \
                       fraction or exponent. One that needs more than 64 bits cannot be sent to this server.";

/// Where a call came from.
pub(super) struct Origin<'a, C> {
    pub(super) context: &'a C,
    pub(super) request: &'a RequestContext<RoleServer>,
    pub(super) writes: Option<&'a Writes>,
    /// The era that the tools were listed for, if that does not follow the request's.
    pub(super) listed_for: Option<Era>,
    /// Set if the transport can write JSON as it is.
    pub(super) mark: Option<&'a Mark>,
}

impl<'a, C> Origin<'a, C> {
    pub(super) fn new(context: &'a C, request: &'a RequestContext<RoleServer>) -> Self {
        Self { context, request, writes: None, listed_for: None, mark: None }
    }
}

impl<C: Sync> Server<C> {
    pub(super) async fn call(
        &self,
        Origin { context, request, writes, listed_for, mark }: Origin<'_, C>,
        params: CallToolRequestParams,
    ) -> Result<CallToolResponse, ErrorData> {
        let CallToolRequestParams { name, arguments, request_state, input_responses, .. } = params;
        let offer = self.offer();
        let toolbox = &offer.toolbox;
        let Some(tool) = toolbox.contract(&name).filter(|tool| self.offers(context, tool)) else {
            return Box::pin(self.unknown_tool(toolbox, context, &name, arguments)).await;
        };
        let call = match arguments::text(&arguments.unwrap_or_default(), tool.input_schema()) {
            Ok(arguments) => Call::new(request.id.to_string(), name, arguments),
            Err(RoundedInteger) => return Ok(result::error(OutcomeKind::InvalidArguments, ROUNDED).into()),
        };
        let call = &call;
        let listed_for = || listed_for.unwrap_or_else(|| Era::of(request));

        if tool.effect() == Effect::Read {
            let read = |controls| toolbox.dispatch_with(context, call, controls);
            let outcome = controls::drive(request, None, read).await;
            return Ok(result::of(tool, &outcome, listed_for, mark).into());
        }
        let write = |controls| {
            let exchange = Exchange { toolbox, tool, context, call, request, controls };
            self.write(exchange, request_state, input_responses, listed_for())
        };
        // Boxed, so that a read's future stays small.
        Ok(Box::pin(controls::drive(request, writes, write)).await)
    }

    /// A hidden tool must look like a missing one, also in what is suggested instead. Only the caller's own write,
    /// which may have run before its tool went away, is told of.
    async fn unknown_tool(
        &self,
        toolbox: &Toolbox<C>,
        context: &C,
        name: &str,
        arguments: Option<JsonObject>,
    ) -> Result<CallToolResponse, ErrorData> {
        let others = toolbox.filter(|tool| tool.name() != name && self.offers(context, tool));
        let call = Call::new("", name, serde_json::Value::Object(arguments.unwrap_or_default()).to_string());
        let outcome = others.dispatch_or_resume(context, &call, Controls::new()).await;
        match outcome.kind() {
            OutcomeKind::UnsupportedTool => {
                Err(ErrorData::invalid_params(outcome.model_text().to_owned(), None))
            }
            kind => Ok(result::error(kind, outcome.model_text()).into()),
        }
    }
}
