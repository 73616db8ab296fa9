//! Joins the fragments of streamed calls. OpenAI numbers them; compatible servers may give every fragment
//! index 0 or none, repeat or omit ids, and repeat names.

use std::{collections::HashMap, mem};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::provider::json::{Object, Raw, argument_text, is_blank};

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
}

#[derive(Default)]
struct Partial {
    id: String,
    name: String,
    arguments: String,
    extra_content: Option<Raw>,
    nesting: Nesting,
    /// The name came again after the arguments were whole: either an echo, or the head of a twin call.
    named_again: bool,
}

impl Calls {
    pub(super) fn len(&self) -> usize {
        self.partials.len()
    }

    pub(super) fn add(&mut self, delta: CallDelta<'_>) {
        let function = delta.function.unwrap_or_default();
        let (id, name) = (argument_text(delta.id), function.name.unwrap_or_default());
        let arguments = argument_text(function.arguments);
        if id.is_empty() && name.is_empty() && arguments.is_empty() && delta.extra_content.is_none() {
            return;
        }
        let position =
            self.continued(delta.index, &id, &name).unwrap_or_else(|| self.begin(Partial::default()));
        let twin = self.partials.get_mut(position).and_then(|call| call.twin(&name, &arguments));
        let position = twin.map_or(position, |twin| self.begin(twin));
        self.by_index.extend(delta.index.map(|index| (index, position)));
        let Some(call) = self.partials.get_mut(position) else { return };
        if !id.is_empty() {
            call.id.clone_from(&id);
            self.by_id.insert(id, position);
        }
        if call.name != name {
            call.name.push_str(&name);
        }
        call.nesting.read(&arguments);
        call.arguments.push_str(&arguments);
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
            Some(None) if !id.is_empty() || !name.is_empty() || self.partials.last()?.nesting.closed => {
                return None;
            }
            _ => last,
        };
        let call = self.partials.get(position)?;
        let position = match (id, call.id.as_str()) {
            (new, old) if new.is_empty() || new == old => position,
            (_, "") if !call.nesting.closed && (name.is_empty() || call.name.is_empty()) => position,
            (new, _) => *self.by_id.get(new)?,
        };
        let call = self.partials.get(position)?;
        // A name may come in pieces, but only under an id and ahead of the arguments.
        let name_is_open = call.name.is_empty() || (!call.id.is_empty() && call.arguments.is_empty());
        (name.is_empty() || name == call.name || name_is_open).then_some(position)
    }

    pub(super) fn finish(self) -> Vec<Object> {
        let finish = |call: Partial| {
            let arguments = if is_blank(&call.arguments) { "{}" } else { &call.arguments };
            let function = Object::new().with("name", &call.name).with("arguments", arguments);
            let mut item =
                Object::new().with("id", &call.id).with("type", "function").with("function", &function);
            item.refresh("extra_content", call.extra_content.as_deref());
            item
        };
        self.partials.into_iter().map(finish).collect()
    }
}

impl Partial {
    /// A second call to the same tool, if this one is whole and a fragment opens new arguments under its name.
    fn twin(&mut self, name: &str, arguments: &str) -> Option<Self> {
        self.named_again |= self.nesting.closed && !name.is_empty();
        (!is_blank(arguments) && mem::take(&mut self.named_again))
            .then(|| Self { name: self.name.clone(), ..Self::default() })
    }
}

/// Follows JSON text far enough to tell where its outermost object closes, reading each byte once.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
    closed: bool,
}

impl Nesting {
    fn read(&mut self, text: &str) {
        for byte in text.bytes() {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => {
                    self.closed |= self.depth == 1;
                    self.depth = self.depth.saturating_sub(1);
                }
                _ => {}
            }
        }
    }
}
