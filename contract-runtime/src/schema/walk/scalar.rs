//! Strings, numbers, `true`, `false` and `null`.

use std::cmp::Ordering;

use super::{End, Fault, Note, Syntax, Walk};
use crate::schema::{
    node::{Bound, ExactRules, Float, Kinds, Node, NodeId, StringRules},
    text::{
        decimal::{Decimal, LONGEST_WITHOUT_EXPONENT, is_shortest, shortest, to_double},
        equality::{Hashes, equal},
        scan::{Numeral, rest},
        string::{Quoted, string_end},
        tokens::Tokens,
    },
};

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn string(&mut self, id: NodeId, node: &'a Node, at: usize) -> End {
        let (end, has_escapes) = match string_end(self.bytes(), at) {
            Ok(found) => found,
            Err(at) => return self.broken(at, Syntax::RestOfString),
        };
        let passes = node.kinds.meets(Kinds::STRING)
            && (node.string.is_none() && node.choices.is_none()
                || string_passes(node, Quoted { raw: self.text.get(at + 1..end - 1)?, has_escapes }));
        if !passes {
            self.fault(at, Fault::Mismatch(id))?;
        }
        Some(end)
    }

    #[inline]
    pub(super) fn word(&mut self, id: NodeId, node: &'a Node, at: usize) -> End {
        let (kind, length) = match rest(self.bytes(), at) {
            [b'n', b'u', b'l', b'l', ..] => (Kinds::NULL, 4),
            [b't', b'r', b'u', b'e', ..] => (Kinds::BOOLEAN, 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Kinds::BOOLEAN, 5),
            _ => return self.broken(at, Syntax::Value),
        };
        if !(node.kinds.meets(kind) && self.is_chosen(node, at)) {
            self.fault(at, Fault::Mismatch(id))?;
        }
        Some(at + length)
    }

    /// Whether `enum` and `const` allow the well-formed value at `at`, which is no string.
    #[inline]
    pub(super) fn is_chosen(&mut self, node: &Node, at: usize) -> bool {
        node.choices.as_ref().is_none_or(|choices| self.is_among(&choices.others, at))
    }

    #[inline(never)]
    fn is_among(&mut self, choices: &[(u64, Box<str>)], at: usize) -> bool {
        let value = Tokens::new(self.text, at);
        let hash = self.hash(&mut value.clone());
        let same_hash = choices.iter().skip(choices.partition_point(|(other, _)| *other < hash));
        same_hash
            .take_while(|(other, _)| *other == hash)
            .any(|(_, choice)| equal(value, Tokens::new(choice, 0)))
    }

    /// Passes the next value and gives its hash.
    pub(super) fn hash(&mut self, tokens: &mut Tokens<'a>) -> u64 {
        let seed = &self.graph.seed;
        match tokens.peek() {
            Some(b'[' | b'{') => self.memory().hashes.next(tokens, seed),
            _ => Hashes::default().next(tokens, seed),
        }
    }

    #[inline]
    pub(super) fn number(&mut self, id: NodeId, node: &'a Node, at: usize) -> End {
        let numeral = match Numeral::scan(self.bytes(), at) {
            Ok(numeral) => numeral,
            Err(at) => return self.broken(at, Syntax::Digit),
        };
        let is_sure = numeral.small_integer().is_some_and(|value| node.number.sure_integers.contains(&value))
            || (numeral.digits <= node.number.sure_digits && !numeral.has_exponent)
            || (node.number.sure_doubles.zip(numeral.short_double()))
                .is_some_and(|((low, high), value)| low < value && value < high);
        if !is_sure {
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
        let Some(rules) = rules else { return Some(()) };
        if let Some(fault) = float_fault(rules, literal, &value) {
            return self.fault(at, fault);
        }
        if rules.is_argument
            && let Some(spelling) = received_as(rules, literal, &value).filter(|s| s != literal)
        {
            self.notes.push(Note::Respell { at, end, spelling: spelling.into() });
        }
        Some(())
    }
}

/// The spelling of what the function receives, where the written digits do not already give it.
fn received_as(rules: &ExactRules, literal: &str, value: &Decimal<'_>) -> Option<String> {
    let is_long = value.magnitude() > LONGEST_WITHOUT_EXPONENT;
    match rules.float {
        Some(_) if rules.is_respelt_as_single => Some(shortest_single(to_single(literal))),
        None if !is_long => None,
        None if value.sign() < 0 => value.to_i128().map(|integer| integer.to_string()),
        None => value.unsigned_abs().map(|integer| integer.to_string()),
        Some(_) if !is_long && value.significant_digits() <= 15 && value.magnitude() > -300 => None,
        Some(_) => {
            let double = to_double(literal);
            let is_written_out = is_long && !literal.contains(['.', 'e', 'E']);
            (is_written_out || !is_shortest(value, double)).then(|| shortest(double))
        }
    }
}

/// serde reads an `f32` by way of a double. Rounding twice turns a rare shortest spelling into its neighbour.
fn shortest_single(single: f32) -> String {
    let short = Decimal::new(zmij::Buffer::new().format(single)).to_string();
    if to_single(&short).total_cmp(&single).is_eq() { short } else { shortest(single.into()) }
}

#[inline(never)]
fn string_passes(node: &Node, string: Quoted<'_>) -> bool {
    let string = string.decode();
    node.choices.as_ref().is_none_or(|choices| choices.strings.position(&string).is_some())
        && node.string.as_deref().is_none_or(|rules| follows(rules, &string))
}

fn follows(rules: &StringRules, string: &str) -> bool {
    // A character has one to four bytes, which often settles the length without counting.
    let is_surely_allowed =
        rules.length.allows(string.len()) && rules.length.allows(string.len().div_ceil(4));
    (is_surely_allowed || rules.length.allows(string.chars().count()))
        && rules.format.is_none_or(|format| (format.accepts)(string))
        && rules.pattern.as_ref().is_none_or(|pattern| pattern.is_match(string))
}

fn is_within(rules: &ExactRules, value: &Decimal<'_>) -> bool {
    let allows = |bound: &Option<Bound>, inwards| {
        bound.as_ref().is_none_or(|bound| {
            let order = value.cmp(&Decimal::new(&bound.literal));
            order == inwards || (order.is_eq() && !bound.exclusive)
        })
    };
    allows(&rules.lower, Ordering::Greater)
        && allows(&rules.upper, Ordering::Less)
        && rules.multiple_of.as_ref().is_none_or(|divisor| value.is_multiple_of(&Decimal::new(divisor)))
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
    let is_rounded_later = rules.is_argument && float == Float::Single;
    let excluded = rules.lower.iter().chain(&rules.upper).filter(|bound| is_rounded_later && bound.exclusive);
    let mut literals = excluded.map(|bound| &*bound.literal);
    literals.find(|bound| to_single(bound).total_cmp(&to_single(literal)).is_eq()).map(Fault::RoundsTo)
}

#[expect(clippy::cast_possible_truncation, reason = "this is how serde fills an `f32`")]
fn to_single(literal: &str) -> f32 {
    to_double(literal) as f32 + 0.0
}
