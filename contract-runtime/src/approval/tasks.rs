//! Keeping count of the tasks that a shutdown must wait for.

use tokio::sync::watch;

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
