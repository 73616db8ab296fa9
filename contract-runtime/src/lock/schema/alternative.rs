//! Takes a schema apart into alternatives that each have one type, and no references or unions.

use std::{collections::BTreeMap, slice};

use serde_json::Value;

use crate::schema::{
    keywords::{Holds, Keyword, LOCK, Role, Type, is_extension, one_or_many},
    visit,
};

/// The types of alternatives, each with its name in a sentence. An integer is a number with a constraint.
const KINDS: [(Type, &str); 6] = [
    (Type::Null, "null"),
    (Type::Boolean, "a boolean"),
    (Type::Number, "a number"),
    (Type::String, "a string"),
    (Type::Array, "a list"),
    (Type::Object, "an object"),
];

/// Whether a keyword may constrain values in a way that is not understood here.
pub(super) fn is_opaque(keyword: &str) -> bool {
    Keyword::known_to(LOCK, keyword).is_none()
}

fn is_prose(keyword: &str) -> bool {
    !is_extension(keyword)
        && Keyword::known_to(LOCK, keyword).is_some_and(|known| known.role == Role::Annotation)
}

pub(super) struct Alternative<'s> {
    pub(super) kind: Type,
    /// Schema objects that all hold.
    pub(super) parts: Vec<&'s Value>,
    /// The only values allowed, if they are listed.
    pub(super) values: Option<Vec<&'s Value>>,
    pub(super) properties: BTreeMap<&'s str, Vec<&'s Value>>,
    /// The properties that have one fixed value, in declared order.
    pub(super) tags: Vec<(&'s str, &'s Value)>,
    /// The parts of other lists of values that were merged into this one.
    merged: Vec<&'s Value>,
}

pub(super) fn alternatives<'s>(
    root: &'s Value,
    schemas: &[&'s Value],
    budget: &mut usize,
) -> Option<Vec<Alternative<'s>>> {
    /// What is still to be read on one way through the unions.
    #[derive(Clone)]
    enum Pending<'s> {
        Schema(&'s Value),
        Union(&'s [Value]),
    }

    let mut found: Vec<Alternative<'s>> = Vec::new();
    let mut ways = vec![(Vec::new(), schemas.iter().rev().copied().map(Pending::Schema).collect::<Vec<_>>())];
    while let Some((mut parts, mut pending)) = ways.pop() {
        *budget = budget.checked_sub(1)?;
        match pending.pop() {
            None => (KINDS.iter().filter_map(|(kind, _)| Alternative::new(*kind, &parts)))
                .for_each(|alternative| alternative.join(&mut found)),
            Some(Pending::Union(branches)) => {
                *budget = budget.checked_sub(branches.len() * (parts.len() + pending.len()))?;
                let way = |branch| (parts.clone(), [pending.as_slice(), &[Pending::Schema(branch)]].concat());
                ways.extend(branches.iter().rev().map(way));
            }
            Some(Pending::Schema(Value::Bool(false))) => {}
            Some(Pending::Schema(schema)) => {
                let unions = ["anyOf", "oneOf"].iter().filter_map(|keyword| schema.get(keyword)?.as_array());
                pending.extend(unions.map(|branches| Pending::Union(branches)));
                pending.extend(schema.get("allOf").into_iter().flat_map(one_or_many).map(Pending::Schema));
                if let Some(reference) = schema.get("$ref") {
                    pending.push(Pending::Schema(visit::target(root, reference)?));
                }
                parts.push(schema);
                ways.push((parts, pending));
            }
        }
    }
    Some(found)
}

fn listed(schema: &Value) -> Option<&[Value]> {
    schema.get("const").map(slice::from_ref).or_else(|| schema.get("enum").map(one_or_many))
}

impl<'s> Alternative<'s> {
    fn new(kind: Type, parts: &[&'s Value]) -> Option<Self> {
        let mut types = parts.iter().filter_map(|part| part.get("type")).map(one_or_many);
        types
            .all(|allowed| allowed.iter().filter_map(Type::named).any(|named| kind.includes(named)))
            .then_some(())?;

        let mut lists = parts.iter().filter_map(|part| listed(part));
        let mut values: Option<Vec<_>> =
            lists.next().map(|first| first.iter().filter(|value| kind.includes(Type::of(value))).collect());
        if let Some(values) = &mut values {
            lists.for_each(|list| values.retain(|value| list.iter().any(|listed| is_same(listed, value))));
        }
        if values.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }

        let (mut properties, mut tags) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let declared = parts
            .iter()
            .filter(|_| kind == Type::Object)
            .filter_map(|part| part.get("properties")?.as_object());
        for (name, schema) in declared.flatten() {
            properties.entry(name.as_str()).or_default().push(schema);
            if let Some([only]) = listed(schema) {
                tags.push((name.as_str(), only));
            }
        }
        let values = values.filter(|_| kind != Type::Null);
        Some(Self { kind, parts: parts.to_vec(), values, properties, tags, merged: Vec::new() })
    }

