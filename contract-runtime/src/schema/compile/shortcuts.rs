//! Works out which numbers pass for sure, so that most never need exact arithmetic.
//!
//! A shortcut may leave out a number that passes, which only costs time. It must never take in one that fails.

use std::ops::RangeInclusive;

use crate::schema::{
    node::{Bound, ExactRules, Float, Graph, Kinds, Node, SureNumbers},
    text::decimal::{DOUBLE_DIGITS, Decimal, to_double},
};

/// A number with no more digits before its point fits even an `f32`.
const SINGLE_MAGNITUDE: u8 = 38;

/// A number with no more digits before its point fits an `i64`.
const I64_MAGNITUDE: i64 = 18;

/// The graph must be linked, so that the types of its nodes are final.
pub(super) fn find(graph: &mut Graph) {
    for node in &mut graph.nodes {
        node.number.sure = sure_numbers(node);
    }
}

fn sure_numbers(node: &Node) -> SureNumbers {
    let unconstrained = ExactRules::default();
    let rules = node.number.exact.as_deref().unwrap_or(&unconstrained);
    let mut sure = SureNumbers::default();
    let asks_more_than_a_range =
        node.choices.is_some() || node.amount.is_some() || rules.multiple_of.is_some();
    if !node.kinds.meets(Kinds::INTEGER) || asks_more_than_a_range {
        return sure;
    }
    // A single has so few digits that a number inside the range can round to a bound that is excluded.
    let has_exclusive_bound = rules.lower.iter().chain(&rules.upper).any(|bound| bound.exclusive);
    if rules.float == Some(Float::Single) && has_exclusive_bound {
        return sure;
    }

    if let Some(integers) = integers(rules) {
        sure.integers = integers;
    }
    if node.kinds.meets(Kinds::FRACTION) {
        let (lower, upper) = (rules.lower.as_ref(), rules.upper.as_ref());
        sure.doubles = Some((
            lower.map_or(f64::NEG_INFINITY, |bound| to_double(&bound.literal)),
            upper.map_or(f64::INFINITY, |bound| to_double(&bound.literal)),
        ));
        if is_beyond(lower, -1, SINGLE_MAGNITUDE.into()) && is_beyond(upper, 1, SINGLE_MAGNITUDE.into()) {
            // An argument with more digits may have to be respelt.
            sure.digits = if rules.is_argument { DOUBLE_DIGITS } else { SINGLE_MAGNITUDE }.into();
        }
    }
    sure
}

/// The integers within the bounds, unless a bound is a fraction or leaves no `i64`.
fn integers(rules: &ExactRules) -> Option<RangeInclusive<i64>> {
    let widest = if rules.float.is_some() { 10_i64.pow(DOUBLE_DIGITS.into()) } else { i64::MAX };
    let least = last_integer(rules.lower.as_ref(), -1)?;
    let most = last_integer(rules.upper.as_ref(), 1)?;
    Some(least.max(-widest)..=most.min(widest))
}

/// The outermost integer that a bound surely allows. `side` is -1 for a lower bound, and 1 for an upper one.
fn last_integer(bound: Option<&Bound>, side: i8) -> Option<i64> {
    if is_beyond(bound, side, I64_MAGNITUDE) {
        return Some(i64::from(side) * (10_i64.pow(18) - 1));
    }
    let bound = bound?;
    let limit = i64::try_from(Decimal::new(&bound.literal).to_i128()?).ok()?;
    if bound.exclusive { limit.checked_sub(side.into()) } else { Some(limit) }
}

/// Whether a bound on that side allows every number with at most `magnitude` digits before its point.
fn is_beyond(bound: Option<&Bound>, side: i8, magnitude: i64) -> bool {
    let Some(bound) = bound else { return true };
    let limit = Decimal::new(&bound.literal);
    limit.sign() == side && limit.magnitude() > magnitude
}
