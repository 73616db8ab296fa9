//! Listens in on a transport.
//!
//! rmcp hands each notification to a task of its own, so that it can be seen after a response that came later. Here a
//! report of progress is passed on before its call's result, and a change of tools is noted before the next call.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU64, Ordering},
    },
};

use rmcp::{
    RoleClient,
    model::{
        ClientJsonRpcMessage, GetExtensions, GetMeta, JsonRpcMessage, ProgressNotificationParam,
        ProgressToken, ServerJsonRpcMessage, ServerNotification,
    },
    transport::Transport,
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::tool::Progress;

type ProgressListener = Arc<dyn Fn(Progress) + Send + Sync>;

/// What has been heard on one connection.
#[derive(Default)]
pub(super) struct Signals {
    pub(super) closed: CancellationToken,
    pub(super) tools_changed: Notify,
    changes: AtomicU64,
    listeners: Mutex<HashMap<ProgressToken, Listening>>,
}

/// In a request's extensions, this has its progress passed on. The token is only known once it is sent.
#[derive(Clone)]
pub(super) struct Listening(pub(super) Weak<ProgressListener>);

impl Signals {
    /// How often the server has said that its tools have changed.
    pub(super) fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    pub(super) fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::AcqRel);
        self.tools_changed.notify_one();
    }

    fn listeners(&self) -> MutexGuard<'_, HashMap<ProgressToken, Listening>> {
        self.listeners.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn listen(&self, token: ProgressToken, listening: Listening) {
        let mut listeners = self.listeners();
        // Calls that have ended are cleared out whenever the table would otherwise grow.
        if listeners.len() == listeners.capacity() {
            listeners.retain(|_, earlier| earlier.0.strong_count() > 0);
        }
        listeners.insert(token, listening);
    }

    fn pass_on(&self, report: &ProgressNotificationParam) {
        let listener = self.listeners().get(&report.progress_token).and_then(|it| it.0.upgrade());
        let Some(listener) = listener else { return };
        let mut progress = Progress::new(report.progress);
        if let Some(total) = report.total {
            progress = progress.with_total(total);
        }
        if let Some(message) = &report.message {
            progress = progress.with_message(message);
        }
        // A listener that panics must not take the connection with it.
        let _ = catch_unwind(AssertUnwindSafe(|| listener(progress)));
    }
}

pub(super) struct Tap<T> {
    pub(super) inner: T,
    pub(super) signals: Arc<Signals>,
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Tap<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        mut message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        if let JsonRpcMessage::Request(sent) = &mut message
            && let Some(listening) = sent.request.extensions_mut().remove::<Listening>()
            && let Some(token) = sent.request.get_meta().get_progress_token()
        {
            self.signals.listen(token, listening);
        }
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.inner.receive().await;
        match &message {
            Some(JsonRpcMessage::Notification(heard)) => match &heard.notification {
                ServerNotification::ProgressNotification(report) => self.signals.pass_on(&report.params),
                ServerNotification::ToolListChangedNotification(_) => self.signals.note_change(),
                _ => {}
            },
            Some(_) => {}
            None => self.signals.closed.cancel(),
        }
        message
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.signals.closed.cancel();
        self.inner.close()
    }
}
