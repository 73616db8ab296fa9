//! Makes up the smallest value that reaches one node and that serde is likely to take.

use serde_json::Value;

use super::{
    node::{Document, Node, Object, Shape},
    walk::Trail,
};

/// How many values one sample may hold.
const MAX_VALUES: usize = 10_000;

const MAX_DEPTH: usize = 48;

/// What stands at the end of the trail.
#[derive(Clone, Copy)]
pub(super) enum End<'a> {
    Ordinary,
    Json(&'a str),
    /// The property, twice over.
    Twice(&'a str),
    /// The property is left out.
    Absent,
}

/// Which properties are written besides those on the trail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Siblings {
    /// All that serde could miss.
    All,
    Tags,
}

pub(super) fn text(document: &Document, trail: &Trail, end: End<'_>, siblings: Siblings) -> Option<String> {
    Sampler { document, end, siblings, room: MAX_VALUES }.value(document.root(), Some(&trail.steps), 0)
}

struct Sampler<'a> {
    document: &'a Document,
    end: End<'a>,
    siblings: Siblings,
    room: usize,
}

impl Sampler<'_> {
    /// `steps` is the rest of the trail, if this node is on it.
    fn value(&mut self, node: &Node, steps: Option<&[usize]>, depth: usize) -> Option<String> {
        self.room = self.room.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        if let (Some([]), End::Json(json) | End::Twice(json)) = (steps, self.end) {
            return Some(json.to_owned());
        }
        let next = steps.and_then(<[usize]>::split_first);
        let rest = next.map(|(_, rest)| rest);
        Some(match &node.shape {
            Shape::Null => "null".into(),
            Shape::Boolean(only) => only.unwrap_or_default().to_string(),
            Shape::Number(number) => match &number.values {
                Some(values) => values.first()?.to_string(),
                None => {
                    number.min.as_ref().and_then(|min| min.value.as_u64()).unwrap_or(1).max(1).to_string()
                }
            },
            Shape::Text(text) => match &text.values {
                Some(values) => values.first()?.to_string(),
                None => format!("\"{}\"", example(text.format.as_deref())),
            },
            Shape::List(list) => {
                let items = (0..list.length.min.max(next.is_some().into()))
                    .map(|position| self.value(&list.item, rest.filter(|_| position == 0), depth + 1));
                format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(","))
            }
            Shape::Object(object) => self.object(object, next, depth + 1)?,
            Shape::Union(_, branches) => match next {
                Some((&index, _)) => self.value(branches.get(index)?, rest, depth)?,
                None if self.document.is_nullable(node) => "null".into(),
                None => {
                    let mut smallest_first: Vec<_> = branches.iter().collect();
                    smallest_first.sort_by_key(|branch| is_recursive(branch));
                    smallest_first.into_iter().find_map(|branch| self.value(branch, None, depth))?
                }
            },
            Shape::Ref(index) => self.value(self.document.definition(*index), steps, depth + 1)?,
        })
    }

    fn object(&mut self, object: &Object, next: Option<(&usize, &[usize])>, depth: usize) -> Option<String> {
        let member = |name: &str, value: String| format!("{}:{value}", Value::from(name));
        let mut members = Vec::new();
        // The trail comes first, so that no other field can fail before it, and before any tag.
        if let Some((&index, rest)) = next {
            let property = object.properties.get(index)?;
            let times = match (rest, self.end) {
                ([], End::Absent) => 0,
                ([], End::Twice(_)) => 2,
                _ => 1,
            };
            for _ in 0..times {
                members.push(member(&property.name, self.value(&property.node, Some(rest), depth)?));
            }
        }
        for (index, property) in object.properties.iter().enumerate() {
            let is_wanted = match self.siblings {
                Siblings::All => !property.null_is_hidden(self.document),
                Siblings::Tags => property.facts.is_tag,
            };
            if is_wanted && next.is_none_or(|(&on_trail, _)| on_trail != index) {
                members.push(member(&property.name, self.value(&property.node, None, depth)?));
            }
        }
        Some(format!("{{{}}}", members.join(",")))
    }
}

fn is_recursive(node: &Node) -> bool {
    match &node.shape {
        Shape::Ref(_) => true,
        Shape::List(list) => list.length.min > 0 && is_recursive(&list.item),
        Shape::Object(object) => object.properties.iter().any(|property| is_recursive(&property.node)),
        Shape::Union(_, branches) => branches.iter().all(is_recursive),
        _ => false,
    }
}

fn example(format: Option<&str>) -> &'static str {
    match format.unwrap_or_default() {
        "date" => "2030-01-31",
        "date-time" => "2030-01-31T14:30:00Z",
        "partial-date-time" => "2030-01-31T14:30:00",
        "zoned-date-time" => "2030-01-31T14:30:00+00:00[UTC]",
        "partial-time" => "14:30:00",
        "time" => "14:30:00Z",
        "duration" => "PT1S",
        "email" => "a@example.com",
        "uri" => "https://example.com/",
        "ip" | "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        _ => "1",
    }
}
