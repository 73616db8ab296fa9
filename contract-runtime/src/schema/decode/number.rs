//! Numbers go by their value, never by their spelling, so the canonical form decodes as the original does.

use serde::de::{self, Expected};

use super::{decoder::Decoder, refusal::Refusal};
use crate::schema::{
    text::{
        decimal::{Decimal, is_shortest, to_double},
        scan::Numeral,
    },
    walk::Note,
};

/// The three forms that serde's buffered content can hold.
pub(super) enum Number {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

impl<'de> Decoder<'de> {
    /// Passes the next number, and gives its start.
    #[inline]
    fn numeral(&mut self, expected: &dyn Expected) -> Result<(usize, Numeral), Refusal> {
        self.tokens.peek();
        let start = self.tokens.at;
        let numeral =
            Numeral::scan(self.tokens.text.as_bytes(), start).map_err(|_| self.unexpected(expected))?;
        self.tokens.at = numeral.end;
        self.drop_passed_notes();
        Ok((start, numeral))
    }

    fn since(&self, start: usize) -> &'de str {
        self.tokens.text.get(start..self.tokens.at).unwrap_or_default()
    }

    /// Passes the next string if it is a key that spells an integer in the one usual way.
    #[cold]
    fn integer_key(&mut self) -> Option<&'de str> {
        let mut tokens = self.tokens;
        let key = tokens.plain_string()?;
        let is_key = tokens.text.get(tokens.at..)?.trim_ascii_start().starts_with(':');
        (is_key && itoa::Buffer::new().format(key.parse::<i128>().ok()?) == key)
            .then(|| self.tokens = tokens)?;
        Some(key)
    }

    pub(super) fn number(&mut self, expected: &dyn Expected) -> Result<Number, Refusal> {
        if self.tokens.peek() == Some(b'"')
            && let Some(key) = self.integer_key()
        {
            return exact(key);
        }
        let (start, numeral) = self.numeral(expected)?;
        if let Some(integer) = numeral.small_integer() {
            return Ok(u64::try_from(integer).map_or(Number::Signed(integer), Number::Unsigned));
        }
        match numeral.short_double() {
            Some(double) if !numeral.mantissa.is_multiple_of(10) => Ok(Number::Float(double)),
            _ => exact(self.since(start)),
        }
    }

    /// Whether the next value is a number that its type is to get as a string.
    #[inline]
    pub(super) fn is_at_amount(&mut self) -> bool {
        let [Note::AsText(at), ..] = self.notes else { return false };
        self.tokens.peek();
        *at == self.tokens.at
    }

    pub(super) fn amount(&mut self, expected: &dyn Expected) -> Result<String, Refusal> {
        let (start, _) = self.numeral(expected)?;
        Ok(Decimal::new(self.since(start)).plain())
    }

    pub(super) fn double(&mut self, expected: &dyn Expected) -> Result<f64, Refusal> {
        let (start, numeral) = self.numeral(expected)?;
        Ok(numeral.short_double().unwrap_or_else(|| to_double(self.since(start))))
    }

    pub(super) fn wide<T>(
        &mut self,
        expected: &dyn Expected,
        fit: fn(Decimal<'de>) -> Option<T>,
    ) -> Result<T, Refusal> {
        let (start, _) = self.numeral(expected)?;
        fit(Decimal::new(self.since(start)))
            .ok_or_else(|| de::Error::custom(format_args!("expected {expected}")))
    }
}

#[inline(never)]
fn exact(literal: &str) -> Result<Number, Refusal> {
    let decimal = Decimal::new(literal);
    let integer = decimal.to_i128();
    if let Some(unsigned) = integer.and_then(|integer| integer.try_into().ok()) {
        return Ok(Number::Unsigned(unsigned));
    }
    if let Some(signed) = integer.and_then(|integer| integer.try_into().ok()) {
        return Ok(Number::Signed(signed));
    }
    // Floats have been rounded by now. So an integer that a double would change is a 128-bit one.
    match to_double(literal) {
        double if !decimal.is_integer() || is_shortest(&decimal, double) => Ok(Number::Float(double)),
        _ => Err(de::Error::custom("an integer in this place can have at most 64 bits")),
    }
}