    /// Adds this to `found`. An enum is one list, even if each documented value has a branch of its own.
    fn join(self, found: &mut Vec<Self>) {
        let is_bare_list = |one: &Self| {
            let is_bare = |name: &String| match name.as_str() {
                "type" | "enum" | "const" => true,
                name => Keyword::known_to(LOCK, name).is_some_and(|known| known.applies_to.is_none()),
            };
            one.values.is_some() && one.keywords().all(is_bare)
        };
        match found.iter_mut().find(|other| other.kind == self.kind && is_bare_list(other)) {
            Some(other) if is_bare_list(&self) => {
                other.values.get_or_insert_default().extend(self.values.into_iter().flatten());
                other.merged.extend(self.parts);
            }
            _ => found.push(self),
        }
    }

    pub(super) fn each(&self, keyword: &str) -> impl Iterator<Item = &'s Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub(super) fn keywords(&self) -> impl Iterator<Item = &'s String> {
        self.parts.iter().filter_map(|part| part.as_object()).flat_map(serde_json::Map::keys)
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &'s str> {
        self.properties.keys().copied()
    }

    pub(super) fn tag(&self) -> Option<(&'s str, &'s Value)> {
        self.tags.first().copied()
    }

    pub(super) fn prose(&self) -> Vec<String> {
        let parts = self.parts.iter().chain(&self.merged);
        let mut prose = Vec::new();
        for (keyword, text) in parts.filter_map(|part| part.as_object()).flatten() {
            if is_prose(keyword) {
                prose.push(text.to_string().replace("\\r", ""));
            }
        }
        prose.sort();
        prose.dedup();
        prose
    }

    /// The parts that have subschemas, which stay the same however they are reached.
    pub(super) fn identity(&self) -> Vec<*const Value> {
        let holds_parts = |name: &String| {
            Keyword::known_to(LOCK, name).is_some_and(|known| {
                known.role == Role::Rule
                    && matches!(known.holds, Holds::Schema | Holds::Schemas | Holds::NamedSchemas)
            })
        };
        let parts = self
            .parts
            .iter()
            .filter(|part| part.as_object().is_some_and(|part| part.keys().any(holds_parts)));
        parts.map(|part| std::ptr::from_ref(*part)).collect()
    }

    /// Whether a keyword that is only compared as text, such as `not`, refers to a definition.
    pub(super) fn has_unread_reference(&self) -> bool {
        let unread = self.keywords().filter(|keyword| is_opaque(keyword));
        unread.flat_map(|keyword| self.each(keyword)).any(|value| value.to_string().contains("\"$ref\""))
    }

    pub(super) fn name(&self) -> String {
        if let Some(values) = &self.values {
            return values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        }
        match self.tag() {
            Some((_, value)) => format!("the variant {value}"),
            None if !self.properties.is_empty() => {
                format!("{{{}}}", self.fields().collect::<Vec<_>>().join(", "))
            }
            None => KINDS.iter().filter(|(kind, ..)| *kind == self.kind).map(|(.., name)| *name).collect(),
        }
    }
}

/// Equality that survives the file: reading a float back can change its last bit.
pub(crate) fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(l), Value::Number(r)) if l.is_f64() || r.is_f64() => {
            l.as_f64().zip(r.as_f64()).is_some_and(|(l, r)| (l - r).abs() <= l.abs() * 2.0 * f64::EPSILON)
        }
        (Value::Array(l), Value::Array(r)) => {
            l.len() == r.len() && l.iter().zip(r).all(|(l, r)| is_same(l, r))
        }
        (Value::Object(l), Value::Object(r)) => {
            l.len() == r.len() && l.iter().all(|(key, l)| r.get(key).is_some_and(|r| is_same(l, r)))
        }
        _ => left == right,
    }
}
