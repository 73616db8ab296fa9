//! Telling listeners of each change, at least once.
//!
//! 1. The transaction that stores a change also notes that each listener has it to hear, so a crash cannot lose it.
//! 2. A process takes that backlog for a lease, so that replicas do not all tell it.
//! 3. The listener hears the backlog's next event. Only then is the backlog moved on.
//!
//! A process that dies after step 2 leaves the backlog to whoever takes it when the lease ends. A decision does only
//! step 1, so no listener can delay it.

use std::{
    error::Error,
    fmt,
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    task::JoinSet,
    time::{self, Instant},
};
use tracing::instrument::WithSubscriber;

use super::{
    approvals::{Approvals, Shared},
    keys::is_plain_name,
    ledger::{Backlog, Feed, LedgerError, random},
    notice::Notice,
    store::BATCH,
    tasks::Spawner,
};
use crate::tool::handler::BoxFuture;

const POLL_EVERY: Duration = Duration::from_millis(250);
const LOOK_FOR_EXPIRIES_EVERY: Duration = Duration::from_secs(1);
const MOST_AT_ONCE: usize = 16;

const SHORTEST_LEASE: Duration = Duration::from_secs(1);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_hours(1);

/// Hears of changes to proposals. See [`Approvals::listen`].
///
/// A closure that takes a [`Notice`] and gives a future is one.
pub trait Listener: Send + Sync + 'static {
    /// Hears one notice. After an error, a panic or a hang, it is told again later.
    fn hear(&self, notice: Notice) -> BoxFuture<'_, Result<(), ListenerError>>;
}

impl<F, Heard> Listener for F
where
    F: Fn(Notice) -> Heard + Send + Sync + 'static,
    Heard: Future<Output = Result<(), ListenerError>> + Send + 'static,
{
    fn hear(&self, notice: Notice) -> BoxFuture<'_, Result<(), ListenerError>> {
        Box::pin(self(notice))
    }
}

/// Why a listener could not handle a notice. It is logged, and the notice is delivered again. `?` makes one from any error.
#[derive(Debug)]
pub struct ListenerError {
    cause: Box<dyn Error + Send + Sync>,
    retry_after: Duration,
}

impl ListenerError {
    /// Asks that the notice is not delivered again before `delay` has passed.
    #[must_use]
    pub fn with_retry_after(self, delay: Duration) -> Self {
        Self { retry_after: delay, ..self }
    }
}

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for ListenerError {
    fn from(cause: E) -> Self {
        Self { cause: cause.into(), retry_after: Duration::ZERO }
    }
}

impl fmt::Display for ListenerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl Approvals {
    /// Tells `listener` of every change of every tenant's proposals from now on, expiries included, at least once.
    ///
    /// The ledger remembers `name`, and keeps what it has not heard while no process listens, for as long as it keeps
    /// the proposal. Replicas that listen under one name share the notices. One proposal's notices come in order. After
    /// a failure the next try comes in a second, and then ever later, up to an hour apart.
    ///
    /// A listener has the [ledger's timeout](super::ApprovalsBuilder::ledger_timeout) for each notice. It listens in a
    /// task of its own, until [`shut_down`](Self::shut_down) or until the last clone of this value is dropped.
    ///
    /// ```
    /// use contract_runtime::{Approvals, approval::Notice};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let (approvals, approver) = Approvals::in_memory();
    /// approvals
    ///     .listen("pager", |notice: Notice| async move {
    ///         if notice.asks_for_decision() {
    ///             println!("Please look at {}", notice.proposal_id());
    ///         }
    ///         Ok(())
    ///     })
    ///     .await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// When the name is not 1 to 64 ASCII letters, digits and `-_.:/`, or the ledger has no
    /// [`Feed`](super::ledger::Feed) or cannot answer.
    pub async fn listen(&self, name: &str, listener: impl Listener) -> Result<(), LedgerError> {
        self.start_listening(name, Arc::new(listener)).await
    }

    /// Removes a listener's name from the ledger, with the notices that it has not heard. This ends its deliveries in
    /// every process.
    ///
    /// # Errors
    /// As for [`listen`](Self::listen).
    pub async fn forget_listener(&self, name: &str) -> Result<(), LedgerError> {
        let feed = self.feed(name)?;
        self.store().bounded(|| feed.unsubscribe(name)).await
    }

    async fn start_listening(&self, name: &str, listener: Arc<dyn Listener>) -> Result<(), LedgerError> {
        let (feed, spawner) = (self.feed(name)?, Spawner::current()?);
        self.store().bounded(|| feed.subscribe(name)).await?;
        let courier = Courier { name: name.into(), listener };
        spawner.spawn(Box::pin(courier.run(self.downgrade()).with_current_subscriber()));
        Ok(())
    }

