//! The task that keeps a connection up: open, list, watch, and after a pause open again.

use std::{future, sync::Arc, time::Duration};

use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::{
    sync::watch,
    time::{self, Instant},
};
use tokio_util::sync::CancellationToken;

use super::{
    connection::{Connection, Opening},
    endpoint::{Endpoint, Place},
    error::RemoteError,
    listing::Listing,
    process::Process,
};
use crate::tool::visible;

/// A launcher may have to download its server first.
const OPENING_TIMEOUT: Duration = Duration::from_mins(1);
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);

const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// A connection that has lasted this long also starts the pauses afresh.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Calls sit out a pause up to this long. During a longer one they fail at once.
const SHORT_PAUSE: Duration = Duration::from_secs(1);

/// This finds a change that nobody announced, and keeps an HTTP session alive.
const IDLE_LISTING_EVERY: Duration = Duration::from_mins(1);

#[derive(Clone)]
pub(super) enum Link {
    Opening,
    Up(Arc<Connection>),
    Down(RemoteError),
}

pub(super) struct Supervisor {
    pub(super) name: String,
    pub(super) endpoint: Endpoint,
    /// Its end tells that no process is left.
    pub(super) link: watch::Sender<Link>,
    pub(super) latest: watch::Sender<Option<Listing>>,
    pub(super) stop: CancellationToken,
}

impl Supervisor {
    pub(super) async fn run(self) {
        let (mut pause, mut last_failure) = (FIRST_PAUSE, None);
        while !self.stop.is_cancelled() {
            let started = Instant::now();
            let mut served = self.serve(Opening::Any).await;
            if served.is_err() && !self.stop.is_cancelled() {
                served = self.serve(Opening::Initialize).await;
            }
            if self.stop.is_cancelled() {
                break;
            }
            if served.is_ok() && started.elapsed() >= LONGEST_PAUSE {
                pause = FIRST_PAUSE;
            }
            let (Ok(reason) | Err(reason)) = &served;
            if served.is_ok() || last_failure.as_ref() != Some(reason) {
                tracing::warn!(server = visible(&self.name), %reason, "an MCP server is down, and will be tried again");
            }
            last_failure = Some(reason.clone());
            if served.is_err() || pause > SHORT_PAUSE {
                self.link.send_replace(Link::Down(reason.clone()));
            }
            self.stop.run_until_cancelled(time::sleep(pause)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
            self.link.send_replace(Link::Opening);
        }
        self.link.send_replace(Link::Down(RemoteError("it has been shut down".into())));
    }

    /// Gives why the connection ended, or as an error why none came about.
    async fn serve(&self, opening: Opening) -> Result<RemoteError, RemoteError> {
        let mut process = None;
        let opened = time::timeout(OPENING_TIMEOUT, Box::pin(self.open(opening, &mut process)));
        let served = match self.stop.run_until_cancelled(opened).await {
            Some(Ok(Ok(connection))) => {
                self.keep(connection, process.as_mut()).await;
                Ok(RemoteError("its connection has ended".into()))
            }
            Some(Ok(Err(error))) => Err(error),
            Some(Err(_)) | None => Err(RemoteError("it did not open a session in time".into())),
        };
        let Some(process) = process else { return served };
        match (served, process.stop().await) {
            (Ok(_), Some(exit)) => Ok(RemoteError(exit)),
            (Err(error), Some(exit)) => Err(RemoteError(format!("{error}; {exit}"))),
            (served, None) => served,
        }
    }

    async fn open(&self, opening: Opening, process: &mut Option<Process>) -> Result<Connection, RemoteError> {
        let (latest, limit) = (self.latest.clone(), self.endpoint.message_bytes);
        let connection = match &self.endpoint.place {
            Place::Web(web) => Connection::open(web.transport(limit)?, opening, latest).await?,
            Place::Program(program) => {
                let (started, output, input) = Process::start(&self.name, program).map_err(|error| {
                    let path = visible(&program.path.to_string_lossy());
                    RemoteError::caused(&format!("`{path}` cannot be started"), &error)
                })?;
                *process = Some(started);
                let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(limit);
                Connection::open(transport, opening, latest).await?
            }
        };
        connection.listing(Instant::now(), Duration::ZERO).await?;
        Ok(connection)
    }

    async fn keep(&self, connection: Connection, process: Option<&mut Process>) {
        let connection = Arc::new(connection);
        self.link.send_replace(Link::Up(Arc::clone(&connection)));
        let exited = async {
            match process {
                Some(process) => drop(process.exited().await),
                None => future::pending().await,
            }
        };
        tokio::select! {
            () = self.stop.cancelled() => {}
            () = connection.signals.closed.cancelled() => {}
            () = exited => {}
            () = connection.stay_subscribed() => {}
            () = follow_changes(&connection) => {}
        }
        self.link.send_replace(Link::Opening);
        // A call that still holds it may yet be answered, and closes it then.
        if let Some(connection) = Arc::into_inner(connection) {
            connection.close(CLOSING_TIMEOUT).await;
        }
    }
}

/// Never returns.
async fn follow_changes(connection: &Connection) {
    loop {
        let _ = time::timeout(IDLE_LISTING_EVERY, connection.signals.tools_changed.notified()).await;
        // If the server is gone or hangs, this closes the connection.
        let _ = connection.listing(Instant::now(), IDLE_LISTING_EVERY).await;
        // A server that announces a change after each listing must not keep this busy.
        time::sleep(FIRST_PAUSE).await;
    }
}
