//! Shortening a conversation, and moving it to another provider.

use super::{entry::Entry, history::Conversation};
use crate::{
    provider::{message::Attachment, result::ToolResult, usage::tokens_in},
    tool::Part,
};

/// About what providers charge for a large image, whatever its bytes.
const IMAGE_TOKENS: u64 = 1600;

/// A PDF's bytes are mostly fonts and pictures, so it counts for a tenth of as much text.
const PDF_DISCOUNT: usize = 10;

impl Conversation {
    /// Lets any provider continue it, by dropping what only the first one understands: reasoning, signatures and
    /// the records of the vendor's own tools. Text, calls and results stay, and calls may still be pending.
    ///
    /// ```
    /// use contract_runtime::{Provider, provider::{Conversation, Reply, Request}};
    ///
    /// let mut conversation = Conversation::new().with_user("Hello");
    /// conversation.push_reply(&Reply::from_text("Hi"));
    /// conversation.make_portable();
    /// assert!(Request::new(&conversation.with_user("Bye")).body(Provider::Gemini, "my-model").is_ok());
    /// ```
    pub fn make_portable(&mut self) {
        // Only its own provider can continue half a turn.
        self.entries.truncate(self.end_of_whole_turns());
        self.entries.iter_mut().for_each(Entry::make_portable);
    }

    /// Drops all but the last `count` [messages](Self::messages), and returns how many went.
    ///
    /// A turn and its results are one message. These stay whatever the count:
    ///
    /// - the last message;
    /// - a turn with pending calls, and all that follows it;
    /// - the user's message that led to the first turn that stays;
    /// - the refused answer before a request for a repair, and the note before a late result.
    ///
    /// Claude accepts its thinking only after the whole history that came before it. So if anything is dropped, the
    /// turns that have such thinking are [made portable](Self::make_portable).
    pub fn keep_last(&mut self, count: usize) -> usize {
        self.keep_from(self.entries.len().saturating_sub(count))
    }

    fn keep_from(&mut self, start: usize) -> usize {
        let mut start = start.min(self.start_of_open_turn());
        while start > 0 && self.needs_previous(start) {
            start -= 1;
        }
        let opener = self.opener_of(start);
        let dropped = start - usize::from(opener.is_some());
        if dropped == 0 {
            return 0;
        }
        if let Some(opener) = opener {
            self.entries.swap(opener, dropped);
        }
        self.entries.drain(..dropped);
        let whole_turns = self.end_of_whole_turns();
        for entry in &mut self.entries[..whole_turns] {
            if let Some(turn) = entry.native()
                && turn.parsed().any(|message| turn.provider.reader().is_bound_to_history(&message))
            {
                entry.make_portable();
            }
        }
        dropped
    }

    /// Drops the oldest messages as [`keep_last`](Self::keep_last) does, until the rest has at most so many
    /// [estimated tokens](Self::estimated_tokens) or no more can go. Returns how many went.
    pub fn trim_to(&mut self, tokens: u64) -> usize {
        self.keep_from(self.start_within(tokens))
    }

    /// Like [`trim_to`](Self::trim_to), but keeps the last turn that the model wrote and all after it. The model
    /// has yet to read that turn's results, and whatever followed them.
    pub(crate) fn trim_read_messages_to(&mut self, tokens: u64) -> usize {
        let is_written = |&position: &usize| {
            matches!(self.entries[position], Entry::Native(..) | Entry::Portable { .. })
                && !self.is_late_result(position)
        };
        let last_written = (0..self.end_of_whole_turns()).rfind(is_written).unwrap_or(0);
        self.keep_from(self.start_within(tokens).min(last_written))
    }

    /// The first entry from which the rest, with its opener, has at most so many tokens.
    fn start_within(&self, tokens: u64) -> usize {
        let (mut rest, mut opener) = (self.estimated_tokens(), 0);
        for (position, entry) in self.entries.iter().enumerate() {
            let size = entry_tokens(entry);
            if entry.is_from_user() {
                opener = 0;
            }
            if rest + opener <= tokens && (position == 0 || !self.needs_previous(position)) {
                return position;
            }
            if entry.is_from_user() {
                opener = size;
            }
            rest -= size;
        }
        self.entries.len()
    }

    /// Whether the entry at `position` makes no sense without the one before it.
    fn needs_previous(&self, position: usize) -> bool {
        self.is_late_result(position) || self.entries.get(position).is_some_and(Entry::is_repair_request)
    }

    /// The size of its messages, without the instructions: a token for every 3 bytes of text, 1,600 for an image,
    /// and for a PDF 1,600 and one for every 30 bytes of its Base64. No tokenizer is asked.
    #[must_use]
    pub fn estimated_tokens(&self) -> u64 {
        self.entries.iter().map(entry_tokens).sum()
    }

    /// The first entry that no trim may drop.
    fn start_of_open_turn(&self) -> usize {
        let last_turn = self.entries.iter().rposition(|entry| entry.exchange().is_some());
        match last_turn {
            Some(position) if self.pending_calls().next().is_some() => position,
            _ => self.end_of_whole_turns().saturating_sub(1),
        }
    }

    /// The user's message that must come before the entry at `start`, since providers want a user to begin.
    fn opener_of(&self, start: usize) -> Option<usize> {
        if self.entries.get(start).is_some_and(Entry::is_from_user) {
            return None;
        }
        self.entries[..start].iter().rposition(Entry::is_from_user)
    }
}

fn entry_tokens(entry: &Entry) -> u64 {
    let said = match entry {
        Entry::User(text, attachments) => {
            tokens_in(text.len()) + attachments.iter().map(attachment_tokens).sum::<u64>()
        }
        Entry::Note(text) => tokens_in(text.len()),
        Entry::Portable { text, calls, .. } => {
            let calls = calls.iter().map(|call| call.name().len() + call.arguments().len());
            tokens_in(text.len() + calls.sum::<usize>())
        }
        Entry::Native(turn, _) => tokens_in(turn.messages.iter().map(|message| message.get().len()).sum()),
    };
    let (_, results) = entry.exchange().unwrap_or_default();
    said + results.iter().map(result_tokens).sum::<u64>()
}

fn attachment_tokens(attachment: &Attachment) -> u64 {
    match attachment {
        Attachment::Image(_) => IMAGE_TOKENS,
        Attachment::Pdf(pdf) => IMAGE_TOKENS + tokens_in(pdf.base64().len() / PDF_DISCOUNT),
    }
}

fn result_tokens(result: &ToolResult) -> u64 {
    let parts = result.parts().iter().map(|part| match part {
        Part::Text(text) => tokens_in(text.len()),
        Part::Image(_) => IMAGE_TOKENS,
    });
    tokens_in(result.json().map_or(0, str::len)) + parts.sum::<u64>()
}
