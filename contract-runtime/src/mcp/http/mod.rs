//! Streamable HTTP, with a caller for each request.

mod body;
mod caps;
mod refusal;
mod session;

use std::{
    convert::Infallible,
    fmt, io,
    net::Ipv4Addr,
    sync::Arc,
    task::{Context, Poll},
};

use axum::serve::ListenerExt;
use http::{Method, Request, Response, StatusCode, Uri, request::Parts};
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::local::LocalSessionManager,
};
use tokio::net::TcpListener;

pub use self::{body::Body, refusal::Refusal};
use self::{
    caps::Caps,
    session::{SESSION_ID, SessionKey},
};
use super::{
    controls::Writes,
    handler::{Authenticated, Handler},
    server::Server,
};
use crate::tool::{Caller, handler::BoxFuture};

const PATH: &str = "/mcp";
const LOOPBACK_ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

type Authenticate<C> = dyn Fn(Parts) -> BoxFuture<'static, Result<C, Refusal>> + Send + Sync;

/// An MCP endpoint as a `tower` service, which axum or hyper can mount. Clones are cheap and share their sessions.
///
/// It takes only requests for a loopback `Host`, with no `Origin` or a loopback one, until others are allowed.
///
/// ```
/// use contract_runtime::{Caller, Principal, Toolbox, mcp::{Refusal, Server}};
///
/// #[derive(Clone)]
/// struct User(String);
///
/// impl Caller for User {
///     fn principal(&self) -> Principal {
///         Principal::new(&self.0)
///     }
/// }
///
/// # async fn user_with_key(key: &[u8]) -> Option<User> { None }
/// # let toolbox = Toolbox::<User>::builder().build()?;
/// let service = Server::new("shop", "1.0.0", toolbox)
///     .into_http_service(|request| async move {
///         let key = request.headers.get("x-api-key").ok_or_else(Refusal::unauthorized)?;
///         user_with_key(key.as_bytes()).await.ok_or_else(Refusal::unauthorized)
///     })
///     .with_allowed_host("shop.example");
/// let app: axum::Router = axum::Router::new().route_service("/mcp", service);
/// # Ok::<(), contract_runtime::BuildError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct HttpService<C = ()>(Arc<Shared<C>>);

#[derive(Clone)]
struct Shared<C> {
    transport: StreamableHttpService<Handler<C>, LocalSessionManager>,
    authenticate: Arc<Authenticate<C>>,
    caps: Caps,
    session_key: SessionKey,
    writes: Writes,
}

impl<C: Caller> Server<C> {
    /// The server as an HTTP service. `authenticate` is given the head of every request, and says who is calling.
    ///
    /// A session belongs to the principal that opened it. To any other it does not exist.
    ///
    /// # Panics
    /// When the operating system gives no random numbers.
    pub fn into_http_service<F>(
        self,
        authenticate: impl Fn(Parts) -> F + Send + Sync + 'static,
    ) -> HttpService<C>
    where
        F: Future<Output = Result<C, Refusal>> + Send + 'static,
    {
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(LOOPBACK_ORIGINS)
            .with_max_request_body_bytes(self.message_bytes);
        let (server, writes) = (Arc::new(self), Writes::default());
        let handler = {
            let writes = writes.clone();
            move || Ok(Handler::new(Arc::clone(&server), writes.clone(), None))
        };
        let sessions = Arc::default();
        HttpService(Arc::new(Shared {
            transport: StreamableHttpService::new(handler, Arc::clone(&sessions), config),
            authenticate: Arc::new(move |request| Box::pin(authenticate(request))),
            caps: Caps::new(sessions),
            session_key: SessionKey::random().expect("the operating system gives random numbers"),
            writes,
        }))
    }

    /// Serves `http://127.0.0.1:{port}/mcp` for as long as the future is polled.
    ///
    /// For another address or an orderly end, use [`into_http_service`](Self::into_http_service).
    ///
    /// # Errors
    /// When the port cannot be bound.
    pub async fn serve_http<F>(
        self,
        port: u16,
        authenticate: impl Fn(Parts) -> F + Send + Sync + 'static,
    ) -> io::Result<()>
    where
        F: Future<Output = Result<C, Refusal>> + Send + 'static,
    {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        self.into_http_service(authenticate).serve(listener).await
    }
}

