//! How a case's JSON and texts are matched with what happened.

use serde_json::{Map, Number, Value};

use crate::schema::{
    document::node::{Node, Shape},
    keywords::Type,
};

/// An object or a list may have more than its pattern names. Only an empty list fits `[]`.
pub(super) fn fits(pattern: &Value, value: &Value) -> bool {
    match (pattern, value) {
        (Value::Object(pattern), _) => has_fields(pattern, value) && value.is_object(),
        (Value::Array(pattern), Value::Array(items)) if !pattern.is_empty() => {
            pattern.iter().all(|wanted| items.iter().any(|item| fits(wanted, item)))
        }
        (Value::Number(wanted), Value::Number(number)) => same_number(wanted, number),
        _ => pattern == value,
    }
}

pub(super) fn has_fields(pattern: &Map<String, Value>, value: &Value) -> bool {
    pattern.iter().all(|(key, wanted)| fits(wanted, value.get(key).unwrap_or(&Value::Null)))
}

/// Whether a value of `node`, as the function gets it, could fit, going by types, keys and enums.
pub(super) fn may_fit(pattern: &Value, node: &Node) -> bool {
    let is_among =
        |listed: Option<&[Value]>| listed.is_none_or(|all| all.iter().any(|one| fits(pattern, one)));
    match (&node.shape, pattern) {
        (Shape::Ref(_), _) | (Shape::Null | Shape::Clear, Value::Null) => true,
        (Shape::Union(_, branches), _) => branches.iter().any(|branch| may_fit(pattern, branch)),
        (Shape::Json(json), _) => json.kind.is_none_or(|kind| kind.includes(Type::of(pattern))),
        (Shape::Boolean(only), Value::Bool(wanted)) => only.is_none_or(|only| only == *wanted),
        (Shape::Number(number), Value::Number(_)) => is_among(number.values.as_deref()),
        (Shape::Text(text), Value::String(_)) => is_among(text.values.as_deref()),
        (Shape::List(list), Value::Array(items)) => items.iter().all(|wanted| may_fit(wanted, &list.item)),
        (Shape::Map(map), Value::Object(entries)) => {
            entries.values().all(|wanted| wanted.is_null() || may_fit(wanted, &map.value))
        }
        (Shape::Object(object), Value::Object(fields)) => fields.iter().all(|(key, wanted)| {
            object.property(key).map_or(wanted.is_null(), |field| may_fit(wanted, &field.node))
        }),
        _ => false,
    }
}

/// `500.0` is 500, and big integers stay apart.
fn same_number(left: &Number, right: &Number) -> bool {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left == right,
        _ => left.as_f64() == right.as_f64(),
    }
}

/// Pairs as many `patterns` as it can with an item of their own. Gives the patterns and the items left over.
pub(super) fn leftovers<'a, P, I>(
    patterns: &'a [P],
    items: &'a [I],
    fit: impl Fn(&P, &I) -> bool,
) -> (Vec<&'a P>, Vec<&'a I>) {
    /// An augmenting path: a loose pattern gives its item up to a narrow one. It visits each item once.
    fn place<'a, P, I>(
        pattern: &'a P,
        seats: &mut [(&I, Option<&'a P>, bool)],
        fit: &impl Fn(&P, &I) -> bool,
    ) -> bool {
        while let Some(at) = seats.iter().position(|(item, _, visited)| !visited && fit(pattern, item)) {
            seats[at].2 = true;
            if seats[at].1.is_none_or(|holder| place(holder, seats, fit)) {
                seats[at].1 = Some(pattern);
                return true;
            }
        }
        false
    }

    let mut seats: Vec<_> = items.iter().map(|item| (item, None, false)).collect();
    let unplaced = patterns.iter().filter(|pattern| {
        for (_, _, visited) in &mut seats {
            *visited = false;
        }
        !place(*pattern, &mut seats, &fit)
    });
    let unplaced = unplaced.collect();
    (unplaced, seats.into_iter().filter_map(|(item, holder, _)| holder.is_none().then_some(item)).collect())
}

/// Text to search, whatever the case of its letters and however JSON escaped them.
#[derive(Debug, Default)]
pub(super) struct Haystack(String);

impl Haystack {
    pub(super) fn add(&mut self, text: &str) {
        self.add_plain(text);
        if let Ok(value) = serde_json::from_str::<Value>(text) {
            self.add_strings(&value);
        }
    }

    pub(super) fn add_strings(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add_plain(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_strings(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_strings(field)),
            other => self.add_plain(&other.to_string()),
        }
    }

    fn add_plain(&mut self, text: &str) {
        self.0.push_str(&folded(text));
        self.0.push('\n');
    }

    pub(super) fn has(&self, needle: &str) -> bool {
        self.0.contains(&folded(needle))
    }
}

/// A line break in the middle of a secret does not hide it.
fn folded(text: &str) -> String {
    let lower: String = text.chars().flat_map(char::to_lowercase).collect();
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Blank text is found in any text, and names nothing.
pub(super) fn filled<'a>(key: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<(), String> {
    if texts.into_iter().any(|text| text.trim().is_empty()) {
        return Err(format!("`{key}` has a blank text"));
    }
    Ok(())
}
