//! Numbers as the exact decimals that JSON Schema compares.

use std::{cmp::Ordering, fmt, iter};

/// ECMAScript writes a number with more digits than this before the point with an exponent.
pub(crate) const LONGEST_WITHOUT_EXPONENT: i64 = 21;

/// Any decimal of this many digits comes back unchanged from a double, short of the ends of its range.
pub(crate) const DOUBLE_DIGITS: u8 = 15;

/// The ends of a double's range lie beyond this many places on either side of the point.
pub(crate) const DOUBLE_MAGNITUDE: i64 = 300;

/// A JSON number of any size, borrowed from its text. Its value is `0.{head}{tail}` times `10^point`.
#[derive(Clone, Copy)]
pub(crate) struct Decimal<'t> {
    negative: bool,
    /// The digits before and after the written point. Together they have no zero at either end.
    head: &'t str,
    tail: &'t str,
    point: i64,
}

impl<'t> Decimal<'t> {
    pub(crate) fn new(literal: &'t str) -> Self {
        const FAR: i64 = 1 << 60;

        let unsigned = literal.trim_start_matches('-');
        let (mantissa, exponent) =
            unsigned.split_once(['e', 'E']).map_or((unsigned, 0), |(mantissa, text)| {
                let overflowed = if text.starts_with('-') { -FAR } else { FAR };
                (mantissa, text.parse().unwrap_or(overflowed).clamp(-FAR, FAR))
            });
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let whole = whole.trim_start_matches('0');
        let tail = if whole.is_empty() { fraction.trim_start_matches('0') } else { fraction };
        let point = exponent + length(whole) - (length(fraction) - length(tail));
        let tail = tail.trim_end_matches('0');
        let head = if tail.is_empty() { whole.trim_end_matches('0') } else { whole };
        if head.is_empty() && tail.is_empty() {
            return Self { negative: false, head, tail, point: 0 };
        }
        Self { negative: literal.starts_with('-'), head, tail, point }
    }

    /// The number in a string, if it is one as JSON writes it, or such a one with a plus or with leading zeros.
    pub(crate) fn parse(text: &'t str) -> Option<Self> {
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let exponent = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
        if !(is_digits(whole) && is_digits(fraction) && is_digits(exponent)) {
            return None;
        }
        Some(Self::new(text.trim_start_matches('+')))
    }

    pub(crate) fn digits(&self) -> impl Iterator<Item = u8> {
        self.head.bytes().chain(self.tail.bytes()).map(|digit| digit & 0xF)
    }

    pub(crate) fn significant_digits(&self) -> i64 {
        length(self.head) + length(self.tail)
    }

    /// How many digits stand before the point when it is written out. Below 0.1, that is negative.
    pub(crate) fn magnitude(&self) -> i64 {
        self.point
    }

    /// The power of ten by which the digits, read as an integer, are multiplied.
    fn scale(&self) -> i64 {
        self.point - self.significant_digits()
    }

    pub(crate) fn sign(&self) -> i8 {
        if self.negative { -1 } else { i8::from(self.significant_digits() > 0) }
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.scale() >= 0
    }

    /// Whether it is sure to come back unchanged from a double.
    pub(crate) fn survives_a_double(&self) -> bool {
        self.significant_digits() <= DOUBLE_DIGITS.into() && self.point.abs() < DOUBLE_MAGNITUDE
    }

    /// Whether it is an integer of 96 bits, divided by at most 10^28.
    pub(crate) fn fits_96_bits(&self) -> bool {
        let integer = if self.is_integer() { self.unsigned_abs() } else { self.digits_value() };
        self.scale() >= -28 && integer.is_some_and(|integer| integer < 1 << 96)
    }

    /// Every digit and no exponent. The text is as long as the magnitude, so the caller must have bounded that.
    pub(crate) fn plain(&self) -> String {
        let sign = if self.negative { "-" } else { "" };
        let digits = [self.head, self.tail].concat();
        let places = usize::try_from(self.point.abs()).unwrap_or(usize::MAX);
        match digits.split_at_checked(places) {
            _ if digits.is_empty() => "0".into(),
            _ if self.point <= 0 => [sign, "0.", &"0".repeat(places), &digits].concat(),
            None | Some((_, "")) => [sign, &digits, &"0".repeat(places - digits.len())].concat(),
            Some((whole, fraction)) => [sign, whole, ".", fraction].concat(),
        }
    }

    fn digits_value(&self) -> Option<u128> {
        self.digits().try_fold(0_u128, |value, digit| value.checked_mul(10)?.checked_add(digit.into()))
    }

    /// Its absolute value, if that is an integer that fits.
    pub(crate) fn unsigned_abs(&self) -> Option<u128> {
        self.digits_value()?.checked_mul(10_u128.checked_pow(self.scale().try_into().ok()?)?)
    }

    pub(crate) fn to_i128(self) -> Option<i128> {
        let magnitude = self.unsigned_abs()?;
        if self.negative { 0_i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
    }

    /// The divisor is positive and has at most 37 significant digits.
    pub(crate) fn is_multiple_of(&self, divisor: &Decimal<'_>) -> bool {
        let Some(modulus) = divisor.digits_value().filter(|&modulus| modulus != 0) else { return false };
        // The last digit is not zero, so a shift to the right leaves a fraction. After 128 shifts to the left,
        // every factor of 2 and 5 in the modulus is covered, and more of them change nothing.
        let Ok(zeros) = usize::try_from((self.scale() - divisor.scale()).min(128)) else {
            return self.sign() == 0;
        };
        let digits = self.digits().chain(iter::repeat_n(0, zeros));
        digits.fold(0, |remainder, digit| (remainder * 10 + u128::from(digit)) % modulus) == 0
    }
}

fn length(digits: &str) -> i64 {
    digits.len().try_into().unwrap_or(i64::MAX)
}

impl Ord for Decimal<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sign().cmp(&other.sign()).then_with(|| {
            let size = self.point.cmp(&other.point).then_with(|| self.digits().cmp(other.digits()));
            if self.negative { size.reverse() } else { size }
        })
    }
}

impl PartialOrd for Decimal<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal<'_> {}

/// Every digit, laid out as ECMAScript's `Number::toString` lays out those of a double.
impl fmt::Display for Decimal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if (-5..=LONGEST_WITHOUT_EXPONENT).contains(&self.point) {
            return f.write_str(&self.plain());
        }
        let sign = if self.negative { "-" } else { "" };
        let digits = [self.head, self.tail].concat();
        let (first, others) = digits.split_at_checked(1).unwrap_or_default();
        let point = if others.is_empty() { "" } else { "." };
        write!(f, "{sign}{first}{point}{others}e{:+}", self.point - 1)
    }
}

/// The double nearest to a JSON number: infinite if it overflows, and never negative zero.
pub(crate) fn to_double(literal: &str) -> f64 {
    // The standard parser caps the exponent, which goes wrong when a long run of zeros makes up for it.
    let parsed =
        if literal.len() < 1000 { literal.parse() } else { Decimal::new(literal).to_string().parse::<f64>() };
    parsed.unwrap_or(f64::INFINITY) + 0.0
}

/// The shortest spelling of a finite double, as RFC 8785 has it.
pub(crate) fn shortest(double: f64) -> String {
    Decimal::new(zmij::Buffer::new().format_finite(double)).to_string()
}

/// Whether `decimal` is the shortest spelling of `double`, in any layout.
pub(crate) fn is_shortest(decimal: &Decimal<'_>, double: f64) -> bool {
    double.is_finite() && Decimal::new(zmij::Buffer::new().format_finite(double)) == *decimal
}
