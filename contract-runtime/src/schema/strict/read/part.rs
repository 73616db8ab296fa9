//! One schema object among those that hold at once.

use serde_json::{Map, Value};

use crate::schema::document::node::Choice;

/// What a part costs even when it says nothing.
const BASE_SIZE: usize = 64;

/// Its keywords have been checked to be well formed.
#[derive(Clone)]
pub(super) struct Part<'s> {
    pub(super) keywords: &'s Map<String, Value>,
    /// Its `$ref`, until the target has joined the list.
    pub(super) reference: Option<&'s str>,
    any_of: Option<&'s [Value]>,
    one_of: Option<&'s [Value]>,
    /// About how many bytes it adds to the schema, not counting its subschemas.
    pub(super) size: usize,
}

impl<'s> Part<'s> {
    pub(super) fn new(keywords: &'s Map<String, Value>) -> Self {
        let branches = |keyword| keywords.get(keyword).and_then(Value::as_array).map(Vec::as_slice);
        let sizes = keywords.iter().map(|(keyword, value)| match keyword.as_str() {
            "description" | "title" | "default" | "examples" | "enum" | "const" | "pattern" | "format"
            | "required" | "type" | "$ref" => size(value),
            _ => keyword.len(),
        });
        Self {
            keywords,
            reference: keywords.get("$ref").and_then(Value::as_str),
            any_of: branches("anyOf"),
            one_of: branches("oneOf"),
            size: BASE_SIZE + sizes.sum::<usize>(),
        }
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&'s Value> {
        self.keywords.get(keyword)
    }

    pub(super) fn list(&self, keyword: &str) -> &'s [Value] {
        self.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The next of its unions that has not been split into branches.
    pub(super) fn take_union(&mut self) -> Option<(Choice, &'s [Value])> {
        let one_of = self.one_of.take().map(|branches| (Choice::One, branches));
        one_of.or_else(|| self.any_of.take().map(|branches| (Choice::Any, branches)))
    }

    pub(super) fn has_union(&self) -> bool {
        self.any_of.is_some() || self.one_of.is_some()
    }

    /// Its annotations as paragraphs, since a description is the only one that every provider takes.
    pub(super) fn prose(&self, titled: bool) -> Vec<String> {
        let text = |keyword| self.get(keyword).and_then(Value::as_str).map(str::to_owned);
        let deprecated = self.get("deprecated").is_some_and(|value| value == true);
        let examples: Vec<_> = self.list("examples").iter().map(Value::to_string).collect();
        let paragraphs = [
            text("title").filter(|_| titled),
            text("description"),
            deprecated.then(|| "Deprecated.".to_owned()),
            (!examples.is_empty()).then(|| format!("For example: {}", examples.join(", "))),
        ];
        paragraphs.into_iter().flatten().filter(|paragraph| !paragraph.trim().is_empty()).collect()
    }
}

/// Every value of `keyword` among `parts`.
pub(super) fn each<'s>(parts: &[Part<'s>], keyword: &str) -> impl Iterator<Item = &'s Value> {
    parts.iter().filter_map(move |part| part.get(keyword))
}

/// About how many bytes its JSON has.
pub(super) fn size(value: &Value) -> usize {
    let (mut total, mut pending) = (0, vec![value]);
    while let Some(value) = pending.pop() {
        total += 8;
        match value {
            Value::String(text) => total += text.len(),
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => {
                total += members.keys().map(String::len).sum::<usize>();
                pending.extend(members.values());
            }
            _ => {}
        }
    }
    total
}
