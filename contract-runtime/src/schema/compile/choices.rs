//! `enum` and `const`.

use std::slice;

use foldhash::quality::RandomState;
use serde_json::Value;

use super::keywords::Keywords;
use crate::schema::{
    node::{Choices, Kinds, Names},
    text::{
        canonical::{Numbers, form},
        decimal::Decimal,
        equality::Hashes,
        tokens::Tokens,
    },
};

/// The values that both keywords allow, if either is there.
pub(super) fn read(keywords: Keywords<'_>, seed: &RandomState) -> Result<Option<Box<Choices>>, String> {
    let values = match (keywords.read("enum", "a list", Value::as_array)?, keywords.get("const")) {
        (None, None) => return Ok(None),
        (Some(values), None) => values.as_slice(),
        (Some(values), Some(only)) if !is_among(values, only) => &[],
        (_, Some(only)) => slice::from_ref(only),
    };
    let (mut strings, mut others, mut listed) = (Vec::new(), Vec::new(), Vec::new());
    for value in values {
        let text = Box::<str>::from(value.to_string());
        match value.as_str() {
            Some(string) => strings.push(string.into()),
            None => others.push((Hashes::default().next(&mut Tokens::new(&text, 0), seed), text.clone())),
        }
        listed.push(text);
    }
    others.sort_unstable();
    Ok(Some(Box::new(Choices { strings: Names::new(strings), others, listed })))
}

/// By canonical forms, since `==` on values tells `1` from `1.0`.
fn is_among(values: &[Value], wanted: &Value) -> bool {
    let canonical = |value: &Value| form(&value.to_string(), 0, Numbers::Exact);
    let wanted = canonical(wanted);
    values.iter().any(|value| canonical(value) == wanted)
}

/// The types that the values have.
pub(super) fn kinds(choices: &Choices) -> Kinds {
    let mut kinds = Kinds::NONE;
    for text in &choices.listed {
        let kind = text.bytes().next().map_or(Kinds::NONE, Kinds::starting_with);
        let is_integer = kind == Kinds::NUMBER && Decimal::new(text).is_integer();
        kinds = kinds | if is_integer { Kinds::INTEGER } else { kind };
    }
    kinds
}
