//! The one traversal of a schema as JSON.
//!
//! It goes only where the keyword table says that a schema stands, so a constant or a property that is named `$ref`
//! is never taken for a keyword. It follows no reference: [`target`] does that.

use serde_json::{Map, Value};

use super::keywords::{Holds, Keyword, Role, Type};

/// Where a schema stands in its parent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place<'s> {
    pub(crate) keyword: &'static Keyword,
    pub(crate) key: Key<'s>,
}

/// Which of a keyword's schemas it is.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Key<'s> {
    Only,
    /// Its index, and how many there are.
    Index(usize, usize),
    Name(&'s str),
}

/// Lists the children of a schema, for either kind of borrow.
macro_rules! children {
    ($keywords:expr) => {{
        let mut found = Vec::new();
        for (name, value) in $keywords.into_iter().flatten() {
            let Some(keyword) = Keyword::named(name) else { continue };
            let at = |key| Place { keyword, key };
            match (keyword.holds, value) {
                (Holds::NamedSchemas, Value::Object(named)) => {
                    found.extend(named.into_iter().map(|(name, child)| (at(Key::Name(name)), child)));
                }
                // Draft 7 has a list under `items`.
                (Holds::Schemas | Holds::Schema, Value::Array(listed)) => {
                    let all = listed.len();
                    found.extend(
                        listed.into_iter().zip(0..).map(|(child, i)| (at(Key::Index(i, all)), child)),
                    );
                }
                (Holds::Schema, child) => found.push((at(Key::Only), child)),
                _ => {}
            }
        }
        found
    }};
}

/// The schemas directly inside `schema`, definitions included, in the order in which they are written.
pub(crate) fn children(schema: &Value) -> Vec<(Place<'_>, &Value)> {
    children!(schema.as_object())
}

pub(crate) fn children_mut(schema: &mut Value) -> Vec<(Place<'_>, &mut Value)> {
    children!(schema.as_object_mut())
}

/// Calls `change` on each schema object, parents first, so that it also sees the children that it has put in.
pub(crate) fn rewrite(root: &mut Value, change: &mut dyn FnMut(&mut Map<String, Value>)) {
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        if let Value::Object(keywords) = schema {
            change(keywords);
        }
        pending.extend(children_mut(schema).into_iter().rev().map(|(_, child)| child));
    }
}

impl<'s> Place<'s> {
    /// The name of the property whose schema stands here.
    pub(crate) fn property(self) -> Option<&'s str> {
        match (self.keyword.name, self.key) {
            ("properties", Key::Name(name)) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn is_definition(self) -> bool {
        self.keyword.role == Role::Frame
    }

    /// What stands at the same place in `counterpart`. Lists of different lengths have no place in common.
    pub(crate) fn within(self, counterpart: &Value) -> Option<&Value> {
        let held = counterpart.get(self.keyword.name)?;
        match self.key {
            Key::Only => Some(held),
            Key::Index(index, all) => held.as_array().filter(|listed| listed.len() == all)?.get(index),
            Key::Name(name) => held.get(name),
        }
    }

    /// The JSON pointer to here, given the parent's.
    pub(crate) fn pointer(self, parent: &str) -> String {
        let keyword = self.keyword.name;
        match self.key {
            Key::Only => format!("{parent}/{keyword}"),
            Key::Index(index, _) => format!("{parent}/{keyword}/{index}"),
            Key::Name(name) => format!("{parent}/{keyword}/{}", name.replace('~', "~0").replace('/', "~1")),
        }
    }

    /// The path for people, such as `rows[].labels`, given the parent's.
    pub(crate) fn path(self, parent: &str) -> String {
        match (self.property(), self.keyword.applies_to) {
            (Some(name), _) => join(parent, name),
            (None, Some(Type::Array)) => format!("{parent}[]"),
            (None, Some(Type::Object)) if self.keyword.name != "dependentSchemas" => join(parent, "*"),
            _ => parent.to_owned(),
        }
    }
}

/// The path of the property `name` in the object at `path`.
pub(crate) fn join(path: &str, name: &str) -> String {
    let name = name.escape_debug();
    if path.is_empty() { name.to_string() } else { format!("{path}.{name}") }
}

/// The address of the document that a reference leads to, which is empty for the same one, and the rest from `#` on.
pub(crate) fn split_address(reference: &str) -> (&str, &str) {
    match reference.find('#') {
        Some(at) => reference.split_at(at),
        None => (reference, "#"),
    }
}

/// A name for the target of `reference` that needs no escaping. `suffix` is added for as long as it `is_taken`.
pub(crate) fn unused_name(reference: &str, suffix: usize, is_taken: &dyn Fn(&str) -> bool) -> String {
    let last = reference.rsplit('/').next().unwrap_or_default();
    let mut name: String =
        last.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    while is_taken(&name) {
        name = format!("{name}_{suffix}");
    }
    name
}

/// The JSON pointer in a reference to the same document.
pub(crate) fn pointer(reference: &str) -> Option<String> {
    let mut pieces = reference.strip_prefix('#')?.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The schema in `root` that the value of a `$ref` leads to.
pub(crate) fn target<'s>(root: &'s Value, reference: &Value) -> Option<&'s Value> {
    root.pointer(&pointer(reference.as_str()?)?)
}
