//! The way from a write's task back to the caller who waits for it.
//!
//! Some callers, such as MCP clients, can learn a result only by making the same call again. If such a caller misses a
//! success, the row is marked *unheard*, and `recall` answers its next call from the row.

use tokio::sync::oneshot;

use crate::{
    approval::Record,
    tool::{Controls, Verdict},
    toolbox::request::{ToolRequest, Way},
};

/// Who will make the same call again in order to learn the result.
#[derive(Clone, Copy)]
enum CallsAgain {
    Nobody,
    /// The caller of this attempt will, unless the verdict reaches it.
    ThisCaller,
    /// The caller who proposed the write will, because this attempt is somebody else's.
    Proposer,
}

/// The caller of one attempt. It is sent one verdict, and any later one is dropped.
pub(super) struct Recipient {
    sender: Option<oneshot::Sender<Verdict>>,
    calls_again: CallsAgain,
    controls: Controls,
}

impl Recipient {
    pub(super) fn new<C>(
        request: &ToolRequest<'_, C>,
        record: &Record,
    ) -> (Self, oneshot::Receiver<Verdict>) {
        let calls_again = match request.way {
            way if !way.calls_again() && !record.terms().background.calls_again => CallsAgain::Nobody,
            Way::Dispatch(..) | Way::Finish { call: Some(_), token: None, .. } => CallsAgain::ThisCaller,
            Way::Finish { .. } => CallsAgain::Proposer,
        };
        let (sender, receiver) = oneshot::channel();
        (Self { sender: Some(sender), calls_again, controls: request.controls.clone() }, receiver)
    }

    /// Hands the right to answer the caller to another task.
    pub(super) fn hand_over(&mut self) -> Self {
        Self { sender: self.sender.take(), calls_again: self.calls_again, controls: self.controls.clone() }
    }

    /// Whether a result that was sent now would miss somebody who will call again for it.
    pub(super) fn would_be_unheard(&self) -> bool {
        match self.calls_again {
            CallsAgain::Nobody => false,
            CallsAgain::ThisCaller => {
                let is_waiting = self.sender.as_ref().is_some_and(|sender| !sender.is_closed());
                !is_waiting || self.controls.is_cancelled()
            }
            CallsAgain::Proposer => true,
        }
    }

    pub(super) fn send(&mut self, verdict: Verdict) {
        if let Some(sender) = self.sender.take() {
            let _ = sender.send(verdict);
        }
    }
}
