//! The rules for strings and numbers, and `enum`.

use std::{cmp::Ordering, ops::RangeInclusive, slice};

use foldhash::quality::RandomState;
use serde_json::Value;

use super::{
    Purpose,
    keywords::{Keywords, malformed, strings},
};
use crate::schema::{
    formats::Format,
    node::{Bound, Choices, Count, ExactRules, Float, Kinds, Names, Node, NumberRules, StringRules},
    pattern::Pattern,
    strict::TYPE_BOUNDS,
    text::{
        decimal::{Decimal, to_double},
        equality::{Hashes, equal},
        path::quoted,
        tokens::Tokens,
    },
};

/// The values that `enum` and `const` leave, and their types.
pub(super) fn choices(
    keywords: Keywords<'_>,
    seed: &RandomState,
) -> Result<Option<(Box<Choices>, Kinds)>, String> {
    let same = |a: &Value, b: &Value| equal(Tokens::new(&a.to_string(), 0), Tokens::new(&b.to_string(), 0));
    let values = match (keywords.read("enum", "a list", Value::as_array)?, keywords.get("const")) {
        (None, None) => return Ok(None),
        (Some(values), None) => values.as_slice(),
        (Some(values), Some(only)) if !values.iter().any(|value| same(value, only)) => &[],
        (_, Some(only)) => slice::from_ref(only),
    };
    let listed: Vec<Box<str>> = values.iter().map(|value| value.to_string().into()).collect();
    let kind_of = |text: &str| match text.bytes().next().map_or(Kinds::NONE, Kinds::starting_with) {
        Kinds::NUMBER if Decimal::new(text).is_integer() => Kinds::INTEGER,
        kind => kind,
    };
    let kinds = listed.iter().fold(Kinds::NONE, |kinds, text| kinds | kind_of(text));
    let mut others: Vec<_> = (listed.iter().filter(|text| !text.starts_with('"')))
        .map(|text| (Hashes::default().next(&mut Tokens::new(text, 0), seed), text.clone()))
        .collect();
    others.sort_unstable();
    let strings = Names::new(values.iter().filter_map(Value::as_str).map(Box::from).collect());
    Ok(Some((Box::new(Choices { strings, others, listed }), kinds)))
}

pub(super) fn string(keywords: Keywords<'_>) -> Result<Option<Box<StringRules>>, String> {
    let format = match keywords.read("format", "a string", Value::as_str)? {
        Some(name) if integer_range(name).is_none() && float(name).is_none() => {
            Some(Format::named(name).ok_or_else(|| {
                format!("the `format` {} is not enforced; remove it, or use a `pattern`", quoted(name))
            })?)
        }
        _ => None,
    };
    let pattern = keywords.read("pattern", "a string", Value::as_str)?.map(Pattern::new).transpose()?;
    let length = keywords.count("minLength", "maxLength")?;
    let has_rules = format.is_some() || pattern.is_some() || length != Count::default();
    Ok(has_rules.then(|| Box::new(StringRules { length, pattern, format })))
}

pub(super) fn number(keywords: Keywords<'_>, kinds: Kinds, purpose: Purpose) -> Result<NumberRules, String> {
    let format = keywords.get("format").and_then(Value::as_str).unwrap_or_default();
    let is_argument = purpose == Purpose::Arguments && kinds != Kinds::ALL && kinds.meets(Kinds::NUMBER);
    let mut rules = ExactRules { is_argument, float: float(format), ..ExactRules::default() };
    let mut range = integer_range(format);
    if is_argument && kinds.meets(Kinds::FRACTION) {
        rules.float = rules.float.or(Some(Float::Double));
    } else if is_argument {
        // What a `serde_json::Value` can hold.
        range = range.or(Some((i64::MIN.into(), u64::MAX.into())));
    }
    if let Some((least, most)) = range {
        let bound =
            |literal: String| Some(Bound { literal: literal.into(), exclusive: false, of_type: true });
        (rules.lower, rules.upper) = (bound(least.to_string()), bound(most.to_string()));
    }

    let of_type = keywords.get(TYPE_BOUNDS).and_then(strings).unwrap_or_default();
    for (keyword, exclusive, inwards) in [
        ("minimum", false, Ordering::Greater),
        ("exclusiveMinimum", true, Ordering::Greater),
        ("maximum", false, Ordering::Less),
        ("exclusiveMaximum", true, Ordering::Less),
    ] {
        let Some(literal) = keywords.number(keyword)? else { continue };
        // The format gives a 128-bit range exactly, which a `Value` can only come near.
        if of_type.contains(&keyword) && format.ends_with("int128") {
            continue;
        }
        let slot = if inwards.is_gt() { &mut rules.lower } else { &mut rules.upper };
        let order =
            slot.as_ref().map_or(inwards, |old| Decimal::new(&literal).cmp(&Decimal::new(&old.literal)));
        if order != inwards.reverse() {
            *slot = Some(Bound { literal, exclusive, of_type: of_type.contains(&keyword) });
        }
    }

    rules.multiple_of = keywords.number("multipleOf")?;
    if rules
        .multiple_of
        .as_deref()
        .map(Decimal::new)
        .is_some_and(|n| n.sign() <= 0 || n.significant_digits() > 37)
    {
        return Err(malformed("multipleOf", "above zero, with at most 37 digits"));
    }
    let has_rules = rules.lower.is_some()
        || rules.upper.is_some()
        || rules.multiple_of.is_some()
        || rules.float.is_some();
    Ok(NumberRules { exact: has_rules.then(|| Box::new(rules)), ..NumberRules::default() })
}

