use std::{
    convert::Infallible,
    fmt,
    sync::Arc,
    task::{Context, Poll},
};

use http::{HeaderValue, Method, Request, Response, StatusCode, header, request::Parts};
use tokio::sync::{mpsc, watch};
use tracing::{Instrument, instrument::WithSubscriber};

use super::{
    request::Posted,
    store::{ChatStore, InMemory},
    stored::{Held, Untaken},
    turn::{STOPPING, Turn},
};
use crate::{
    agent::Agent,
    approval::Approver,
    tool::{Caller, Principal, handler::BoxFuture},
    web::{Body, SettingError, Site, Unread, is_json, read_body},
};

const DEFAULT_LARGEST_BODY: usize = 4 << 20;
const DEFAULT_LARGEST_CHAT: usize = 4 << 20;

type Authenticate<T> = Arc<dyn Fn(Parts) -> BoxFuture<'static, Option<T>> + Send + Sync>;

/// The endpoint that the AI SDK's `useChat` posts to, as a `tower` service. Clones are cheap and share their chats.
///
/// The server keeps each chat, and one request at a time carries it on. From a post it takes only the user's new
/// message, and for each of up to 256 answers a proposal's id, its digest and the decision. A message that is edited
/// or regenerated reaches the model as a new one, so the model never forgets a write.
///
/// ```
/// use contract_runtime::{Approver, Caller, Principal, agent::Agent, ai_sdk::Chat};
///
/// # #[derive(Clone)] struct User;
/// # impl Caller for User { fn principal(&self) -> Principal { Principal::new("ada") } }
/// # fn mount(agent: Agent<User>, approver: Approver) -> axum::Router {
/// // The application's own middleware has put whoever is signed in among the request's extensions.
/// let chat = Chat::new(agent, async |request| request.extensions.get::<User>().cloned())
///     .with_approver(approver, async |request| request.extensions.get::<User>().map(User::principal));
/// axum::Router::new().nest_service("/api/chat", chat)
/// # }
/// ```
///
/// # What the browser gets
///
/// Text, reasoning and calls stream as they arrive. A tool's progress is the part `data-progress`, with `toolCallId`,
/// `done`, `total` and `message`.
///
/// The arguments of a tool that takes a [`Secret`](crate::Secret) come whole and masked, and the secret is masked
/// where that tool's progress or result repeats it. The model's own text and reasoning are not masked.
///
/// # Approval requests
///
/// A request's id is its proposal's, with a suffix if a later message asks again. Its descriptor has these members:
///
/// | Member | Holds |
/// |---|---|
/// | `proposalId`, `digest` | What the answer is about. The client sends them back by itself. |
/// | `preview` | The [`Preview`](crate::approval::Preview). Show it, not the call's input, since a person may have amended the call. Its secrets are masked, unless the post has an [approver](Self::with_approver) of the same tenant. |
/// | `why`, `untrustedFrom` | Why it asks, and the tool that brought untrusted text in, if any. |
/// | `agreed`, `needed` | How many people have approved it, and how many must. |
/// | `expiresAt` | When it expires, as RFC 3339 text. |
/// | `remark` | Why the last answer did not settle it. |
///
/// After a decision elsewhere, call `sendMessage()` with no message, and the chat goes on. That starts each of its
/// writes that is approved. One that has not finished gets a preliminary output with `status`, `message` and `remark`.
///
/// A no to a write that someone else has approved revokes that approval. A post whose no cannot be stored starts no
/// write and does not ask the model. If the ledger or a policy failed, the stream ends with an error, and the client
/// sends the no again with its next post. If the no was refused, the approval stands for later posts.
///
/// Each proposal has the chat's id as its [reference](crate::Proposal::references) `chat`.
#[must_use]
pub struct Chat<C = ()>(Arc<Shared<C>>);

