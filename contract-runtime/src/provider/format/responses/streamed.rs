use std::collections::HashMap;

use crate::provider::{
    format::{
        reader::{Announced, Announcement, OnDelta},
        restated::{Arguments, is_placeholder},
    },
    json::{Object, argument_text},
};

/// What the events between a call's beginning and its end have said.
#[derive(Default)]
pub(super) struct Streamed {
    calls: Vec<StreamedCall>,
    by_id: HashMap<String, usize>,
    by_index: HashMap<Option<u64>, usize>,
    announced: Announced,
}

#[derive(Default)]
struct StreamedCall {
    announcement: Announcement,
    pieces: Arguments,
    whole: String,
}

impl Streamed {
    pub(super) fn begin(&mut self, index: Option<u64>, item: &Object, on_delta: OnDelta<'_>) {
        let id = item.label("id");
        if !id.is_empty() {
            self.by_id.insert(id, self.calls.len());
        }
        self.by_index.insert(index, self.calls.len());
        let announcement = self.announced.begin(&item.label("call_id"), &item.label("name"), on_delta);
        self.calls.push(StreamedCall { announcement, ..StreamedCall::default() });
    }

    /// Some servers give an item a new id in each event, and others give all items one index.
    pub(super) fn find(&self, id: &str, index: Option<u64>) -> Option<usize> {
        self.by_id.get(id).or(self.by_index.get(&index)).copied()
    }

    pub(super) fn add_piece(&mut self, id: &str, index: Option<u64>, piece: &str, on_delta: OnDelta<'_>) {
        if let Some(call) = self.find(id, index).and_then(|position| self.calls.get_mut(position)) {
            call.announcement.pass_on(call.pieces.push(piece), on_delta);
        }
    }

    pub(super) fn set_whole(&mut self, id: &str, index: Option<u64>, arguments: String) {
        if let Some(call) = self.find(id, index).and_then(|position| self.calls.get_mut(position)) {
            call.whole = arguments;
        }
    }

    /// A call that came without its arguments gets them from the final response or from its own events.
    pub(super) fn completed(&self, item: Object, call: Option<usize>, listed: Option<&Object>) -> Object {
        if item.label("type") != "function_call" || !is_placeholder(&arguments_of(&item)) {
            return item;
        }
        let listed = listed
            .filter(|listed| ["call_id", "name"].iter().all(|key| listed.label(key) == item.label(key)));
        let call = call.and_then(|position| self.calls.get(position));
        let sources = [
            listed.map(arguments_of),
            call.map(|call| call.whole.clone()),
            call.map(|call| call.pieces.settled()),
        ];
        match sources.into_iter().flatten().find(|arguments| !is_placeholder(arguments)) {
            Some(arguments) => item.with("arguments", &arguments),
            None => item,
        }
    }
}

pub(super) fn arguments_of(item: &Object) -> String {
    argument_text(item.get("arguments"))
}
