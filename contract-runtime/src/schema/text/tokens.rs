//! Reading text that has already been found well-formed.

use std::borrow::Cow;

use super::{
    scan::{Numeral, next_special},
    string,
};

/// A position in checked text. It passes over commas and colons as it does over white space.
///
/// On other text its results mean nothing, but every read moves on, and none panics.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'t> {
    pub(crate) text: &'t str,
    pub(crate) at: usize,
}

impl<'t> Tokens<'t> {
    pub(crate) fn new(text: &'t str, at: usize) -> Self {
        Self { text, at }
    }

    /// Moves to the next token and gives its first byte.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        const SEPARATORS: u64 = 1 << b' ' | 1 << b'\n' | 1 << b'\r' | 1 << b'\t' | 1 << b',' | 1 << b':';
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            if byte > b':' || SEPARATORS >> byte & 1 == 0 {
                return Some(byte);
            }
            self.at += 1;
        }
    }

    /// Moves to the next item or key of the open container. If there is none, it passes the closing bracket.
    #[inline]
    pub(crate) fn has_more(&mut self) -> bool {
        let is_closed = matches!(self.peek(), None | Some(b']' | b'}'));
        self.at += usize::from(is_closed);
        !is_closed
    }

    /// Reads the string that starts here.
    #[inline]
    pub(crate) fn string(&mut self) -> Cow<'t, str> {
        let decoded;
        (decoded, self.at) = string::read(self.text, self.at);
        decoded
    }

    /// Reads the next token if it is a string without escapes. Unlike a `Cow`, the result fits in registers.
    #[inline]
    pub(crate) fn plain_string(&mut self) -> Option<&'t str> {
        if self.peek()? != b'"' {
            return None;
        }
        let (first, bytes) = (self.at + 1, self.text.as_bytes());
        let end = Some(next_special(bytes, first)).filter(|&end| bytes.get(end) == Some(&b'"'))?;
        self.at = end + 1;
        self.text.get(first..end)
    }

    /// Passes the token that starts here, and gives its text.
    pub(crate) fn token(&mut self) -> &'t str {
        let start = self.at;
        match self.text.as_bytes().get(start) {
            Some(b'"') => {
                self.at =
                    string::string_end(self.text.as_bytes(), start).map_or(self.text.len(), |(end, _)| end);
            }
            Some(b't' | b'n') => self.at += 4,
            Some(b'f') => self.at += 5,
            _ => self.at = Numeral::scan(self.text.as_bytes(), start).map_or(start + 1, |number| number.end),
        }
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// Passes the next value, and gives its text.
    pub(crate) fn value(&mut self) -> &'t str {
        self.peek();
        let start = self.at;
        let mut open = 0_usize;
        while let Some(first) = self.peek() {
            self.token();
            match first {
                b'[' | b'{' => open += 1,
                b']' | b'}' => open = open.saturating_sub(1),
                _ => {}
            }
            if open == 0 {
                break;
            }
        }
        self.text.get(start..self.at).unwrap_or_default()
    }
}
