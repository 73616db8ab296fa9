//! One session with a server. Nothing here sends a call twice.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use rmcp::{
    RoleClient, ServiceError,
    model::{
        CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ClientRequest,
        GetExtensions, GetMeta, Implementation, ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
        ServerResult, SubscriptionFilter,
    },
    service::{
        ClientLifecycleMode, PeerRequestOptions, RequestHandle, RunningService, serve_client_with_lifecycle,
    },
    transport::Transport,
};
use serde_json::Value;
use tokio::{
    runtime::Handle,
    sync::{self, watch},
    time::{self, Instant},
};

use super::{
    error::RemoteError,
    listing::Listing,
    tap::{Listening, Signals, Tap},
};
use crate::tool::{Effect, Invocation};

/// A server that gives no list in this time is taken to hang, unless a call is waiting on it.
const LISTING_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_PAGES: usize = 1_000;
const MOST_LISTING_BYTES: usize = 32 << 20;

/// A server may end a subscription at any time.
const SUBSCRIBE_AGAIN_AFTER: Duration = Duration::from_secs(10);

/// Which revisions to open with.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    /// 2026-07-28, and else an earlier one.
    Any,
    /// For a server that exits or refuses when its first message is not `initialize`.
    Initialize,
}

pub(super) struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    pub(super) signals: Arc<Signals>,
    known: Mutex<Option<Known>>,
    /// Held while listing, so that calls which come together ask once.
    asking: sync::Mutex<()>,
    /// How many calls someone is waiting for.
    open_calls: AtomicUsize,
    /// Shared by a server's successive connections.
    latest: watch::Sender<Option<Listing>>,
}

struct Known {
    listing: Listing,
    asked_at: Instant,
    changes: u64,
}

