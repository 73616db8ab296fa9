//! The decoder's place in the text.

use serde::de::{self, Expected, Unexpected};

use super::refusal::Refusal;
use crate::schema::{text::tokens::Tokens, walk::Note};

pub(super) struct Decoder<'de> {
    pub(super) tokens: Tokens<'de>,
    /// The notes on what is yet to come: members that serde must not see, so that it uses their defaults, and amounts.
    pub(super) notes: &'de [Note],
}

impl Decoder<'_> {
    /// The refusal for a type that asks for something other than its schema said.
    #[cold]
    pub(super) fn unexpected(&mut self, expected: &dyn Expected) -> Refusal {
        let found = match self.tokens.peek() {
            Some(b'"') => "string",
            Some(b'[') => "array",
            Some(b'{') => "object",
            Some(b't' | b'f') => "boolean",
            Some(b'n') => "null",
            _ => "number",
        };
        // A type that swallows the error must find the next value, or a list of it would never end.
        self.skip();
        de::Error::invalid_type(Unexpected::Other(found), expected)
    }

    pub(super) fn escaped_string(&mut self, expected: &dyn Expected) -> Result<String, Refusal> {
        if self.tokens.peek() == Some(b'"') {
            Ok(self.tokens.string().into_owned())
        } else {
            Err(self.unexpected(expected))
        }
    }

    /// Passes `token` if it comes next.
    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.tokens.peek() == token.bytes().next();
        if is_next {
            self.tokens.at += token.len();
        }
        is_next
    }

    #[inline]
    pub(super) fn expect(&mut self, token: &str, expected: &dyn Expected) -> Result<(), Refusal> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    /// Whether the open container has another item, or another member that is not hidden.
    #[inline]
    pub(super) fn has_more(&mut self) -> bool {
        loop {
            match (self.tokens.peek(), self.notes) {
                (None | Some(b']' | b'}'), _) => return false,
                (_, [Note::Default { key, null, .. }, later @ ..]) if *key == self.tokens.at => {
                    self.tokens.at = null + "null".len();
                    self.notes = later;
                }
                _ => return true,
            }
        }
    }

    /// Passes the closing bracket, unless the type has left something unread, which would then be lost.
    #[inline]
    pub(super) fn close(&mut self) -> Result<(), Refusal> {
        if self.has_more() {
            return Err(Refusal::unread(self.tokens.at));
        }
        self.tokens.at += 1;
        Ok(())
    }

    pub(super) fn skip(&mut self) {
        self.tokens.value();
        self.drop_passed_notes();
    }

    #[inline]
    pub(super) fn drop_passed_notes(&mut self) {
        while let [note, later @ ..] = self.notes
            && note.position() < self.tokens.at
        {
            self.notes = later;
        }
    }
}
