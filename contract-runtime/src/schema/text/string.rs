//! Strings between their quotes: finding the end, decoding and encoding.

use std::borrow::Cow;

use super::scan::{is_plain, next_special, rest};

/// A well-formed string, still as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Quoted<'t> {
    /// What stands between the quotes.
    pub(crate) raw: &'t str,
    pub(crate) has_escapes: bool,
}

/// Finds the end of the string whose opening quote is at `start`, and says whether it has escapes.
/// The error is the position of a bad escape, a control character or the end of the text.
#[inline]
pub(crate) fn string_end(bytes: &[u8], start: usize) -> Result<(usize, bool), usize> {
    let at = next_special(bytes, start + 1);
    if bytes.get(at) == Some(&b'"') { Ok((at + 1, false)) } else { Ok((escaped_end(bytes, at)?, true)) }
}

#[inline(never)]
fn escaped_end(bytes: &[u8], mut at: usize) -> Result<usize, usize> {
    loop {
        match bytes.get(at) {
            Some(b'"') => return Ok(at + 1),
            Some(b'\\') => at += escape(rest(bytes, at)).ok_or(at)?.1,
            _ => return Err(at),
        }
        at = next_special(bytes, at);
    }
}

/// The character that the escape at the start of `bytes` stands for, and the length of the escape.
#[inline]
fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let character = match bytes.get(1)? {
        b'"' => '"',
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => return unicode_escape(bytes),
    };
    Some((character, 2))
}

/// Reads `\uXXXX`, or two of them that form a surrogate pair. Half a pair is no character.
pub(crate) fn unicode_escape(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let hex = rest(bytes, at).strip_prefix(b"\\u")?.first_chunk::<4>()?;
        hex.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
    };
    match unit(0)? {
        high @ 0xD800..0xDC00 => {
            let low = unit(6).filter(|low| (0xDC00..0xE000).contains(low))?;
            Some((char::from_u32(0x1_0000 + ((high - 0xD800) << 10) + (low - 0xDC00))?, 12))
        }
        single => Some((char::from_u32(single)?, 6)),
    }
}

impl<'t> Quoted<'t> {
    /// The string whose opening quote is at `start`, and its end. The error is that of [`string_end`].
    #[inline]
    pub(crate) fn scan(text: &'t str, start: usize) -> Result<(Self, usize), usize> {
        let (end, has_escapes) = string_end(text.as_bytes(), start)?;
        Ok((Self { raw: text.get(start + 1..end - 1).ok_or(start)?, has_escapes }, end))
    }

    #[inline]
    pub(crate) fn decode(self) -> Cow<'t, str> {
        if self.has_escapes {
            Cow::Owned(unescape(self.raw, self.raw.len()).0)
        } else {
            Cow::Borrowed(self.raw)
        }
    }
}

/// Decodes, in one pass, the well-formed string whose opening quote is at `start`, and gives its end.
#[inline]
pub(crate) fn read(text: &str, start: usize) -> (Cow<'_, str>, usize) {
    let first = start + 1;
    let special = next_special(text.as_bytes(), first);
    if text.as_bytes().get(special) == Some(&b'"') {
        return (Cow::Borrowed(text.get(first..special).unwrap_or_default()), special + 1);
    }
    read_escaped(text, first, special - first)
}

#[inline(never)]
fn read_escaped(text: &str, first: usize, plain: usize) -> (Cow<'_, str>, usize) {
    let (decoded, length) = unescape(text.get(first..).unwrap_or_default(), plain + 32);
    (Cow::Owned(decoded), first + length + 1)
}

/// Decodes up to the closing quote or the end, and says how many bytes that took.
fn unescape(text: &str, capacity: usize) -> (String, usize) {
    let mut decoded = String::with_capacity(capacity);
    let mut at = 0;
    loop {
        let special = next_special(text.as_bytes(), at);
        decoded.push_str(text.get(at..special).unwrap_or_default());
        let escaped = Some(rest(text.as_bytes(), special)).filter(|rest| rest.starts_with(b"\\"));
        let Some((character, length)) = escaped.and_then(escape) else { return (decoded, special) };
        decoded.push(character);
        at = special + length;
    }
}

/// Appends `text` in quotes, with only the escapes that JSON needs, spelt as RFC 8785 has them.
#[inline]
pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.reserve(text.len() + 2);
    out.push('"');
    if is_plain(text.as_bytes()) {
        out.push_str(text);
    } else {
        push_escaped(out, text);
    }
    out.push('"');
}

#[inline(never)]
fn push_escaped(out: &mut String, mut text: &str) {
    while let Some((plain, special)) = text.split_at_checked(next_special(text.as_bytes(), 0)) {
        out.push_str(plain);
        let mut characters = special.chars();
        match characters.next() {
            None => break,
            Some('"') => out.push_str("\\\""),
            Some('\\') => out.push_str("\\\\"),
            Some('\u{8}') => out.push_str("\\b"),
            Some('\u{c}') => out.push_str("\\f"),
            Some('\n') => out.push_str("\\n"),
            Some('\r') => out.push_str("\\r"),
            Some('\t') => out.push_str("\\t"),
            Some(control) => {
                out.push_str("\\u00");
                out.extend(
                    [control as u32 / 16, control as u32 % 16]
                        .map(|d| char::from_digit(d, 16))
                        .iter()
                        .flatten(),
                );
            }
        }
        text = characters.as_str();
    }
}