/// Works out which numbers pass for sure, so that most never need exact arithmetic.
pub(super) fn find_shortcuts(node: &mut Node) {
    /// Any decimal of this many digits comes back unchanged from a double, and fits any float.
    const SAFE_DIGITS: u8 = 15;

    let unconstrained = ExactRules::default();
    let rules = node.number.exact.as_deref().unwrap_or(&unconstrained);
    let bounds = || rules.lower.iter().chain(&rules.upper);
    let is_simple = node.kinds.meets(Kinds::INTEGER) && node.choices.is_none() && rules.multiple_of.is_none();
    // A single has too few digits to keep an integer off a bound that is excluded.
    let may_round = rules.float == Some(Float::Single) && bounds().any(|bound| bound.exclusive);

    let widest = if rules.float.is_some() { 10_i64.pow(SAFE_DIGITS.into()) } else { i64::MAX };
    let innermost = |bound: &Option<Bound>, inwards: i8| {
        let Some(bound) = bound else { return Some(-i64::from(inwards) * widest) };
        let limit = Decimal::new(&bound.literal);
        if limit.magnitude() > 18 && limit.sign() == -inwards {
            return Some(-i64::from(inwards) * widest);
        }
        let limit = limit.to_i128()?.checked_add((inwards * i8::from(bound.exclusive)).into())?;
        i64::try_from(limit).ok()
    };
    let sure_integers = match (innermost(&rules.lower, 1), innermost(&rules.upper, -1)) {
        (Some(least), Some(most)) if is_simple && !may_round => least.max(-widest)..=most.min(widest),
        _ => RangeInclusive::new(1, 0),
    };

    let is_far = |bound: &Option<Bound>, sign| {
        let limit = bound.as_ref().map(|bound| Decimal::new(&bound.literal));
        limit.is_none_or(|limit| limit.sign() == sign && limit.magnitude() > 38)
    };
    let is_unbounded = is_far(&rules.lower, -1) && is_far(&rules.upper, 1);
    node.number.sure_digits =
        match (is_simple && is_unbounded && node.kinds.meets(Kinds::FRACTION), rules.is_argument) {
            (false, _) => 0,
            (true, true) => SAFE_DIGITS.into(),
            (true, false) => 38,
        };
    let double = |bound: &Option<Bound>, none| bound.as_ref().map_or(none, |bound| to_double(&bound.literal));
    node.number.sure_doubles = (is_simple && !may_round && node.kinds.meets(Kinds::FRACTION))
        .then(|| (double(&rules.lower, f64::NEG_INFINITY), double(&rules.upper, f64::INFINITY)));
    node.number.sure_integers = sure_integers;
}

/// The range of the Rust integer type that schemars gives this `format`.
fn integer_range(format: &str) -> Option<(i128, u128)> {
    let bits = match format.strip_prefix('u').unwrap_or(format).strip_prefix("int")? {
        "" => usize::BITS,
        bits @ ("8" | "16" | "32" | "64" | "128") => bits.parse().ok()?,
        _ => return None,
    };
    let most = u128::MAX >> (128 - bits);
    Some(if format.starts_with('u') { (0, most) } else { (i128::MIN >> (128 - bits), most >> 1) })
}

fn float(format: &str) -> Option<Float> {
    match format {
        "float" => Some(Float::Single),
        "double" => Some(Float::Double),
        _ => None,
    }
}