#[derive(Clone)]
struct Shared<C> {
    agent: Agent<C>,
    authenticate: Authenticate<C>,
    approver: Option<(Approver, Authenticate<Principal>)>,
    store: Arc<dyn ChatStore>,
    site: Site,
    largest_body: usize,
    largest_chat: usize,
    /// Each post that is being answered holds a receiver.
    is_shut_down: watch::Sender<bool>,
}

impl<C: Caller> Chat<C> {
    /// A chat with `agent`. `authenticate` is given the head of each request, and gives the context of whoever is
    /// signed in, if anyone is.
    ///
    /// Without an [approver](Self::with_approver), nobody can decide in the chat. Without a [store](Self::with_store),
    /// it keeps the latest chats in this process: 100 chats or 8 MiB for each user, and 10,000 or 128 MiB in all.
    pub fn new<F>(agent: Agent<C>, authenticate: impl Fn(Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<C>> + Send + 'static,
    {
        Self(Arc::new(Shared {
            agent,
            authenticate: Arc::new(move |request| Box::pin(authenticate(request))),
            approver: None,
            store: Arc::new(InMemory::default()),
            site: Site::default(),
            largest_body: DEFAULT_LARGEST_BODY,
            largest_chat: DEFAULT_LARGEST_CHAT,
            is_shut_down: watch::Sender::new(false),
        }))
    }

    /// Takes the browser's answers as the decisions of the person whom `authenticate` names, under the policies.
    ///
    /// If that is the user, they approve their own writes, unless a policy such as
    /// [`FourEyes`](crate::approval::FourEyes) says no.
    pub fn with_approver<F>(
        mut self,
        approver: Approver,
        authenticate: impl Fn(Parts) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Option<Principal>> + Send + 'static,
    {
        Arc::make_mut(&mut self.0).approver =
            Some((approver, Arc::new(move |request| Box::pin(authenticate(request)))));
        self
    }

    /// Keeps the chats in a store of the application's, so that they outlive the process and replicas share them.
    pub fn with_store(mut self, store: impl ChatStore) -> Self {
        Arc::make_mut(&mut self.0).store = Arc::new(store);
        self
    }

    /// Also takes requests for this origin, such as `https://shop.example`. Until then it takes only loopback ones.
    ///
    /// A proxy must pass on the browser's `Host`, or send a loopback one. No CORS headers are added.
    ///
    /// # Errors
    /// When it is not `http` or `https` with one host, or has a path.
    pub fn with_allowed_origin(mut self, origin: impl AsRef<str>) -> Result<Self, SettingError> {
        Arc::make_mut(&mut self.0).site.allow(origin.as_ref())?;
        Ok(self)
    }

    /// Refuses a larger request with 413; 4 MiB by default. The client posts its whole history, files included.
    pub fn with_max_body_bytes(mut self, bytes: usize) -> Self {
        Arc::make_mut(&mut self.0).largest_body = bytes;
        self
    }

    /// Refuses with 413 a message that would make its stored chat larger; 4 MiB by default.
    ///
    /// The replies to the last message can take a chat past this. A full chat still takes answers to its requests.
    pub fn with_max_chat_bytes(mut self, bytes: usize) -> Self {
        Arc::make_mut(&mut self.0).largest_chat = bytes;
        self
    }

    /// Cancels the runs under way, and waits until every write that they have started is recorded and their chats are
    /// saved. Later posts get 503. Await it before the process exits.
    pub async fn shut_down(&self) {
        self.0.is_shut_down.send_replace(true);
        self.0.is_shut_down.closed().await;
    }
}

/// The client shows the text as its error.
type Refusal = (StatusCode, String);

impl<C: Caller> Shared<C> {
    async fn answer(
        self: Arc<Self>,
        head: Parts,
        upload: BoxFuture<'_, Result<Vec<u8>, Unread>>,
    ) -> Result<Response<Body>, Refusal> {
        self.site.check(&head).map_err(|why| (StatusCode::FORBIDDEN, why.into()))?;
        let context = (self.authenticate)(head.clone()).await;
        let context = context.ok_or((StatusCode::UNAUTHORIZED, "You are signed out.".into()))?;
        if head.method == Method::GET && head.uri.path().ends_with("/stream") {
            // A client that reconnects is told that no stream is kept for it.
            return Ok(Body::response(StatusCode::NO_CONTENT, "text/plain", String::new()));
        }
        if head.method != Method::POST || !is_json(&head.headers) {
            return Err((StatusCode::BAD_REQUEST, "A chat takes posts of application/json.".into()));
        }
        let body = upload.await.map_err(|unread| match unread {
            Unread::TooLarge => {
                (StatusCode::PAYLOAD_TOO_LARGE, format!("A post has at most {} bytes.", self.largest_body))
            }
            Unread::Broken => (StatusCode::BAD_REQUEST, "The post did not arrive whole.".into()),
        })?;
        let posted = Posted::read(&body).map_err(|why| (StatusCode::BAD_REQUEST, why))?;

        let mut decider = None;
        if let Some((approver, authenticate)) = &self.approver {
            decider = authenticate(head).await.map(|person| (approver.clone(), person));
        }
        // In this order, a shutdown either waits for this post or refuses it.
        let is_shut_down = self.is_shut_down.subscribe();
        if *is_shut_down.borrow() {
            return Err((StatusCode::SERVICE_UNAVAILABLE, STOPPING.into()));
        }
        let chat = self.hold(context.principal(), &posted).await?;
        let (sender, receiver) = mpsc::unbounded_channel();
        let turn = Turn { agent: self.agent.clone(), context, decider, held: chat, sender, is_shut_down };
        tokio::spawn(turn.take(posted).in_current_span().with_current_subscriber());

        let mut response = Body::response(StatusCode::OK, "text/event-stream", String::new());
        let headers = response.headers_mut();
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache, no-store"));
        headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        headers.insert("x-vercel-ai-ui-message-stream", HeaderValue::from_static("v1"));
        Ok(response.map(|_| Body::streaming(receiver)))
    }

    async fn hold(&self, owner: Principal, posted: &Posted) -> Result<Held, Refusal> {
        let most_bytes = match posted.said {
            Some(_) => self.largest_chat.checked_sub(posted.said_bytes),
            None => Some(usize::MAX),
        };
        let too_long = || (StatusCode::PAYLOAD_TOO_LARGE, "This message is too long for a chat.".into());
        let (status, text) =
            match Held::take(&self.store, owner, &posted.chat_id, most_bytes.ok_or_else(too_long)?).await {
                Ok(held) => return Ok(held),
                Err(Untaken::Busy) => {
                    (StatusCode::CONFLICT, "This chat is still answering. Try again in a moment.")
                }
                Err(Untaken::Full) => (StatusCode::PAYLOAD_TOO_LARGE, "This chat is full. Start a new one."),
                Err(Untaken::Failed(error)) => {
                    tracing::error!(cause = error.to_string(), "a chat could not be loaded");
                    (StatusCode::SERVICE_UNAVAILABLE, "The chat could not be loaded. Nothing was changed.")
                }
            };
        Err((status, text.into()))
    }
}

impl<C: Caller, B> tower_service::Service<Request<B>> for Chat<C>
where
    B: http_body::Body + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (head, body) = request.into_parts();
        let answer = Arc::clone(&self.0).answer(head, Box::pin(read_body(body, self.0.largest_body)));
        Box::pin(async {
            Ok(answer
                .await
                .unwrap_or_else(|(status, text)| Body::response(status, "text/plain; charset=utf-8", text)))
        })
    }
}

impl<C> Clone for Chat<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C> fmt::Debug for Chat<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chat")
            .field("agent", &self.0.agent)
            .field("site", &self.0.site)
            .finish_non_exhaustive()
    }
}
