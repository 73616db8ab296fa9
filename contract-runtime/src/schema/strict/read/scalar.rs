//! Reads nulls, booleans, numbers and strings.

use std::{cmp::Ordering, collections::HashSet};

use serde_json::{Value, json};

use super::{
    part::{Part, each},
    reader::{Read, refuse, refuse_as},
};
use crate::schema::{
    document::{
        node::{Bound, Length, Numeric, Shape, Text, is_empty_range, spelling},
        numbers,
    },
    error::{Obstacle, SchemaError},
    keywords::{Type, count},
};

/// The values that every `enum` and `const` allows, if there is any.
pub(super) fn values(parts: &[Part<'_>], path: &str) -> Read<Vec<Value>> {
    let constants = each(parts, "const").map(std::slice::from_ref);
    let mut common: Option<Vec<Value>> = None;
    for listed in each(parts, "enum").filter_map(Value::as_array).map(Vec::as_slice).chain(constants) {
        if listed.iter().any(|value| value.is_array() || value.is_object()) {
            return refuse_as(
                Obstacle::Shape,
                path,
                "`enum` and `const` may hold only strings, numbers, booleans and null; describe the shape instead",
            );
        }
        let mut allowed: HashSet<_> = listed.iter().map(spelling).collect();
        common.get_or_insert_with(|| listed.to_vec()).retain(|value| allowed.remove(&spelling(value)));
    }
    Ok(common)
}

pub(super) fn read(kind: Type, parts: &[Part<'_>], values: Option<&[Value]>, path: &str) -> Read<Shape> {
    let values: Option<Vec<_>> =
        values.map(|values| values.iter().filter(|value| kind.includes(Type::of(value))).cloned().collect());
    let formats = |numeric: bool| {
        let formats = each(parts, "format")
            .filter(move |name| name.as_str().is_some_and(numbers::is_format) == numeric);
        Ok(only(formats, "format", path)?.and_then(Value::as_str).map(str::to_owned))
    };
    Ok(Some(match kind {
        Type::Boolean => {
            Shape::Boolean(if let Some([only]) = values.as_deref() { only.as_bool() } else { None })
        }
        Type::Integer | Type::Number => {
            let format = formats(true)?;
            let number = Numeric {
                integer: kind == Type::Integer || format.as_deref().is_some_and(|name| name.contains("int")),
                format,
                values,
                min: bound(parts, ["minimum", "exclusiveMinimum"], Ordering::Greater),
                max: bound(parts, ["maximum", "exclusiveMaximum"], Ordering::Less),
                multiple_of: only(each(parts, "multipleOf"), "multipleOf", path)?
                    .and_then(Value::as_number)
                    .cloned(),
                nonzero: each(parts, "not").any(|not| *not == json!({"const": 0})),
                amount: None,
            };
            let (min, max) = numbers::range(&number);
            if is_empty_range(min.as_ref(), max.as_ref()) {
                return refuse(path, "no number of its type is within its range; correct the bounds");
            }
            Shape::Number(Box::new(number))
        }
        Type::String => Shape::Text(Box::new(Text {
            values,
            length: length(parts, ["minLength", "maxLength"], path)?,
            pattern: only(each(parts, "pattern"), "pattern", path)?
                .and_then(Value::as_str)
                .map(str::to_owned),
            format: formats(false)?,
            amount: None,
        })),
        _ => Shape::Null,
    }))
}

/// The value of a keyword that cannot be written twice.
fn only<'s>(mut values: impl Iterator<Item = &'s Value>, keyword: &str, path: &str) -> Read<&'s Value> {
    let first = values.next();
    if let Some(first) = first
        && let Some(second) = values.find(|value| *value != first)
    {
        let reason =
            format!("it has both `{keyword}: {first}` and `{keyword}: {second}`; write one that covers both");
        return refuse(path, reason);
    }
    Ok(first)
}

/// The tightest bound on one side. `inward` is `Greater` for the lower side.
fn bound(parts: &[Part<'_>], [inclusive, exclusive]: [&str; 2], inward: Ordering) -> Option<Bound> {
    let bounds = [(inclusive, false), (exclusive, true)].into_iter().flat_map(|(keyword, exclusive)| {
        let values = each(parts, keyword).filter_map(Value::as_number);
        values.map(move |value| Bound { value: value.clone(), exclusive, from_type: false })
    });
    bounds.reduce(|tightest, bound| if bound.is_tighter(&tightest, inward) { bound } else { tightest })
}

pub(super) fn length(parts: &[Part<'_>], [min, max]: [&str; 2], path: &str) -> Result<Length, SchemaError> {
    let length = Length {
        min: each(parts, min).filter_map(count).max().unwrap_or(0),
        max: each(parts, max).filter_map(count).min(),
    };
    if length.min > length.most() {
        return refuse(path, format!("`{min}` is above `{max}`, so nothing fits; correct the bounds"));
    }
    Ok(length)
}
