use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use tokio::time::Instant;

use super::time::Timestamp;

/// A clock for a [`MemoryLedger`](super::MemoryLedger) that moves only when told to. Its clones share one time.
///
/// It decides when proposals, approvals, denials and claims run out. A tool's timeout follows Tokio's timer.
#[derive(Debug, Clone)]
pub struct ManualClock(Arc<Mutex<Timestamp>>);

impl ManualClock {
    /// A clock that stands at the present.
    #[must_use]
    pub fn new() -> Self {
        Self::starting_at(SystemTime::now())
    }

    /// A clock that stands at `time`.
    #[must_use]
    pub fn starting_at(time: SystemTime) -> Self {
        Self(Arc::new(Mutex::new(time.into())))
    }

    /// Moves it forwards.
    pub fn advance(&self, duration: Duration) {
        let mut now = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *now = now.plus(duration);
    }

    /// The time that it shows.
    #[must_use]
    pub fn now(&self) -> SystemTime {
        (*self.0.lock().unwrap_or_else(PoisonError::into_inner)).into()
    }
}

impl Default for ManualClock {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Debug)]
pub(super) enum Clock {
    Running { started_at: Timestamp, started: Instant },
    Manual(ManualClock),
}

impl Clock {
    pub(super) fn running() -> Self {
        Self::Running { started_at: SystemTime::now().into(), started: Instant::now() }
    }

    pub(super) fn now(&self) -> Timestamp {
        match self {
            // The wall clock counts the time that a machine sleeps. Tokio's never goes back, and tests can move it.
            Self::Running { started_at, started } => {
                started_at.plus(started.elapsed()).max(SystemTime::now().into())
            }
            Self::Manual(clock) => clock.now().into(),
        }
    }
}
