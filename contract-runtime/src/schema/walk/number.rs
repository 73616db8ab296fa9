//! Numbers. Most pass by a shortcut, and the others are compared as exact decimals.

use std::cmp::Ordering;

use super::{
    findings::{Fault, Note, Syntax},
    state::{End, Walk},
};
use crate::schema::{
    node::{Bound, ExactRules, Float, Kinds, Node, NodeId, SureNumbers},
    text::{
        decimal::{Decimal, LONGEST_WITHOUT_EXPONENT, is_shortest, shortest, to_double},
        scan::Numeral,
    },
};

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn number(&mut self, id: NodeId, node: &'a Node, at: usize) -> End {
        let numeral = match Numeral::scan(self.bytes(), at) {
            Ok(numeral) => numeral,
            Err(at) => return self.malformed_at(at, Syntax::Digit),
        };
        if !is_sure(&node.number.sure, &numeral) {
            self.exact_number(id, node, at, numeral.end)?;
        }
        Some(numeral.end)
    }

    #[inline(never)]
    fn exact_number(&mut self, id: NodeId, node: &'a Node, at: usize, end: usize) -> Option<()> {
        let literal = self.text.get(at..end)?;
        let value = Decimal::new(literal);
        let kind = if value.is_integer() { Kinds::INTEGER } else { Kinds::FRACTION };
        let rules = node.number.exact.as_deref();
        if !(node.kinds.meets(kind)
            && rules.is_none_or(|rules| is_within(rules, &value))
            && self.is_chosen(node, at))
        {
            return self.fault(at, Fault::Mismatch(id));
        }
        if let Some(amount) = &node.amount
            && !self.is_respelt_amount
            && let Some(fault) = self.fault_of_number(node, amount, &value)
        {
            return self.fault(at, Fault::Amount(fault));
        }
        let Some(rules) = rules else { return Some(()) };
        if let Some(fault) = float_fault(rules, literal, &value) {
            return self.fault(at, fault);
        }
        if rules.is_argument
            && let Some(spelling) = received_as(rules, literal, &value)
            && spelling != literal
        {
            self.notes.push(Note::Respell { at, end, spelling: spelling.into() });
        } else if node.amount.as_ref().is_some_and(|amount| amount.is_read_as_text) {
            // A number that is respelt gets this note when the new text is checked.
            self.notes.push(Note::AsText(at));
        }
        Some(())
    }
}

/// Whether the number is among those that are known to pass without exact arithmetic.
#[inline]
fn is_sure(sure: &SureNumbers, numeral: &Numeral) -> bool {
    if let Some(integer) = numeral.small_integer()
        && sure.integers.contains(&integer)
    {
        return true;
    }
    if numeral.digits <= sure.digits && !numeral.has_exponent {
        return true;
    }
    let Some((low, high)) = sure.doubles else { return false };
    numeral.short_double().is_some_and(|double| low < double && double < high)
}

/// How to write the number that the function receives, or `None` if the written digits will do.
fn received_as(rules: &ExactRules, literal: &str, value: &Decimal<'_>) -> Option<String> {
    // The canonical form would give such a number an exponent, unless it is written out in full.
    let is_long = value.magnitude() > LONGEST_WITHOUT_EXPONENT;
    if rules.float.is_none() {
        return if is_long { written_out(value) } else { None };
    }
    if rules.is_respelt_as_single {
        return Some(shortest_single(to_single(literal)));
    }
    if !is_long && value.survives_a_double() {
        return None;
    }
    let double = to_double(literal);
    let is_written_out = is_long && !literal.contains(['.', 'e', 'E']);
    if is_written_out || !is_shortest(value, double) { Some(shortest(double)) } else { None }
}

/// Every digit of a 128-bit integer.
fn written_out(value: &Decimal<'_>) -> Option<String> {
    Some(if value.sign() < 0 { value.to_i128()?.to_string() } else { value.unsigned_abs()?.to_string() })
}

/// The shortest spelling that serde reads as `single`. It reads by way of a double, and that second rounding turns a
/// few shortest spellings into the next `f32`. Those get the digits of the double.
fn shortest_single(single: f32) -> String {
    let short = Decimal::new(zmij::Buffer::new().format(single)).to_string();
    if to_single(&short).total_cmp(&single).is_eq() { short } else { shortest(single.into()) }
}

fn is_within(rules: &ExactRules, value: &Decimal<'_>) -> bool {
    allows(rules.lower.as_ref(), Ordering::Greater, value)
        && allows(rules.upper.as_ref(), Ordering::Less, value)
        && rules.multiple_of.as_ref().is_none_or(|divisor| value.is_multiple_of(&Decimal::new(divisor)))
}

/// `inwards` is how the values inside compare with the bound.
fn allows(bound: Option<&Bound>, inwards: Ordering, value: &Decimal<'_>) -> bool {
    let Some(bound) = bound else { return true };
    match value.cmp(&Decimal::new(&bound.literal)) {
        Ordering::Equal => !bound.exclusive,
        order => order == inwards,
    }
}

/// What goes wrong when a number that its schema allows is put into a float.
fn float_fault<'a>(rules: &'a ExactRules, literal: &str, value: &Decimal<'_>) -> Option<Fault<'a>> {
    let float = rules.float?;
    let overflows = match float {
        Float::Single => value.magnitude() > 38 && to_single(literal).is_infinite(),
        Float::Double => value.magnitude() > 308 && to_double(literal).is_infinite(),
    };
    if overflows {
        return Some(Fault::Overflow(float));
    }
    // Rounding to a double needs no such rule: the rounded text is checked in its turn.
    if rules.is_argument && float == Float::Single {
        for bound in rules.lower.iter().chain(&rules.upper) {
            if bound.exclusive && to_single(&bound.literal).total_cmp(&to_single(literal)).is_eq() {
                return Some(Fault::RoundsTo(&bound.literal));
            }
        }
    }
    None
}

#[expect(clippy::cast_possible_truncation, reason = "this is how serde fills an `f32`")]
fn to_single(literal: &str) -> f32 {
    to_double(literal) as f32 + 0.0
}
