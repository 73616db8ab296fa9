//! Which keywords are understood, what each looks like, and which type it applies to.

use serde_json::{Map, Value, json};

use super::{
    part::{Part, each},
    refuse,
};
use crate::schema::{
    SchemaError,
    strict::{
        node::{Node, Origin, Shape},
        numbers,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    fn named(name: &Value) -> Option<Self> {
        Some(match name.as_str()? {
            "null" => Self::Null,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "string" => Self::String,
            "array" => Self::Array,
            "object" => Self::Object,
            _ => return None,
        })
    }

    /// The narrowest type of a value.
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(number) if number.as_f64().is_some_and(|float| float.fract() == 0.0) => {
                Self::Integer
            }
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    pub(super) fn includes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Number, Self::Integer)
    }
}

/// Whether a keyword says nothing about which values are valid.
pub(super) fn is_annotation(keyword: &str) -> bool {
    keyword.starts_with("x-")
        || matches!(
            keyword,
            "$schema"
                | "$id"
                | "$comment"
                | "$defs"
                | "definitions"
                | "title"
                | "description"
                | "default"
                | "examples"
                | "example"
                | "deprecated"
                | "readOnly"
                | "writeOnly"
                | "discriminator"
                | "contentEncoding"
                | "contentMediaType"
        )
}

pub(super) fn count(value: &Value) -> Option<u64> {
    // `2.0` is a count too.
    value.as_u64().or_else(|| value.as_f64()?.to_string().parse().ok())
}

pub(super) fn refuse_unsupported(
    keywords: &Map<String, Value>,
    root: bool,
    path: &str,
) -> Result<(), SchemaError> {
    for (keyword, value) in keywords {
        let all = |test: fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(test));
        let (well_formed, expected) = match keyword.as_str() {
            "$id" if !root => {
                return refuse(path, "`$id` below the root changes what `$ref` means; remove it");
            }
            "type" => (
                Type::named(value).is_some() || all(|name| Type::named(name).is_some()),
                "the name of a JSON type, or a list of them",
            ),
            "$ref" | "pattern" | "format" | "description" => (value.is_string(), "a string"),
            "allOf" | "anyOf" | "oneOf" | "enum" | "prefixItems" => (value.is_array(), "a list"),
            "required" => (all(Value::is_string), "a list of names"),
            "properties" => (value.is_object(), "an object"),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                (value.as_f64().is_some(), "a finite number")
            }
            "multipleOf" => (value.as_f64().is_some_and(|step| step > 0.0), "a number above zero"),
            "minLength" | "maxLength" | "minItems" | "maxItems" => (count(value).is_some(), "a count"),
            "uniqueItems" => (value.is_boolean(), "true or false"),
            "const"
            | "items"
            | "additionalItems"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "patternProperties"
            | "propertyNames" => continue,
            "not" if *value == json!({"const": 0}) => continue,
            "nullable" => return refuse(path, "`nullable` is not JSON Schema; add \"null\" to `type`"),
            _ if is_annotation(keyword) => continue,
            _ => {
                let keyword = keyword.escape_debug();
                return refuse(
                    path,
                    format!(
                        "strict mode cannot enforce `{keyword}`; remove it, and check this in `validate`"
                    ),
                );
            }
        };
        if !well_formed {
            return refuse(path, format!("`{keyword}` must be {expected}"));
        }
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
    let declared = each(parts, "type").map(|names| {
        let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
        widest(names.iter().filter_map(Type::named))
    });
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
        (None, None) => refuse(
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
pub(super) fn refuse_idle(part: &Part<'_>, node: &Node, path: &str) -> Result<(), SchemaError> {
    for (keyword, value) in part.keywords {
        let (kind, plural) = match keyword.as_str() {
            "format" if value.as_str().is_some_and(numbers::is_format) => (Type::Number, "numbers"),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" | "not" => {
                (Type::Number, "numbers")
            }
            "minLength" | "maxLength" | "pattern" | "format" => (Type::String, "strings"),
            "minItems" | "maxItems" | "uniqueItems" => (Type::Array, "lists"),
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
        Shape::Union(_, branches) => branches.iter().any(|branch| admits(branch, kind)),
        _ => false,
    }
}
