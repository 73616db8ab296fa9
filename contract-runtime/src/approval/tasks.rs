//! Starts tasks, and counts those that a shutdown must wait for.

use std::{panic::catch_unwind, time::Duration};

use tokio::{runtime::Handle, sync::watch, time};

use super::ledger::LedgerError;
use crate::tool::handler::BoxFuture;

/// The current Tokio runtime, once it is known to have a timer.
pub(crate) struct Spawner(Handle);

impl Spawner {
    pub(crate) fn current() -> Result<Self, LedgerError> {
        let runtime = Handle::try_current().map_err(LedgerError::new)?;
        // Without a timer, a task would panic at its first wait. That must show as an error now.
        match catch_unwind(|| drop(time::sleep(Duration::ZERO))) {
            Ok(()) => Ok(Self(runtime)),
            Err(_) => Err(LedgerError::new("this needs a Tokio runtime with a timer")),
        }
    }

    /// The task is boxed, because Tokio compiles its whole task machinery anew for each type of future.
    pub(crate) fn spawn(&self, task: BoxFuture<'static, ()>) {
        self.0.spawn(task);
    }
}

#[derive(Default)]
pub(super) struct Tasks(watch::Sender<Count>);

#[derive(Default)]
struct Count {
    running: usize,
    closed: bool,
}

/// A task that a shutdown waits for, until this is dropped.
pub(crate) struct Running(watch::Sender<Count>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.send_modify(|count| count.running -= 1);
    }
}

impl Tasks {
    /// `None` once it is closed.
    pub(super) fn start(&self) -> Option<Running> {
        let admitted = self.0.send_if_modified(|count| {
            count.running += usize::from(!count.closed);
            !count.closed
        });
        admitted.then(|| Running(self.0.clone()))
    }

    pub(super) fn close(&self) {
        self.0.send_modify(|count| count.closed = true);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.0.borrow().closed
    }

    pub(super) async fn until_none_runs(&self) {
        let _ = self.0.subscribe().wait_for(|count| count.running == 0).await;
    }
}