    fn feed(&self, name: &str) -> Result<&dyn Feed, LedgerError> {
        if !is_plain_name(name) {
            return Err(LedgerError::new("a listener's name has 1 to 64 ASCII letters, digits and `-_.:/`"));
        }
        self.store().ledger.feed().ok_or_else(|| LedgerError::new("this ledger keeps no feed for listeners"))
    }
}

/// Carries one listener's notices.
#[derive(Clone)]
struct Courier {
    name: Arc<str>,
    listener: Arc<dyn Listener>,
}

impl Courier {
    async fn run(self, approvals: Weak<Shared>) {
        let (mut deliveries, mut next_look, mut is_failing) = (JoinSet::new(), Instant::now(), false);
        while let Some(approvals) = approvals.upgrade().map(Approvals).filter(|it| !it.0.tasks.is_closed()) {
            // Taken before the ledger is asked, so that a change made meanwhile ends the pause at once.
            let mut changes = approvals.store().signals.changes();
            let round = self.start_deliveries(&approvals, &mut deliveries, &mut next_look).await;
            drop(approvals);

            if let Err(error) = &round {
                if !is_failing {
                    tracing::warn!(
                        listener = &*self.name,
                        cause = error.to_string(),
                        "could not read notices"
                    );
                }
                time::sleep(POLL_EVERY).await;
            }
            is_failing = round.is_err();
            let _ = time::timeout(POLL_EVERY, changes.changed()).await;
        }
        deliveries.detach_all();
    }

    async fn start_deliveries(
        &self,
        approvals: &Approvals,
        deliveries: &mut JoinSet<()>,
        next_look: &mut Instant,
    ) -> Result<(), LedgerError> {
        let (store, feed) = (approvals.store(), approvals.feed(&self.name)?);
        // An expiry is stored only when somebody reads its row, and perhaps nobody else will.
        if Instant::now() >= *next_look {
            *next_look = Instant::now() + LOOK_FOR_EXPIRIES_EVERY;
            if store.lapse_due(None, store.now().await?, BATCH).await? {
                *next_look = Instant::now();
            }
        }
        loop {
            while deliveries.try_join_next().is_some() {}
            let room = MOST_AT_ONCE.saturating_sub(deliveries.len()).try_into().unwrap_or(0);
            if room == 0 {
                deliveries.join_next().await;
                continue;
            }
            let lease = store.timeout.saturating_mul(2).max(SHORTEST_LEASE);
            let backlogs = store.bounded(|| feed.take(&self.name, lease, room)).await?;
            let is_drained = backlogs.len() < room as usize;
            for backlog in backlogs {
                let delivery = self.clone().deliver(approvals.clone(), backlog).with_current_subscriber();
                deliveries.spawn::<BoxFuture<'static, ()>>(Box::pin(delivery));
            }
            if is_drained || Instant::now() >= *next_look {
                return Ok(());
            }
        }
    }

    async fn deliver(self, approvals: Approvals, backlog: Backlog) {
        if let Err(error) = self.tell_next(&approvals, backlog).await {
            let (listener, cause) = (&*self.name, error.to_string());
            tracing::warn!(listener, proposal = %backlog.id, cause, "a notice waits for its lease to end");
        }
    }

    async fn tell_next(&self, approvals: &Approvals, backlog: Backlog) -> Result<(), LedgerError> {
        let (store, feed) = (approvals.store(), approvals.feed(&self.name)?);
        let (record, trail) = (store.get(backlog.id).await?, store.trail(backlog.id).await?);
        let Some((record, event)) = record.zip(trail.get(backlog.heard as usize)) else {
            return store.bounded(|| feed.settle(&self.name, backlog, LONGEST_RETRY)).await;
        };
        let heard = backlog.heard.saturating_add(1);
        let notice = Notice::new(&record, heard, event.clone());

        let answer = store.bounded(|| Box::pin(async { Ok(self.listener.hear(notice).await) })).await;
        let (next, delay) = match answer.unwrap_or_else(|interrupted| Err(interrupted.into())) {
            Ok(()) => (Backlog::new(backlog.id, heard, 0), Duration::ZERO),
            Err(error) => {
                let (listener, cause) = (&*self.name, error.to_string());
                tracing::warn!(listener, proposal = %backlog.id, cause, "a listener failed, and will be told again");
                let failures = backlog.failures.saturating_add(1);
                (Backlog { failures, ..backlog }, pause_after(backlog.failures).max(error.retry_after))
            }
        };
        store.bounded(|| feed.settle(&self.name, next, delay)).await?;
        if delay.is_zero() && trail.len() > heard as usize {
            store.signals.wake_listeners();
        }
        Ok(())
    }
}

/// Each pause is four times the last. Up to a quarter more, by chance, keeps retries from arriving together.
fn pause_after(earlier_failures: u32) -> Duration {
    let pause = FIRST_RETRY.saturating_mul(4_u32.saturating_pow(earlier_failures)).min(LONGEST_RETRY);
    let [chance] = random().unwrap_or_default();
    pause + pause * u32::from(chance) / 1024
}
