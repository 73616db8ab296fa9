//! The inner loops: white space, the plain part of a string, and numbers.

#[inline]
pub(crate) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

pub(crate) fn is_blank(text: &str) -> bool {
    skip_space(text.as_bytes(), 0) == text.len()
}

#[inline]
pub(crate) fn rest(bytes: &[u8], at: usize) -> &[u8] {
    bytes.get(at..).unwrap_or_default()
}

#[inline]
#[expect(clippy::needless_bitwise_bool, reason = "a branch would keep `plain_blocks` from being vectorized")]
fn is_special(byte: u8) -> bool {
    (byte == b'"') | (byte == b'\\') | (byte < 0x20)
}

/// The next quote, backslash or control character, or else the end.
#[inline]
pub(crate) fn next_special(bytes: &[u8], start: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    const LONG: usize = 64;

    let mut at = start;
    while let Some(word) = rest(bytes, at).first_chunk() {
        // A subtraction borrows into a byte's top bit when the byte is below the subtrahend. Bytes after the
        // first such one may be flagged wrongly, but only the first is used.
        let word = u64::from_le_bytes(*word);
        let quotes = (word ^ (ONES * u64::from(b'"'))).wrapping_sub(ONES);
        let backslashes = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let controls = word.wrapping_sub(ONES * 0x20);
        let found = (quotes | backslashes | controls) & !word & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
        if at - start == LONG {
            at += plain_blocks(rest(bytes, at));
        }
    }
    while bytes.get(at).is_some_and(|&byte| !is_special(byte)) {
        at += 1;
    }
    at
}

/// How many bytes lie in whole blocks with nothing special. A block has no early exit, so it is vectorized.
#[inline(never)]
fn plain_blocks(bytes: &[u8]) -> usize {
    let is_plain =
        |block: &&[u8; 32]| block.iter().fold(0, |any, &byte| any | u8::from(is_special(byte))) == 0;
    bytes.as_chunks().0.iter().take_while(is_plain).count() * 32
}

/// A number as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Numeral {
    pub(crate) end: usize,
    pub(crate) negative: bool,
    /// The digits without the point. It has wrapped if there are more than 19.
    pub(crate) mantissa: u64,
    pub(crate) digits: usize,
    pub(crate) fraction_digits: usize,
    pub(crate) has_exponent: bool,
}

impl Numeral {
    /// Reads the number that starts at `start`, or gives the position at which a digit is missing.
    #[inline]
    pub(crate) fn scan(bytes: &[u8], start: usize) -> Result<Self, usize> {
        let negative = bytes.get(start) == Some(&b'-');
        let first = start + usize::from(negative);
        let mut mantissa = 0;
        let mut end =
            if bytes.get(first) == Some(&b'0') { first + 1 } else { digits(bytes, first, &mut mantissa)? };
        let whole_digits = end - first;
        let mut fraction_digits = 0;
        if bytes.get(end) == Some(&b'.') {
            let fraction = end + 1;
            end = digits(bytes, fraction, &mut mantissa)?;
            fraction_digits = end - fraction;
        }
        let has_exponent = matches!(bytes.get(end), Some(b'e' | b'E'));
        if has_exponent {
            let signed = matches!(bytes.get(end + 1), Some(b'+' | b'-'));
            end = digits(bytes, end + 1 + usize::from(signed), &mut 0)?;
        }
        Ok(Self {
            end,
            negative,
            mantissa,
            digits: whole_digits + fraction_digits,
            fraction_digits,
            has_exponent,
        })
    }

    /// Whether it has neither a point nor an exponent.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.fraction_digits == 0 && !self.has_exponent
    }

    /// Its value, if it is plain and has at most 18 digits.
    #[inline]
    pub(crate) fn small_integer(&self) -> Option<i64> {
        let magnitude = self.mantissa.cast_signed();
        (self.is_plain() && self.digits <= 18).then(|| if self.negative { -magnitude } else { magnitude })
    }

    /// Its value, if it is the quotient of two exact doubles, which a division rounds correctly.
    #[inline]
    #[expect(clippy::cast_precision_loss, reason = "15 digits fit a double")]
    pub(crate) fn short_double(&self) -> Option<f64> {
        const POWERS: [f64; 15] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        if self.has_exponent || self.digits > 15 {
            return None;
        }
        let magnitude = self.mantissa.cast_signed();
        Some((if self.negative { -magnitude } else { magnitude }) as f64 / POWERS.get(self.fraction_digits)?)
    }
}

#[inline]
fn digits(bytes: &[u8], start: usize, value: &mut u64) -> Result<usize, usize> {
    let mut at = start;
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        at += 1;
    }
    if at == start { Err(at) } else { Ok(at) }
}
