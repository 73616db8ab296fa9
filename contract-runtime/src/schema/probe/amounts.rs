//! Finds the amounts of a Rust type, and tells the checker how to keep them exact.
//!
//! A decimal's schema is "a string or a number", and JSON Schema holds each keyword to one of the two. So `"9999"`
//! would pass a `maximum` of 500. Nor does the schema say how many digits the type holds.
//!
//! What is found goes into the keyword `x-amount`, which only the checker sees. It moves no fingerprint.

use serde_json::{Map, Value, json};

use super::{prober::Prober, sample::End, trial::Parser};
use crate::schema::{
    decode::Objection,
    document::{
        node::{Choice, Document, Length, Node, Numeric, Shape, Text},
        numbers,
        walk::Trail,
    },
    error::SchemaError,
    keywords::{AMOUNT_AS_TEXT, AMOUNT_IN_96_BITS, AMOUNT_OTHER_SPELLING},
    pattern,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decimal {
    /// `rust_decimal`'s, which rounds what does not fit 96 bits and 28 places.
    Fixed,
    /// bigdecimal's, which keeps every digit. From a float it keeps the binary ones: 0.1 is 0.1000000000000000055….
    Big,
}

impl Decimal {
    /// The two have one schema. What they say that they expect tells them apart, also inside a user's own type.
    fn expecting(self) -> &'static str {
        match self {
            Self::Fixed => "a Decimal type representing a fixed-point number",
            Self::Big => "a number or formatted decimal string",
        }
    }

    fn named_in(errors: &[Objection]) -> Option<Self> {
        let mut known = [Self::Fixed, Self::Big].into_iter();
        known.find(|decimal| errors.iter().any(|error| error.message.contains(decimal.expecting())))
    }
}

/// The value of `x-amount` for the node that some indices lead to.
type Mark = (Vec<usize>, Map<String, Value>);

fn find(prober: &Prober<'_>) -> Result<Vec<Mark>, SchemaError> {
    let mut marks = Vec::new();
    prober.document.visit(&mut |trail, node| {
        marks.extend(of_one_spelling(prober, trail, node));
        Ok(())
    })?;
    // These come second, since they replace what was found for each of their branches alone.
    prober.document.visit(&mut |trail, node| {
        marks.extend(of_two_spellings(prober, trail, node).into_iter().flatten());
        Ok(())
    })?;
    Ok(marks)
}

pub(super) fn mark(document: &mut Document, parser: Parser) -> Result<(), SchemaError> {
    let marks = Prober::ask(document, parser, find)?;
    for (indices, mark) in marks {
        let Some(node) = document.at(&indices) else { continue };
        match &mut node.shape {
            Shape::Number(number) => number.amount = Some(mark.into()),
            Shape::Text(text) => {
                if mark.contains_key(AMOUNT_OTHER_SPELLING) {
                    node.prose.push("A number in a string, within the same bounds.".into());
                }
                text.amount = Some(mark.into());
            }
            _ => {}
        }
    }
    Ok(())
}

/// A decimal that `#[schemars(with = "..")]` describes as a number alone, or as a string alone.
fn of_one_spelling(prober: &Prober<'_>, trail: &Trail, node: &Node) -> Option<Mark> {
    let may_be_decimal = match &node.shape {
        Shape::Number(number) => !number.integer,
        Shape::Text(text) => text.values.is_none() && text.format.is_none(),
        _ => false,
    };
    // In an untagged enum the error could be that of another variant.
    if !may_be_decimal || trail.is_untagged {
        return None;
    }
    let decimal = Decimal::named_in(&prober.bare(trail, End::Json("true"))?.log.errors)?;
    Some((trail.indices.clone(), marked(Some(decimal), decimal == Decimal::Big, None)))
}

/// Any type whose schema lists both `string` and a number, unless its pattern shows that no string is a number.
fn of_two_spellings(prober: &Prober<'_>, trail: &Trail, node: &Node) -> Option<[Mark; 2]> {
    let Shape::Union(Choice::Disjoint, branches) = &node.shape else { return None };
    let (mut text, mut number) = (None, None);
    for (index, branch) in branches.iter().enumerate() {
        let indices = [&trail.indices[..], &[index]].concat();
        match &branch.shape {
            Shape::Text(found) => text = Some((Trail { indices, ..trail.clone() }, &**found)),
            Shape::Number(found) => number = Some((indices, &**found)),
            _ => {}
        }
    }
    let ((to_text, text), (to_number, number)) = (text?, number?);
    if text.format.is_some() || !text.pattern.as_deref().is_none_or(pattern::may_match_a_numeral) {
        return None;
    }

    let errors = |end| prober.whole(&to_text, end).unwrap_or_default().log.errors;
    let mut decimal = Decimal::named_in(&errors(End::Json("true")));
    if decimal.is_none() && text.pattern.as_deref() == Some(pattern::DECIMAL_ARGUMENT) {
        // Its words were swallowed or have changed, so the narrower type is the safe guess.
        decimal = Some(Decimal::Fixed);
    }
    // With `serde-str` and `serde-float` together, rust_decimal takes no string from the buffer of a tagged enum.
    let as_text = match decimal {
        Some(Decimal::Fixed) => Decimal::named_in(&errors(End::Ordinary)).is_none(),
        Some(Decimal::Big) => true,
        None => false,
    };
    Some([
        (to_text.indices, marked(decimal, false, bounds_of(number))),
        (to_number, marked(decimal, as_text, limits_of(text))),
    ])
}

fn marked(decimal: Option<Decimal>, as_text: bool, other_spelling: Option<Value>) -> Map<String, Value> {
    let mut mark = Map::new();
    mark.insert(AMOUNT_IN_96_BITS.into(), (decimal == Some(Decimal::Fixed)).into());
    mark.insert(AMOUNT_AS_TEXT.into(), as_text.into());
    mark.extend(other_spelling.map(|other_spelling| (AMOUNT_OTHER_SPELLING.into(), other_spelling)));
    mark
}

/// The schema of a number, if it asks more than its type does.
fn bounds_of(number: &Numeric) -> Option<Value> {
    let (min, max) = numbers::range(number);
    if (min.clone(), max.clone()) == numbers::type_range(number)
        && number.multiple_of.is_none()
        && !number.nonzero
    {
        return None;
    }
    let mut schema = json!({"type": if number.integer { "integer" } else { "number" }});
    if let Some(min) = min {
        schema[if min.exclusive { "exclusiveMinimum" } else { "minimum" }] = min.value.into();
    }
    if let Some(max) = max {
        schema[if max.exclusive { "exclusiveMaximum" } else { "maximum" }] = max.value.into();
    }
    if let Some(divisor) = &number.multiple_of {
        schema["multipleOf"] = divisor.clone().into();
    }
    if number.nonzero {
        schema["not"] = json!({"const": 0});
    }
    Some(schema)
}

/// The schema of a string, if some number that is written out could break it.
fn limits_of(text: &Text) -> Option<Value> {
    let pattern = text.pattern.as_deref().filter(|pattern| *pattern != pattern::DECIMAL_ARGUMENT);
    if pattern.is_none() && text.length == Length::default() {
        return None;
    }
    let mut schema = json!({"type": "string", "minLength": text.length.min});
    if let Some(max) = text.length.max {
        schema["maxLength"] = max.into();
    }
    if let Some(pattern) = pattern {
        schema["pattern"] = pattern.into();
    }
    Some(schema)
}
