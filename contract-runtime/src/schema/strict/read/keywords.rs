//! Refuses keywords that strict mode cannot carry over, and finds the types that the others allow.

use serde_json::{Map, Value, json};

use super::{
    part::{Part, each},
    reader::{refuse, refuse_as},
};
use crate::schema::{
    document::{
        node::{Node, Origin, Shape},
        numbers,
    },
    error::{Obstacle, SchemaError},
    keywords::{Holds, Keyword, STRICT, Type, one_or_many},
};

pub(super) fn refuse_unsupported(
    keywords: &Map<String, Value>,
    root: bool,
    path: &str,
) -> Result<(), SchemaError> {
    for (name, value) in keywords {
        let reason = match (name.as_str(), Keyword::known_to(STRICT, name)) {
            ("$id", _) if !root => "`$id` below the root changes what `$ref` means; remove it".into(),
            // schemars describes a signed `NonZero` so.
            ("not", _) if *value == json!({"const": 0}) => continue,
            ("nullable", _) => "`nullable` is not JSON Schema; add \"null\" to `type`".into(),
            (_, Some(keyword)) => match keyword.expected_instead_of(value) {
                Some(expected) => format!("`{name}` must be {expected}"),
                None => continue,
            },
            (_, None) => {
                let name = name.escape_debug();
                format!("strict mode cannot enforce `{name}`; remove it, and check this in `validate`")
            }
        };
        return refuse(path, reason);
    }
    Ok(())
}

/// The types that all `parts` allow.
pub(super) fn types(
    parts: &[Part<'_>],
    values: Option<&[Value]>,
    origin: Origin,
    path: &str,
) -> Result<Vec<Type>, SchemaError> {
    let declared = each(parts, "type").map(|names| widest(one_or_many(names).iter().filter_map(Type::named)));
    let common = declared.reduce(|left, right| {
        let within = |kinds: &[Type], kind: Type| kinds.iter().any(|outer| outer.includes(kind));
        widest(left.iter().chain(&right).copied().filter(|&kind| within(&left, kind) && within(&right, kind)))
    });
    match (common, values) {
        (Some(mut types), Some(values)) => {
            types.retain(|kind| values.iter().any(|value| kind.includes(Type::of(value))));
            Ok(types)
        }
        (Some(types), None) => Ok(types),
        (None, Some(values)) => Ok(widest(values.iter().map(Type::of))),
        (None, None) if each(parts, "properties").next().is_some() => Ok(vec![Type::Object]),
        (None, None) => refuse_as(
            Obstacle::Shape,
            path,
            match origin {
                Origin::Rust => {
                    "strict mode cannot express \"any value\", such as `serde_json::Value`; use a struct or an \
                     enum, or a `String` that holds JSON"
                }
                Origin::RunTime => "strict mode cannot express \"any value\"; give it a `type`",
            },
        ),
    }
}

/// The types without repeats, and without `integer` beside `number`.
fn widest(kinds: impl Iterator<Item = Type>) -> Vec<Type> {
    let mut types: Vec<Type> = Vec::new();
    for kind in kinds {
        if !types.iter().any(|known| known.includes(kind)) {
            types.retain(|known| !kind.includes(*known));
            types.push(kind);
        }
    }
    types
}

/// Refuses a constraint that applies to none of the node's types. Its author expects it to do something.
pub(super) fn refuse_idle(part: &Part<'_>, node: &Node, path: &str, adapts: bool) -> Result<(), SchemaError> {
    for (keyword, value) in part.keywords {
        let Some(known) = Keyword::named(keyword).filter(|_| !(adapts && keyword == "not")) else { continue };
        let is_for_numbers =
            keyword == "not" || (keyword == "format" && value.as_str().is_some_and(numbers::is_format));
        let (kind, plural) = match known.applies_to {
            _ if is_for_numbers => (Type::Number, "numbers"),
            Some(Type::Number) => (Type::Number, "numbers"),
            Some(Type::String) => (Type::String, "strings"),
            Some(Type::Array) if matches!(known.holds, Holds::Count | Holds::Flag) => (Type::Array, "lists"),
            _ => continue,
        };
        if !admits(node, kind) {
            let fix = match node.shape {
                Shape::List(_) => "put it on the items, with `inner(..)` in Rust",
                _ => "remove it, or change the type",
            };
            return refuse(path, format!("`{keyword}: {value}` applies only to {plural}; {fix}"));
        }
    }
    Ok(())
}

fn admits(node: &Node, kind: Type) -> bool {
    match &node.shape {
        Shape::Number(_) => kind == Type::Number,
        Shape::Text(_) => kind == Type::String,
        Shape::List(_) => kind == Type::Array,
        Shape::Json(json) => json.kind.is_none_or(|held| held == kind),
        Shape::Union(_, branches) => branches.iter().any(|branch| admits(branch, kind)),
        _ => false,
    }
}