impl<C: Caller> HttpService<C> {
    /// Also takes requests for this `Host`: `shop.example` on any port, or `shop.example:8443` on that one.
    pub fn with_allowed_host(mut self, host: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).transport.config.allowed_hosts.push(host.into());
        self
    }

    /// Also takes requests from pages of this origin, such as `https://app.example`. It adds no CORS headers.
    pub fn with_allowed_origin(mut self, origin: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).transport.config.allowed_origins.push(with_port(origin.into()));
        self
    }

    /// Keeps at most so many sessions, of all callers together; 1,024 by default. A request for another gets 503.
    pub fn with_max_sessions(mut self, max_sessions: usize) -> Self {
        Arc::make_mut(&mut self.0).caps.in_all = max_sessions;
        self
    }

    /// Keeps at most so many sessions of one principal, so that none can use them all up. A request for another gets
    /// 429. By default there is only the limit for all.
    pub fn with_max_sessions_per_caller(mut self, max_sessions: usize) -> Self {
        Arc::make_mut(&mut self.0).caps.per_caller = Some(max_sessions);
        self
    }

    /// Serves the path `/mcp` on `listener`, until a clone is [shut down](Self::shut_down).
    ///
    /// # Errors
    /// When the listener fails.
    pub async fn serve(self, listener: TcpListener) -> io::Result<()> {
        // Events are small writes, which Nagle's algorithm would hold back.
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let stopped = self.0.transport.config.cancellation_token.clone().cancelled_owned();
        let app = axum::Router::new().route_service(PATH, self.clone());
        let served = axum::serve(listener, app).with_graceful_shutdown(stopped).await;
        self.shut_down().await;
        served
    }

    /// Ends every session and stream, cancels the calls under way, and waits until every write that has started is
    /// recorded. Later requests get 503.
    ///
    /// Await it in a web server's shutdown signal, or that server will wait for the open streams for ever.
    pub async fn shut_down(&self) {
        self.0.transport.config.cancellation_token.cancel();
        self.0.writes.finish().await;
    }
}

impl<C: Caller> Shared<C> {
    async fn answer<B>(&self, request: Request<B>) -> Response<Body>
    where
        B: http_body::Body<Error: fmt::Display> + Send + 'static,
    {
        if self.transport.config.cancellation_token.is_cancelled() {
            return body::bare(StatusCode::SERVICE_UNAVAILABLE);
        }
        let (mut head, payload) = request.into_parts();
        let context = match (self.authenticate)(head.clone()).await {
            Ok(context) => context,
            Err(refusal) => return refusal.into_response(),
        };
        let caller = context.principal();
        if self.session_key.open(&mut head.headers, &caller).is_err() {
            return body::bare(StatusCode::NOT_FOUND);
        }
        head.extensions.insert(Authenticated(context));
        let (had_session, ends_session) =
            (head.headers.contains_key(SESSION_ID), head.method == Method::DELETE);
        let mut response = self.transport.handle(Request::from_parts(head, payload)).await;
        if ends_session && response.status() == StatusCode::ACCEPTED {
            // The session is gone already, and the official Python client takes 202 for a failure.
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        if !had_session && let Err(status) = self.caps.admit(response.headers(), &caller).await {
            return body::bare(status);
        }
        self.session_key.seal(response.headers_mut(), &caller);
        response.map(Body)
    }
}

/// An origin without a port has its scheme's. rmcp would take it for any port.
fn with_port(origin: String) -> String {
    let Ok(uri) = origin.parse::<Uri>() else { return origin };
    match (uri.scheme_str(), uri.authority().filter(|authority| authority.as_str() == authority.host())) {
        (Some("http"), Some(host)) => format!("http://{host}:80"),
        (Some("https"), Some(host)) => format!("https://{host}:443"),
        _ => origin,
    }
}

impl<C: Caller, B> tower_service::Service<Request<B>> for HttpService<C>
where
    B: http_body::Body<Data: Send, Error: fmt::Display> + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let shared = Arc::clone(&self.0);
        Box::pin(async move { Ok(shared.answer(request).await) })
    }
}

impl<C> fmt::Debug for HttpService<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config = &self.0.transport.config;
        f.debug_struct("HttpService")
            .field("allowed_hosts", &config.allowed_hosts)
            .field("allowed_origins", &config.allowed_origins)
            .finish_non_exhaustive()
    }
}
