//! Gives each number the bounds of its type.

use std::cmp::Ordering;

use serde_json::Number;

use super::node::{Bound, Choice, Document, Node, Numeric, Shape, is_empty_range};
use crate::schema::{error::SchemaError, formats::integer_range};

/// The shortest decimal that reads as `f32::MAX`.
const F32_MAX: f64 = 3.402_823_5e38;

pub(crate) type Range = (Option<Bound>, Option<Bound>);

pub(crate) fn is_format(format: &str) -> bool {
    format_range(format).is_some()
}

/// The bounds of the Rust number type that schemars gives this format.
pub(crate) fn format_range(format: &str) -> Option<Range> {
    let float = |value, exclusive| Number::from_f64(value).map(|value| of_type(value, exclusive));
    Some(match format {
        // A JSON value cannot hold these maxima, but a float holds the power of two above each.
        "int128" => (float(-(2f64.powi(127)), false), float(2f64.powi(127), true)),
        "uint128" => (Some(of_type(0.into(), false)), float(2f64.powi(128), true)),
        "float" => (float(-F32_MAX, false), float(F32_MAX, false)),
        "double" => (None, None),
        _ => {
            let (min, max) = integer_range(format)?;
            (Some(of_type(Number::from_i128(min)?, false)), Some(of_type(Number::from_u128(max)?, false)))
        }
    })
}

fn of_type(value: Number, exclusive: bool) -> Bound {
    Bound { value, exclusive, from_type: true }
}

/// The bounds of the number's type alone.
pub(crate) fn type_range(number: &Numeric) -> Range {
    match number.format.as_deref().and_then(format_range) {
        Some(range) => range,
        // What `serde_json::Value` holds exactly.
        None if number.integer => {
            (Some(of_type(i64::MIN.into(), false)), Some(of_type(u64::MAX.into(), false)))
        }
        None => (None, None),
    }
}

/// The tighter of its type's bounds and its own.
pub(crate) fn range(number: &Numeric) -> Range {
    let (min, max) = type_range(number);
    (tighter(min, number.min.clone(), Ordering::Greater), tighter(max, number.max.clone(), Ordering::Less))
}

/// `first`, unless `second` is tighter.
fn tighter(first: Option<Bound>, second: Option<Bound>, inward: Ordering) -> Option<Bound> {
    match (first, second) {
        (Some(first), Some(second)) => Some(if second.is_tighter(&first, inward) { second } else { first }),
        (first, second) => first.or(second),
    }
}

pub(crate) fn is_128_bits(number: &Numeric) -> bool {
    number.format.as_deref().is_some_and(|format| format.ends_with("128"))
}

/// A run-time tool gets a `serde_json::Value`, which would round such a number.
pub(crate) fn refuse_128_bits(document: &Document) -> Result<(), SchemaError> {
    document.visit(&mut |trail, node| match &node.shape {
        Shape::Number(number) if is_128_bits(number) => {
            trail.refuse("a JSON value cannot hold a 128-bit integer exactly; use a 64-bit one, or a string")
        }
        _ => Ok(()),
    })
}

pub(crate) fn bound_by_type(node: &mut Node) {
    if let Shape::Number(number) = &mut node.shape
        && (number.values.is_none() || number.format.is_some())
    {
        (number.min, number.max) = range(number);
    }
}

/// No provider takes `not`, so a signed `NonZero` becomes "negative or positive".
pub(crate) fn split_at_zero(node: &mut Node) {
    let Shape::Number(number) = &node.shape else { return };
    if !number.nonzero {
        return;
    }
    let beside_zero = |step: i8| {
        let value = if number.integer { step } else { 0 };
        Some(Bound { value: value.into(), exclusive: !number.integer, from_type: false })
    };
    let whole = Numeric { nonzero: false, ..(**number).clone() };
    let negative =
        Numeric { max: tighter(whole.max.clone(), beside_zero(-1), Ordering::Less), ..whole.clone() };
    let positive = Numeric { min: tighter(whole.min.clone(), beside_zero(1), Ordering::Greater), ..whole };
    let mut halves = vec![negative, positive];
    let is_empty = |half: &Numeric| is_empty_range(half.min.as_ref(), half.max.as_ref());
    if let Some(empty) = halves.iter().position(is_empty) {
        halves.remove(empty);
    }
    let halves = halves.into_iter().map(|half| Shape::Number(Box::new(half)).into());
    node.shape = Shape::Union(Choice::Disjoint, halves.collect());
}
