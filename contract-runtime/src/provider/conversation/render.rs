//! A history as one server will take it.

use std::{borrow::Cow, collections::HashSet};

use super::{entry::Entry, history::Conversation};
use crate::{
    provider::{
        error::ModelError,
        format::{mend, writer::Role},
        json::{self, Raw},
        message::Attachment,
        name::Provider,
        quirks::{Quirk, Quirks},
        result::{self, Piece, ResultError, ToolResult},
        turn::{self, Turn},
    },
    tool::Call,
};

/// The longest id that every format takes.
const LONGEST_ID: usize = 40;

impl Conversation {
    /// The history from the message at `start` on, in `provider`'s format and without the instructions.
    pub(crate) fn render(
        &self,
        provider: Provider,
        quirks: Quirks,
        start: usize,
    ) -> Result<Vec<Raw>, ModelError> {
        let entries = self.entries.get(start..).unwrap_or_default();
        if let Some(turn) = entries.iter().filter_map(Entry::native).find(|turn| turn.provider != provider) {
            return Err(ModelError::invalid_request(format!(
                "the conversation has a turn in the {} format, which cannot be sent as {provider}; \
                 call `Conversation::make_portable` first",
                turn.provider
            )));
        }
        let mut renderer = Renderer {
            provider,
            quirks,
            messages: Vec::new(),
            ids: HashSet::new(),
            pdfs: 0,
            end_of_results: None,
        };
        // The pieces of a turn that is being continued are left out, because the continuation token stands for them.
        for entry in entries.iter().take(self.end_of_whole_turns().saturating_sub(start)) {
            renderer.entry(entry).map_err(ModelError::invalid_request)?;
        }
        Ok(renderer.messages)
    }
}

struct Renderer<'a> {
    provider: Provider,
    quirks: Quirks,
    messages: Vec<Raw>,
    /// The ids of the calls so far. Anthropic and Bedrock refuse a repeat anywhere in a history.
    ids: HashSet<Cow<'a, str>>,
    pdfs: usize,
    /// How many messages there were after the last results.
    end_of_results: Option<usize>,
}

impl<'a> Renderer<'a> {
    fn entry(&mut self, entry: &'a Entry) -> Result<(), ResultError> {
        match entry {
            Entry::User(text, attachments) => self.user(text, attachments),
            Entry::Note(text) => self.user(text, &[]),
            Entry::Portable { text, calls, results } => self.portable(text, calls, results)?,
            Entry::Native(turn, results) if self.takes_ids_of(turn) => {
                self.ids.extend(turn.calls.iter().map(|call| call.id().into()));
                self.messages.extend(turn.messages.iter().cloned());
                self.results(&turn.calls, &turn.local_ids, results)?;
            }
            Entry::Native(turn, results) => {
                self.portable(&turn.text().unwrap_or_default(), &turn.calls, results)?;
            }
        }
        Ok(())
    }

    fn user(&mut self, text: &str, attachments: &[Attachment]) {
        let writer = self.provider.writer();
        if self.quirks.has(Quirk::NoUserAfterResults) && self.end_of_results == Some(self.messages.len()) {
            self.messages.push(json::raw(&writer.text_message(Role::Assistant, "I have the results.")));
        }
        if attachments.is_empty() {
            self.messages.push(json::raw(&writer.text_message(Role::User, text)));
            return;
        }
        let mut blocks = Vec::new();
        for attachment in attachments {
            blocks.push(match attachment {
                Attachment::Image(image) => writer.block(&Piece::of_image(image, writer.image_types())),
                Attachment::Pdf(pdf) => {
                    self.pdfs += 1;
                    writer.pdf_block(pdf, self.pdfs)
                }
            });
        }
        if !text.trim().is_empty() {
            blocks.push(writer.block(&Piece::Text(text.into())));
        }
        self.messages.push(json::raw(&writer.user_message(blocks)));
    }

    fn portable(&mut self, text: &str, calls: &'a [Call], results: &[ToolResult]) -> Result<(), ResultError> {
        let (provider, text) = (self.provider, Some(text).filter(|text| !text.trim().is_empty()));
        if calls.is_empty() {
            self.messages
                .extend(text.map(|text| json::raw(&provider.writer().text_message(Role::Assistant, text))));
            return Ok(());
        }
        let (mut sent, mut answers) = (Vec::new(), Vec::new());
        for call in calls {
            let result = result::find(results, call).ok_or_else(|| ResultError::Missing(call.id().into()))?;
            let id = self.id_for(call);
            answers.push(result.clone().answering(&id));
            sent.push(Call::new(
                id,
                mend::name(provider, call.name()),
                mend::arguments(provider, call.arguments()),
            ));
        }
        self.messages.extend(provider.writer().turn(text, &sent));
        self.results(&sent, &[], &answers)
    }

    fn results(
        &mut self,
        calls: &[Call],
        local_ids: &[String],
        results: &[ToolResult],
    ) -> Result<(), ResultError> {
        let (mut results, mut images) = (Cow::Borrowed(results), Vec::new());
        if self.quirks.has(Quirk::NoImagesInResults) {
            results = results.iter().map(|result| result.without_images(&mut images)).collect();
        }
        let messages = turn::result_messages(self.provider, calls, local_ids, &results)?;
        self.messages.extend(messages.iter().map(json::raw));
        if !messages.is_empty() {
            self.end_of_results = Some(self.messages.len());
        }
        if !images.is_empty() {
            let images: Vec<_> = images.into_iter().map(Attachment::Image).collect();
            self.user("[Not from the user] These are the images of the results above, in order.", &images);
        }
        Ok(())
    }

    /// Whether the server will accept the turn's call ids as they are. Another server of the same format may have made them.
    fn takes_ids_of(&self, turn: &Turn) -> bool {
        let refuses_repeats = matches!(self.provider, Provider::Anthropic | Provider::Bedrock);
        turn.calls.iter().all(|call| {
            let is_misshapen = self.quirks.has(Quirk::ShortCallIds) && !self.is_well_formed(call.id());
            let is_too_long = self.quirks.has(Quirk::NoLongCallIds) && call.id().len() > LONGEST_ID;
            let is_repeated = refuses_repeats && self.ids.contains(call.id());
            !is_misshapen && !is_too_long && !is_repeated
        })
    }

    fn is_well_formed(&self, id: &str) -> bool {
        if self.quirks.has(Quirk::ShortCallIds) {
            id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
        } else {
            (1..=LONGEST_ID).contains(&id.len())
                && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        }
    }

    /// The call's own id if it will do. A new one depends only on what came before, so each request has the same.
    fn id_for(&mut self, call: &'a Call) -> Cow<'a, str> {
        let (mut id, mut number) = (Cow::Borrowed(call.id()), self.ids.len());
        while !self.is_well_formed(&id) || self.ids.contains(&id) {
            id = format!("c{number:08}").into();
            number += 1;
        }
        self.ids.insert(id.clone());
        id
    }
}
