//! The inner loops: white space, the plain part of a string, and numbers.

#[inline]
pub(crate) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

#[inline]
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

/// The place of the first special byte among eight.
#[inline]
fn special_in(word: u64) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;

    // A subtraction borrows into a byte's top bit when the byte is below the subtrahend. Bytes after the first
    // such one may be flagged wrongly, but only the first is used.
    let quotes = (word ^ (ONES * u64::from(b'"'))).wrapping_sub(ONES);
    let backslashes = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    let controls = word.wrapping_sub(ONES * 0x20);
    let found = (quotes | backslashes | controls) & !word & (ONES << 7);
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

/// The next quote, backslash or control character, or else the end.
#[inline]
pub(crate) fn next_special(bytes: &[u8], start: usize) -> usize {
    // Most strings end within two words, and this much needs no loop.
    let Some((first, later)) = rest(bytes, start).split_first_chunk() else {
        return next_in_tail(bytes, start);
    };
    if let Some(place) = special_in(u64::from_le_bytes(*first)) {
        return start + place;
    }
    let Some(second) = later.first_chunk() else { return next_in_tail(bytes, start + 8) };
    match special_in(u64::from_le_bytes(*second)) {
        Some(place) => start + 8 + place,
        None => next_far(bytes, start + 16),
    }
}

#[inline(never)]
fn next_far(bytes: &[u8], start: usize) -> usize {
    const LONG: usize = 48;

    let mut at = start;
    while let Some(word) = rest(bytes, at).first_chunk() {
        if let Some(place) = special_in(u64::from_le_bytes(*word)) {
            return at + place;
        }
        at += 8;
        if at - start == LONG {
            at += plain_blocks(rest(bytes, at));
        }
    }
    next_in_tail(bytes, at)
}

#[inline]
fn next_in_tail(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| !is_special(byte)) {
        at += 1;
    }
    at
}

/// Whether a string needs no escape. Most are short, and two pieces that may overlap cover them.
#[inline]
pub(crate) fn is_plain(bytes: &[u8]) -> bool {
    if let (..=16, Some(first), Some(last)) = (bytes.len(), bytes.first_chunk(), bytes.last_chunk()) {
        special_in(u64::from_le_bytes(*first)).or(special_in(u64::from_le_bytes(*last))).is_none()
    } else if let (..8, Some(first), Some(last)) = (bytes.len(), bytes.first_chunk(), bytes.last_chunk()) {
        special_in(u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)))
            .is_none()
    } else {
        next_special(bytes, 0) == bytes.len()
    }
}

/// How many bytes lie in whole blocks with nothing special. A block has no early exit, so it is vectorized.
#[inline(never)]
fn plain_blocks(bytes: &[u8]) -> usize {
    let has_none =
        |block: &&[u8; 32]| block.iter().fold(0, |any, &byte| any | u8::from(is_special(byte))) == 0;
    bytes.as_chunks().0.iter().take_while(has_none).count() * 32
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
