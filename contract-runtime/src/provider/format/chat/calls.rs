//! Joins the fragments of streamed calls. OpenAI numbers them; compatible servers may give every fragment
//! index 0 or none, repeat or omit ids, repeat names, and send a call once more.

use std::{collections::HashMap, mem};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::provider::{
    format::{
        reader::{Announced, Announcement, OnDelta},
        restated::{Arguments, is_placeholder, one_of, opens_object},
    },
    json::{Object, Raw, argument_text, is_blank},
};

#[derive(Deserialize)]
pub(super) struct CallDelta<'a> {
    index: Option<i64>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    function: Option<FunctionDelta<'a>>,
    /// Gemini's compatible endpoint puts its thought signature here.
    extra_content: Option<Raw>,
}

#[derive(Default, Deserialize)]
pub(super) struct FunctionDelta<'a> {
    pub(super) name: Option<String>,
    #[serde(borrow)]
    pub(super) arguments: Option<&'a RawValue>,
}

#[derive(Default)]
pub(super) struct Calls {
    partials: Vec<Partial>,
    by_index: HashMap<i64, usize>,
    by_id: HashMap<String, usize>,
    announced: Announced,
}

#[derive(Default)]
struct Partial {
    id: String,
    name: String,
    arguments: Arguments,
    extra_content: Option<Raw>,
    /// Set with the first arguments, since the name is whole by then.
    announcement: Option<Announcement>,
    /// The position of the call whose place in the stream it shares, and which it may only restate.
    twin_of: Option<usize>,
    /// The name came again after the arguments were whole: either an echo, or the head of a twin call.
    named_again: bool,
}

impl Calls {
    pub(super) fn len(&self) -> usize {
        self.partials.len()
    }

    pub(super) fn add(&mut self, delta: CallDelta<'_>, on_delta: OnDelta<'_>) {
        let function = delta.function.unwrap_or_default();
        let (id, name) = (argument_text(delta.id), function.name.unwrap_or_default());
        let arguments = argument_text(function.arguments);
        if id.is_empty() && name.is_empty() && arguments.is_empty() && delta.extra_content.is_none() {
            return;
        }
        let position =
            self.continued(delta.index, &id, &name).unwrap_or_else(|| self.begin(Partial::default()));
        let twin = self.partials.get_mut(position).and_then(|call| call.twin(&name, &arguments));
        let position = twin.map_or(position, |twin| self.begin(Partial { twin_of: Some(position), ..twin }));
        self.by_index.extend(delta.index.map(|index| (index, position)));
        let Some(call) = self.partials.get_mut(position) else { return };
        if !id.is_empty() {
            call.id.clone_from(&id);
            self.by_id.insert(id, position);
        }
        if call.name != name {
            call.name.push_str(&name);
        }
        let is_first = call.arguments.is_empty();
        let new = call.arguments.push(&arguments);
        if !(new.is_empty() || is_first && new == "{}") {
            let begin = || self.announced.begin(&call.id, &call.name, on_delta);
            call.announcement.get_or_insert_with(begin).pass_on(new, on_delta);
        }
        call.extra_content = delta.extra_content.or(call.extra_content.take());
    }

    fn begin(&mut self, call: Partial) -> usize {
        self.partials.push(call);
        self.partials.len() - 1
    }

    /// The position of the call that a fragment continues, or `None` if it begins one.
    fn continued(&self, index: Option<i64>, id: &str, name: &str) -> Option<usize> {
        let last = self.partials.len().checked_sub(1)?;
        let position = match index.map(|index| self.by_index.get(&index)) {
            Some(Some(&position)) => position,
            Some(None)
                if !id.is_empty() || !name.is_empty() || self.partials.last()?.arguments.is_closed() =>
            {
                return None;
            }
            _ => last,
        };
        let call = self.partials.get(position)?;
        let position = match (id, call.id.as_str()) {
            (new, old) if new.is_empty() || new == old => position,
            (_, "") if !call.arguments.is_closed() && (name.is_empty() || call.name.is_empty()) => position,
            (new, _) => *self.by_id.get(new)?,
        };
        let call = self.partials.get(position)?;
        // A name may come in pieces, but only under an id and ahead of the arguments.
        let name_is_open = call.name.is_empty() || (!call.id.is_empty() && call.arguments.is_empty());
        (name.is_empty() || name == call.name || name_is_open).then_some(position)
    }

    /// The calls, and what [`len`](Self::len) was once the last of them had begun.
    pub(super) fn finish(self) -> (Vec<Object>, usize) {
        let mut last_begun = 0;
        let mut calls: Vec<(Partial, String)> = Vec::new();
        // For each partial, the position in `calls` of the call that it turned out to be.
        let mut positions: Vec<usize> = Vec::new();
        for partial in self.partials {
            let arguments = partial.arguments.settled();
            if let Some(&position) = partial.twin_of.and_then(|twin| positions.get(twin))
                && let Some((first, known)) = calls.get_mut(position)
                && let Some(agreed) = first.restated_by(known, &partial, &arguments)
            {
                *known = agreed;
                first.extra_content = partial.extra_content.or(first.extra_content.take());
                positions.push(position);
            } else {
                positions.push(calls.len());
                calls.push((partial, arguments));
                last_begun = positions.len();
            }
        }
        let item = |(call, arguments): (Partial, String)| {
            let function = Object::new().with("name", &call.name).with("arguments", &arguments);
            let mut item =
                Object::new().with("id", &call.id).with("type", "function").with("function", &function);
            item.refresh("extra_content", call.extra_content.as_deref());
            item
        };
        (calls.into_iter().map(item).collect(), last_begun)
    }
}

impl Partial {
    /// The arguments of the one call that this and its twin are, or `None` if they are two calls.
    fn restated_by(&self, own: &str, twin: &Self, its: &str) -> Option<String> {
        // Without ids, two equal calls cannot be told from one that is sent twice. The model may have meant both.
        if is_blank(&self.id) {
            return None;
        }
        let agreed = one_of(own, its)?;
        // A twin without the id must repeat the very text, or fill in what was left empty.
        let is_same = twin.id == self.id || own == its || (is_placeholder(own) && its.contains(':'));
        is_same.then(|| agreed.into())
    }

    /// A second call to the same tool, if this one is whole and a fragment opens new arguments under its name.
    fn twin(&mut self, name: &str, arguments: &str) -> Option<Self> {
        self.named_again |= self.arguments.is_closed() && !name.is_empty();
        (opens_object(arguments) && mem::take(&mut self.named_again))
            .then(|| Self { name: self.name.clone(), ..Self::default() })
    }
}
