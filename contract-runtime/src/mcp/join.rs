//! A toolbox inside an application's own rmcp server.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer,
    handler::server::{
        router::tool::{ToolRoute, ToolRouter},
        tool::ToolCallContext,
    },
    model::{CallToolRequestParams, CallToolResponse, Tool},
    service::RequestContext,
};

use super::{call::Origin, listing::Era, server::Server};

/// With the feature `rmcp-3`. The transport is then the application's, so it should await
/// [`Approvals::shut_down`](crate::Approvals::shut_down) before it exits.
impl<C: Send + Sync + 'static> Server<C> {
    /// The tools as routes, to merge into the router of an rmcp server `S`. `context` gives each call's context.
    ///
    /// A router has one list for everyone. So a result that is no object is wrapped in every revision, and a tool
    /// that the filter hides is still listed, though it cannot be called.
    pub fn into_rmcp_router<S: Send + Sync + 'static>(
        self,
        context: impl Fn(&S, &RequestContext<RoleServer>) -> Result<C, ErrorData> + Send + Sync + 'static,
    ) -> ToolRouter<S> {
        let shared = Arc::new((self, context));
        let route = |tool: &Tool| {
            let shared = Arc::clone(&shared);
            ToolRoute::new_dyn(tool.clone(), move |call: ToolCallContext<'_, S>| {
                let shared = Arc::clone(&shared);
                Box::pin(async move {
                    let (server, context) = &*shared;
                    let request = &call.request_context;
                    let context = &context(call.service, request)?;
                    let mut params = CallToolRequestParams::new(call.name);
                    params.arguments = call.arguments;
                    params.input_responses = call.input_responses;
                    params.request_state = call.request_state;
                    let origin = Origin { listed_for: Some(Era::Sessions), ..Origin::new(context, request) };
                    server.call(origin, params).await
                })
            })
        };
        let offer = shared.0.offer();
        offer.tools(Era::Sessions).fold(ToolRouter::new(), |router, (_, tool)| router.with_route(route(tool)))
    }

    /// This caller's tools in the request's revision, for a hand-written `ServerHandler::list_tools`.
    #[must_use]
    pub fn rmcp_tools(&self, context: &C, request: &RequestContext<RoleServer>) -> Vec<Tool> {
        self.tools_for(context, Era::of(request))
    }

    /// Answers a call of one of [`rmcp_tools`](Self::rmcp_tools), for a hand-written `ServerHandler::call_tool`.
    ///
    /// # Errors
    /// When this caller has no such tool.
    pub async fn rmcp_call(
        &self,
        context: &C,
        params: CallToolRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.call(Origin::new(context, request), params).await
    }
}
