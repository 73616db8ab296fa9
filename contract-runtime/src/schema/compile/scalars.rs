//! The rules for strings and numbers.

use std::cmp::Ordering;

use serde_json::Value;

use super::{
    compiler::Purpose,
    keywords::{Keywords, malformed, strings},
};
use crate::schema::{
    formats::{Format, integer_range},
    keywords::TYPE_BOUNDS,
    node::{Bound, Count, ExactRules, Float, Kinds, NumberRules, StringRules},
    pattern::Patterns,
    text::{decimal::Decimal, path::quoted},
};

pub(super) fn string<'s>(
    keywords: Keywords<'s>,
    patterns: &mut Patterns<'s>,
) -> Result<Option<Box<StringRules>>, String> {
    let format = match keywords.read("format", "a string", Value::as_str)? {
        Some(name) => string_format(name)?,
        None => None,
    };
    let pattern = match keywords.read("pattern", "a string", Value::as_str)? {
        Some(source) => Some(patterns.compile(source)?),
        None => None,
    };
    let length = keywords.count("minLength", "maxLength")?;
    if format.is_none() && pattern.is_none() && length == Count::default() {
        return Ok(None);
    }
    Ok(Some(Box::new(StringRules { length, pattern, format })))
}

/// Gives `None` for a format of numbers.
fn string_format(name: &str) -> Result<Option<&'static Format>, String> {
    match Format::named(name) {
        Some(format) => Ok(Some(format)),
        None if integer_range(name).is_some() || float(name).is_some() => Ok(None),
        None => Err(format!("the `format` {} is not enforced; remove it, or use a `pattern`", quoted(name))),
    }
}

pub(super) fn number(keywords: Keywords<'_>, kinds: Kinds, purpose: Purpose) -> Result<NumberRules, String> {
    let format = keywords.get("format").and_then(Value::as_str).unwrap_or_default();
    let is_argument = purpose == Purpose::Arguments && kinds != Kinds::ALL && kinds.meets(Kinds::NUMBER);
    let mut rules = rules_of_type(format, kinds, is_argument);
    tighten_bounds(&mut rules, keywords, format)?;

    rules.multiple_of = keywords.number("multipleOf")?;
    if let Some(divisor) = rules.multiple_of.as_deref().map(Decimal::new)
        && (divisor.sign() <= 0 || divisor.significant_digits() > 37)
    {
        return Err(malformed("multipleOf", "above zero, with at most 37 digits"));
    }
    let has_rules = rules.lower.is_some()
        || rules.upper.is_some()
        || rules.multiple_of.is_some()
        || rules.float.is_some();
    Ok(NumberRules { exact: has_rules.then(|| Box::new(rules)), ..NumberRules::default() })
}

/// What the Rust type asks of a number. An argument with no `format` must fit a `serde_json::Value`.
fn rules_of_type(format: &str, kinds: Kinds, is_argument: bool) -> ExactRules {
    let mut rules = ExactRules { is_argument, float: float(format), ..ExactRules::default() };
    let mut range = integer_range(format);
    if is_argument && kinds.meets(Kinds::FRACTION) {
        rules.float.get_or_insert(Float::Double);
    } else if is_argument {
        range.get_or_insert((i64::MIN.into(), u64::MAX.into()));
    }
    if let Some((least, most)) = range {
        rules.lower = Some(Bound { literal: least.to_string().into(), exclusive: false, of_type: true });
        rules.upper = Some(Bound { literal: most.to_string().into(), exclusive: false, of_type: true });
    }
    rules
}

/// Keeps the tightest bound on each side. Of two equal ones the later wins, so the exclusive one comes second.
fn tighten_bounds(rules: &mut ExactRules, keywords: Keywords<'_>, format: &str) -> Result<(), String> {
    let type_bounds = keywords.get(TYPE_BOUNDS).and_then(strings).unwrap_or_default();
    for (keyword, exclusive, outwards) in [
        ("minimum", false, Ordering::Less),
        ("exclusiveMinimum", true, Ordering::Less),
        ("maximum", false, Ordering::Greater),
        ("exclusiveMaximum", true, Ordering::Greater),
    ] {
        let Some(literal) = keywords.number(keyword)? else { continue };
        let of_type = type_bounds.contains(&keyword);
        // The format gives a 128-bit range exactly, which a `Value` can only come near.
        if of_type && format.ends_with("int128") {
            continue;
        }
        let slot = if outwards.is_lt() { &mut rules.lower } else { &mut rules.upper };
        if let Some(old) = slot
            && Decimal::new(&literal).cmp(&Decimal::new(&old.literal)) == outwards
        {
            continue;
        }
        *slot = Some(Bound { literal, exclusive, of_type });
    }
    Ok(())
}

fn float(format: &str) -> Option<Float> {
    match format {
        "float" => Some(Float::Single),
        "double" => Some(Float::Double),
        _ => None,
    }
}
