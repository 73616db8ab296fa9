//! A server as rmcp sees it.

use std::{
    borrow::Cow,
    sync::{Arc, Mutex, PoisonError},
};

use http::request::Parts;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
        ServerConfig, SubscriptionFilter,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use tokio::{sync::watch, task::JoinSet};

use super::{call::Origin, controls::Writes, listing::Era, offer::Offer, server::Server, verbatim::Mark};

const REVISIONS: &[ProtocolVersion] =
    &[ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2025_11_25, ProtocolVersion::V_2026_07_28];

pub(super) struct Handler<C> {
    server: Arc<Server<C>>,
    writes: Writes,
    /// `None` on HTTP, where each request brings its own context.
    stream: Option<Stream<C>>,
    /// The task that tells a session of changed tools. It ends with the session.
    announcer: Mutex<JoinSet<()>>,
}

/// What all calls on a pair of streams share.
pub(super) struct Stream<C> {
    pub(super) context: C,
    pub(super) mark: Mark,
}

/// The context that the application derived from an HTTP request, in that request's extensions.
#[derive(Clone)]
pub(super) struct Authenticated<C>(pub(super) C);

impl<C: Send + Sync + 'static> Handler<C> {
    pub(super) fn new(server: Arc<Server<C>>, writes: Writes, stream: Option<Stream<C>>) -> Self {
        Self { server, writes, stream, announcer: Mutex::default() }
    }

    /// Wakes at each change from now on.
    fn changes(&self) -> watch::Receiver<Arc<Offer<C>>> {
        let mut changes = self.server.current.clone();
        changes.mark_unchanged();
        changes
    }

    fn context<'a>(&'a self, request: &'a RequestContext<RoleServer>) -> Result<&'a C, ErrorData> {
        let of_request = || Some(&request.extensions.get::<Parts>()?.extensions.get::<Authenticated<C>>()?.0);
        let context = self.stream.as_ref().map(|stream| &stream.context).or_else(of_request);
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

    async fn on_initialized(&self, session: NotificationContext<RoleServer>) {
        let mut announcer = self.announcer.lock().unwrap_or_else(PoisonError::into_inner);
        if self.server.is_replaceable() && announcer.is_empty() {
            let mut changes = self.changes();
            announcer.spawn(async move {
                while changes.changed().await.is_ok() {
                    let _ = session.peer.notify_tool_list_changed().await;
                }
            });
        }
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let tools = SubscriptionFilter::builder().tools_list_changed().build();
        self.server.is_replaceable().then(|| requested.intersection(&tools))
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.changes();
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                Ok(()) = changes.changed() => drop(subscription.sink().notify_tool_list_changed().await),
            }
        }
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
        let mark = self.stream.as_ref().map(|stream| &stream.mark);
        let origin = Origin { writes: Some(&self.writes), mark, ..Origin::new(context, &request) };
        self.server.call(origin, params).await
    }
}
