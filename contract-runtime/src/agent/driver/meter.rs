//! Estimates the tokens of a request whose server counts none.

use crate::provider::{Conversation, Model, Reply, Request, Usage, tokens_in};

/// Remembers the size of the history so far, so that each round measures only what is new.
#[derive(Default)]
pub(super) struct Meter {
    messages: usize,
    bytes: usize,
}

impl Meter {
    pub(super) fn estimate(&mut self, model: &dyn Model, request: Request<'_>, reply: &Reply) -> Usage {
        let conversation = request.conversation();
        let new = conversation.render(model.provider(), request.quirks(), self.messages).unwrap_or_default();
        self.bytes += new.iter().map(|message| message.get().len() + ",".len()).sum::<usize>();
        self.messages = conversation.messages().len();

        let instructions = Conversation::new().with_system(conversation.system().unwrap_or_default());
        let rest = request.with_conversation(&instructions).body(model.provider(), model.name());
        let turn = reply.turn().iter().map(|message| message.get().len()).sum::<usize>();
        Usage::new(
            tokens_in(self.bytes + rest.map_or(0, |body| body.len())),
            tokens_in(turn.max(reply.text().len())),
        )
    }
}
