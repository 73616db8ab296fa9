use std::{fmt, future, sync::Arc, time::Duration};

use tokio::{sync::watch, time::Instant};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    connection::Connection,
    endpoint::Endpoint,
    error::RemoteError,
    listing::Listing,
    supervisor::{Link, Supervisor},
};
use crate::tool::visible;

/// Someone else's MCP server. Clones are cheap and share its connection.
///
/// It speaks the revisions from 2024-11-05 to 2026-07-28. It has no OAuth, and answers no request for input, sampling
/// or roots.
///
/// A connection that ends is opened again, and its program restarted, after a pause that doubles from 250 ms to 30 s.
/// So is one that hangs: no call is waiting on its server, and yet it gives no list of tools within 30 s. The list is
/// asked for after each call that got no answer, when the server announces a change, and about once a minute.
///
/// A program is ended when the last clone and the last of its tools are dropped. On Unix, all that it has started ends
/// with it, even if this process is killed. Windows was not tried.
#[derive(Clone)]
pub struct Remote(Arc<Shared>);

struct Shared {
    name: String,
    identity: String,
    listing_lifetime: Duration,
    link: watch::Receiver<Link>,
    latest: watch::Receiver<Option<Listing>>,
    stop: CancellationToken,
    _stops_when_dropped: DropGuard,
}

impl Remote {
    /// Starts to connect, and returns at once. `name` is the server's name in [`Pins`](super::Pins) and in messages.
    ///
    /// # Panics
    /// When it is called outside a Tokio runtime. The runtime must have its I/O driver and its timer.
    #[must_use]
    pub fn start(name: impl Into<String>, endpoint: Endpoint) -> Self {
        let (link, latest) = (watch::Sender::new(Link::Opening), watch::Sender::new(None));
        let (name, stop) = (name.into(), CancellationToken::new());
        let shared = Shared {
            name: name.clone(),
            identity: endpoint.identity.clone(),
            listing_lifetime: endpoint.listing_lifetime,
            link: link.subscribe(),
            latest: latest.subscribe(),
            stop: stop.clone(),
            _stops_when_dropped: stop.clone().drop_guard(),
        };
        tokio::spawn(Supervisor { name, endpoint, link, latest, stop }.run());
        Self(Arc::new(shared))
    }

    /// The name that [`start`](Self::start) was given.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Asks the server for its tools. If it is starting, this waits for it.
    ///
    /// # Errors
    /// When the server is down, or gives no list.
    pub async fn list(&self) -> Result<Listing, RemoteError> {
        Ok(self.reach(Duration::ZERO).await?.1)
    }

    /// The server's latest list of tools, without asking it. `None` until it has given one.
    #[must_use]
    pub fn last_listing(&self) -> Option<Listing> {
        self.0.latest.borrow().clone()
    }

    /// Waits until the server's latest list of tools differs from `known`, and gives that list.
    ///
    /// Use it to build the toolbox anew when tools change. After [`shut_down`](Self::shut_down), no new list comes.
    pub async fn next_listing(&self, known: Option<&Listing>) -> Listing {
        let mut latest = self.0.latest.clone();
        let next = latest.wait_for(|latest| latest.is_some() && latest.as_ref() != known).await;
        match next.ok().and_then(|next| next.clone()) {
            Some(listing) => listing,
            None => future::pending().await,
        }
    }

    /// Closes the connection for good, and waits until the server's program has ended.
    ///
    /// A write that is under way may become uncertain, so first await [`Approvals::shut_down`](crate::Approvals::shut_down).
    pub async fn shut_down(&self) {
        self.0.stop.cancel();
        let _ = self.0.link.clone().wait_for(|_| false).await;
    }

    pub(super) fn identity(&self) -> &str {
        &self.0.identity
    }

    pub(super) fn listing_lifetime(&self) -> Duration {
        self.0.listing_lifetime
    }

    /// A connection, and what it listed at most `age` ago.
    pub(super) async fn reach(&self, age: Duration) -> Result<(Arc<Connection>, Listing), RemoteError> {
        let (now, mut may_try_again) = (Instant::now(), true);
        loop {
            let connection = self.connection().await.map_err(|error| self.unavailable(&error))?;
            match connection.listing(now, age).await {
                Ok(listing) => return Ok((connection, listing)),
                // An HTTP session that has expired only shows now.
                Err(_) if may_try_again && connection.signals.closed.is_cancelled() => may_try_again = false,
                Err(error) => return Err(self.unavailable(&error)),
            }
        }
    }

    async fn connection(&self) -> Result<Arc<Connection>, RemoteError> {
        let settled = |link: &Link| match link {
            Link::Up(connection) if !connection.signals.closed.is_cancelled() => {
                Some(Ok(Arc::clone(connection)))
            }
            Link::Up(_) | Link::Opening => None,
            Link::Down(error) => Some(Err(error.clone())),
        };
        if let Some(settled) = settled(&self.0.link.borrow()) {
            return settled;
        }
        let mut link = self.0.link.clone();
        loop {
            if let Some(settled) = settled(&link.borrow_and_update()) {
                return settled;
            }
            link.changed().await.map_err(|_| RemoteError("its runtime has shut down".into()))?;
        }
    }

    fn unavailable(&self, cause: &RemoteError) -> RemoteError {
        RemoteError(format!("the server `{}` is not available: {cause}", visible(self.name())))
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Remote").field(&self.0.name).finish()
    }
}
