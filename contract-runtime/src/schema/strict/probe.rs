//! Asks a Rust type's parser about the few things that its schema does not show.
//!
//! A probe is a made-up value that reaches one node. It is decoded and dropped: no hook or tool runs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Map, Value, json};

use super::{
    SchemaError, StrictSchema,
    node::{Choice, Definition, Document, Length, List, Node, Numeric, Object, Origin, Property, Shape},
    numbers,
    walk::Trail,
};
use crate::schema::{InputSchema, Problems};

/// Decodes text into the Rust type. It goes through the checker, so that serde's code is compiled only once.
pub(super) type Parser = fn(&InputSchema, &str) -> Result<(), Problems>;

/// How many values one probe may hold.
const MAX_VALUES: usize = 10_000;

const MAX_DEPTH: usize = 48;

/// Refuses fields whose values serde would drop, or could never read.
pub(super) fn refuse_lost_values(document: &Document, parser: Parser) -> Result<(), SchemaError> {
    let mut untagged = Vec::new();
    document.visit(&mut |trail, node| match &node.shape {
        Shape::Union(Choice::Any, branches) => {
            let is_option = matches!(branches.as_slice(), [_, none] if none.shape == Shape::Null);
            untagged.extend((!is_option).then(|| trail.steps.clone()));
            Ok(())
        }
        Shape::Object(object) => object.properties.iter().enumerate().try_for_each(|(index, property)| {
            // A flattened `Option` shows in the schema only as fields that seem to have unstated defaults.
            if property.default.is_some() || !property.null_is_default(document) {
                return Ok(());
            }
            let trail = trail.to_property(index, &property.name);
            let wrong = if matches!(property.node.shape, Shape::Boolean(_)) { json!(0) } else { json!(true) };
            match refuses(document, parser, &trail, &wrong) {
                Some(false) if !takes_booleans(document, &property.node) => trail.refuse(
                    "serde drops a bad or partial value here without an error, as it does in a flattened \
                     `Option`; remove `flatten` or the `Option`",
                ),
                None => trail.refuse(
                    "this is either in a flattened `Option`, whose values serde can drop, or has a default that \
                     the schema does not give; remove `flatten`, or derive `Serialize` for the field's type",
                ),
                _ => Ok(()),
            }
        }),
        Shape::Number(number) if numbers::is_128_bits(number) => {
            let error = decode(document, parser, trail, None).and_then(Result::err).unwrap_or_default();
            // An untagged enum hides the cause, and may go on to a later variant.
            if error.contains("128 is not supported")
                || error.contains("did not match any variant")
                || untagged.iter().any(|steps| trail.steps.starts_with(steps))
            {
                return trail.refuse(
                    "serde cannot read a 128-bit integer inside `flatten`, `tag` or `untagged`; use a 64-bit one, \
                     or a string",
                );
            }
            Ok(())
        }
        _ => Ok(()),
    })
}

fn takes_booleans(document: &Document, node: &Node) -> bool {
    match &node.shape {
        Shape::Union(_, branches) => branches
            .iter()
            .any(|branch| matches!(branch.shape, Shape::Boolean(_)) || takes_booleans(document, branch)),
        Shape::Ref(index) => takes_booleans(document, document.definition(*index)),
        _ => false,
    }
}

/// Whether the parser objects to `odd` at the end of `trail`, or `None` if it fails before it gets there.
pub(super) fn refuses(document: &Document, parser: Parser, trail: &Trail, odd: &Value) -> Option<bool> {
    match decode(document, parser, trail, Some(odd))? {
        Ok(()) => Some(false),
        error => (error != decode(document, parser, trail, None)?).then_some(true),
    }
}

