//! A server as rmcp sees it.

use std::{borrow::Cow, sync::Arc};

use http::request::Parts;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
        ServerConfig,
    },
    service::RequestContext,
};

use super::{Server, call::Origin, controls::Writes, listing::Era};

const REVISIONS: &[ProtocolVersion] =
    &[ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2025_11_25, ProtocolVersion::V_2026_07_28];

pub(super) struct Handler<C> {
    pub(super) server: Arc<Server<C>>,
    pub(super) writes: Writes,
    /// The context of every call on a stream. On HTTP each request brings its own.
    pub(super) context: Option<C>,
}

/// The context that the application derived from an HTTP request, in that request's extensions.
#[derive(Clone)]
pub(super) struct Authenticated<C>(pub(super) C);

impl<C: Send + Sync + 'static> Handler<C> {
    fn context<'a>(&'a self, request: &'a RequestContext<RoleServer>) -> Result<&'a C, ErrorData> {
        let of_request = || Some(&request.extensions.get::<Parts>()?.extensions.get::<Authenticated<C>>()?.0);
        let context = self.context.as_ref().or_else(of_request);
        context.ok_or_else(|| ErrorData::internal_error("the request has no caller", None))
    }
}

impl<C: Send + Sync + 'static> ServerHandler for Handler<C> {
    fn get_info(&self) -> ServerConfig {
        self.server.info.clone()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(REVISIONS)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params(
                "there is no such cursor: all tools are on one page",
                None,
            ));
        }
        Ok(ListToolsResult::with_all_items(self.server.tools_for(self.context(&request)?, Era::of(&request))))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let context = self.context(&request)?;
        let origin = Origin { context, request: &request, writes: Some(&self.writes), listed_for: None };
        self.server.call(origin, params).await
    }
}