impl Connection {
    pub(super) async fn open(
        transport: impl Transport<RoleClient> + 'static,
        opening: Opening,
        latest: watch::Sender<Option<Listing>>,
    ) -> Result<Self, RemoteError> {
        let identity = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        let mut client = ClientConfig::new(ClientCapabilities::default(), identity);
        let lifecycle = match opening {
            Opening::Any => ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
                legacy_version: Some(ProtocolVersion::V_2025_11_25),
            },
            Opening::Initialize => {
                client.protocol_version = ProtocolVersion::V_2025_11_25;
                ClientLifecycleMode::Initialize
            }
        };
        let signals = Arc::<Signals>::default();
        let tap = Tap { inner: transport, signals: Arc::clone(&signals) };
        let service = serve_client_with_lifecycle(client, tap, lifecycle).await;
        let service = service.map_err(|error| RemoteError::caused("it did not open a session", &error))?;
        let (known, asking, open_calls) = Default::default();
        Ok(Self { service, signals, known, asking, open_calls, latest })
    }

    /// The server's tools, from a request that was made at most `age` before `now`, and after its last word of a change.
    pub(super) async fn listing(&self, now: Instant, age: Duration) -> Result<Listing, RemoteError> {
        match self.known(now, age) {
            Some(listing) => Ok(listing),
            // Boxed, so that a read's future stays small.
            None => Box::pin(self.list_unless_known(now, age)).await,
        }
    }

    fn known(&self, now: Instant, age: Duration) -> Option<Listing> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let Known { listing, asked_at, changes } = known.as_ref()?;
        let is_recent = *asked_at > now || now - *asked_at < age;
        (is_recent && *changes == self.signals.changes()).then(|| listing.clone())
    }

    async fn list_unless_known(&self, now: Instant, age: Duration) -> Result<Listing, RemoteError> {
        let _alone = self.asking.lock().await;
        if let Some(listing) = self.known(now, age) {
            return Ok(listing);
        }
        let (asked_at, changes) = (Instant::now(), self.signals.changes());
        let was_busy = self.is_busy();
        let Ok(listed) = time::timeout(LISTING_TIMEOUT, self.list_all_pages()).await else {
            // Some servers do one thing at a time, and ending one in a write could leave that half done.
            if !was_busy && !self.is_busy() {
                self.signals.closed.cancel();
            }
            return Err(RemoteError("it did not list its tools in time".into()));
        };
        let listing = listed?;
        *self.known.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Known { listing: listing.clone(), asked_at, changes });
        self.latest
            .send_if_modified(|latest| latest.replace(listing.clone()).is_none_or(|old| old != listing));
        Ok(listing)
    }

    fn is_busy(&self) -> bool {
        self.open_calls.load(Ordering::Acquire) > 0
    }

    /// It goes round rmcp's own listing, which caches, and which fails as a whole on one malformed tool.
    async fn list_all_pages(&self) -> Result<Listing, RemoteError> {
        let (mut tools, mut cursor, mut bytes) = (Vec::new(), None, 0);
        for _ in 0..MOST_PAGES {
            let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
            let page = self.request(ClientRequest::ListToolsRequest(request), Effect::Read).await;
            if page.as_ref().is_err_and(is_transport_failure) {
                self.signals.closed.cancel();
            }
            let page = page.map_err(|error| RemoteError::caused("it did not list its tools", &error))?;
            let mut page = serde_json::to_value(page).unwrap_or_default();
            bytes += page.to_string().len();
            match page.get_mut("tools").map(Value::take) {
                Some(Value::Array(more)) if bytes <= MOST_LISTING_BYTES => tools.extend(more),
                Some(Value::Array(_)) => break,
                _ => return Err(RemoteError("its answer to `tools/list` has no list of tools".into())),
            }
            cursor = page["nextCursor"].as_str().filter(|next| !next.is_empty()).map(str::to_owned);
            if cursor.is_none() {
                return Ok(Listing::new(tools));
            }
        }
        Err(RemoteError("its list of tools has more than 1,000 pages or 32 MiB".into()))
    }

    /// Sends one call. Dropping the future asks the server to cancel a read, and leaves a write to finish.
    pub(super) async fn call(
        &self,
        params: CallToolRequestParams,
        effect: Effect,
        invocation: &Invocation,
    ) -> Result<ServerResult, ServiceError> {
        let mut request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
        if let Some(trace_parent) = invocation.trace_parent() {
            request.get_meta_mut().set_traceparent(trace_parent);
        }
        // The tap holds this weakly, so reports stop when this call ends.
        let listener = invocation.progress_listener().map(Arc::new);
        if let Some(listener) = &listener {
            request.extensions_mut().insert(Listening(Arc::downgrade(listener)));
        }
        let mut open = OpenCall::on(self);
        let answer = self.request(request, effect).await;
        open.is_answered = !answer.as_ref().is_err_and(is_transport_failure);
        answer
    }

    async fn request(&self, request: ClientRequest, effect: Effect) -> Result<ServerResult, ServiceError> {
        let sent = self.service.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
        match effect {
            Effect::Read => Unanswered(Some(sent)).answer().await,
            Effect::Write => sent.rx.await.unwrap_or(Err(ServiceError::TransportClosed)),
        }
    }

    /// From 2026-07-28 a server tells of changes only to those who ask. The tap hears them. This never returns.
    pub(super) async fn stay_subscribed(&self) {
        let can_subscribe = self.service.peer_info().is_some_and(|server| {
            let tools = server.capabilities.tools.as_ref();
            !server.protocol_version.has_initialize() && tools.is_some_and(|it| it.list_changed == Some(true))
        });
        loop {
            let changes = SubscriptionFilter::builder().tools_list_changed().build();
            if can_subscribe && let Ok(mut subscription) = self.service.listen(changes).await {
                // Nobody was listening until now.
                self.signals.note_change();
                while let Ok(Some(_)) = subscription.next().await {}
            }
            time::sleep(SUBSCRIBE_AGAIN_AFTER).await;
        }
    }

    pub(super) async fn close(mut self, patience: Duration) {
        let _ = self.service.close_with_timeout(patience).await;
    }
}

fn is_transport_failure(error: &ServiceError) -> bool {
    matches!(error, ServiceError::TransportSend(_) | ServiceError::TransportClosed)
}

/// Counts a call while someone waits for it.
struct OpenCall<'c> {
    connection: &'c Connection,
    is_answered: bool,
}

impl<'c> OpenCall<'c> {
    fn on(connection: &'c Connection) -> Self {
        connection.open_calls.fetch_add(1, Ordering::AcqRel);
        Self { connection, is_answered: false }
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        self.connection.open_calls.fetch_sub(1, Ordering::AcqRel);
        // It may be one tool's fault, so the connection stays. A new listing shows whether the server still works.
        if !self.is_answered {
            self.connection.signals.note_change();
        }
    }
}

/// A request that is cancelled if it is dropped.
struct Unanswered(Option<RequestHandle<RoleClient>>);

impl Unanswered {
    async fn answer(mut self) -> Result<ServerResult, ServiceError> {
        let Some(request) = &mut self.0 else { return Err(ServiceError::TransportClosed) };
        let answer = (&mut request.rx).await;
        self.0 = None;
        answer.unwrap_or(Err(ServiceError::TransportClosed))
    }
}

impl Drop for Unanswered {
    fn drop(&mut self) {
        if let Some(request) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(request.cancel(None));
        }
    }
}