fn decode(
    document: &Document,
    parser: Parser,
    trail: &Trail,
    end: Option<&Value>,
) -> Option<Result<(), String>> {
    let value = Sampler { document, end, room: MAX_VALUES }.value(document.root(), Some(&trail.steps), 0)?;
    let definitions = vec![Definition { name: String::new(), node: describe(&value) }];
    let schema =
        InputSchema::compile(StrictSchema::written(Document { origin: Origin::Rust, definitions })).ok()?;
    let result = catch_unwind(AssertUnwindSafe(|| parser(&schema, &value.to_string()))).ok()?;
    // A position in the text moves with the length of the odd value, and must not look like another error.
    let cause = |message: &str| message.split(" at line ").next().unwrap_or_default().to_owned();
    Some(
        result.map_err(|problems| problems.listed().iter().map(|problem| cause(problem.message())).collect()),
    )
}

/// A schema that lets `value` through to serde.
fn describe(value: &Value) -> Node {
    Node::from(match value {
        Value::Null => Shape::Null,
        Value::Bool(_) => Shape::Boolean(None),
        Value::Number(number) => {
            Shape::Number(Box::new(Numeric { integer: !number.is_f64(), ..Numeric::default() }))
        }
        Value::String(_) => Shape::Text(Box::default()),
        Value::Array(items) => {
            let mut kinds: Vec<_> = items.iter().map(describe).chain([Shape::Null.into()]).collect();
            kinds.dedup();
            let item = Shape::Union(Choice::Any, kinds).into();
            Shape::List(Box::new(List { item, length: Length::default(), unique: false, tuple: false }))
        }
        Value::Object(members) => {
            let properties = members.iter().map(|(name, value)| Property::required(name, describe(value)));
            Shape::Object(Object { properties: properties.collect(), denies_unknown: true })
        }
    })
}

/// Makes the smallest value that serde is likely to take.
struct Sampler<'a> {
    document: &'a Document,
    /// What stands at the end of the trail, in place of an ordinary value.
    end: Option<&'a Value>,
    room: usize,
}

impl Sampler<'_> {
    /// `steps` is the rest of the trail, if this node is on it.
    fn value(&mut self, node: &Node, steps: Option<&[usize]>, depth: usize) -> Option<Value> {
        self.room = self.room.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        if let (Some([]), Some(end)) = (steps, self.end) {
            return Some(end.clone());
        }
        let next = steps.and_then(<[usize]>::split_first);
        let rest = next.map(|(_, rest)| rest);
        Some(match &node.shape {
            Shape::Null => Value::Null,
            Shape::Boolean(only) => only.unwrap_or_default().into(),
            Shape::Number(number) => match &number.values {
                Some(values) => values.first()?.clone(),
                None => number.min.as_ref().and_then(|min| min.value.as_u64()).unwrap_or(1).max(1).into(),
            },
            Shape::Text(text) => match &text.values {
                Some(values) => values.first()?.clone(),
                None => example(text.format.as_deref()).into(),
            },
            Shape::List(list) => {
                let items = (0..list.length.min.max(next.is_some().into()))
                    .map(|position| self.value(&list.item, rest.filter(|_| position == 0), depth + 1));
                items.collect::<Option<_>>()?
            }
            Shape::Object(object) => {
                // The trail comes first, so that no other field can fail before it, and before any tag.
                let mut members = Map::new();
                if let Some(property) = next.and_then(|(&index, _)| object.properties.get(index)) {
                    members.insert(property.name.clone(), self.value(&property.node, rest, depth + 1)?);
                }
                for property in &object.properties {
                    if !members.contains_key(&property.name) && !property.null_is_default(self.document) {
                        members.insert(property.name.clone(), self.value(&property.node, None, depth + 1)?);
                    }
                }
                members.into()
            }
            Shape::Union(_, branches) => match next {
                Some((&index, _)) => self.value(branches.get(index)?, rest, depth)?,
                None if self.document.is_nullable(node) => Value::Null,
                None => {
                    let mut smallest_first: Vec<_> = branches.iter().collect();
                    smallest_first.sort_by_key(|branch| is_recursive(branch));
                    smallest_first.into_iter().find_map(|branch| self.value(branch, None, depth))?
                }
            },
            Shape::Ref(index) => self.value(self.document.definition(*index), steps, depth + 1)?,
        })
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
