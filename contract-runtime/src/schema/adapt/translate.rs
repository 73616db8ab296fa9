//! Rewrites checked text from the form that a model writes into the form that the function gets.
//!
//! The checker has noted each place that differs, so this copies the text between the notes.

use std::ops::Range;

use crate::schema::{
    compile::anything,
    explain::{self, Author},
    limits::Limits,
    node::{Graph, NodeId, Translation},
    problems::Problems,
    text::{
        decimal::{Decimal, is_shortest, shortest, to_double},
        path::Locator,
        scan::skip_space,
        tokens::Tokens,
    },
    walk::{self, Note},
};

/// `serde_json::Value` reads the string under such a key as more JSON, which nothing has checked.
const RESERVED_KEY: &str = "$serde_json::private::";

/// `notes` are those of `text` against `graph`. The result is well-formed, but may repeat a key.
pub(crate) fn translate(
    graph: &Graph,
    text: &str,
    notes: &[Note],
    limits: &Limits,
) -> Result<String, Problems> {
    let mut translator = Translator { graph, text, notes, limits, out: String::with_capacity(text.len()) };
    translator.span(0..text.len())?;
    Ok(translator.out)
}

/// The value of the one member of an object, which is how a map at the root is sent.
pub(crate) fn unwrapped(object: &str) -> &str {
    let mut tokens = Tokens::new(object, 0);
    tokens.peek();
    tokens.token();
    let _name = tokens.value();
    tokens.value()
}

struct Translator<'a> {
    graph: &'a Graph,
    text: &'a str,
    /// Those that are yet to come.
    notes: &'a [Note],
    limits: &'a Limits,
    out: String,
}

impl Translator<'_> {
    fn span(&mut self, Range { start: mut copied, end }: Range<usize>) -> Result<(), Problems> {
        while let Some((note, later)) = self.notes.split_first()
            && note.position() < end
        {
            self.notes = later;
            copied = match *note {
                Note::Default { key, null, .. } => {
                    self.copy(copied..key);
                    self.leave_out(null + "null".len())
                }
                Note::Translate { at, translation } => {
                    self.copy(copied..at);
                    let mut tokens = Tokens::new(self.text, at);
                    match translation {
                        Translation::Map => self.map(&mut tokens)?,
                        Translation::Json => self.json(&mut tokens)?,
                        Translation::Clear => {
                            tokens.value();
                            self.out.push_str("null");
                        }
                    }
                    tokens.at
                }
                _ => copied,
            };
        }
        self.copy(copied..end);
        Ok(())
    }

    fn copy(&mut self, range: Range<usize>) {
        self.out.push_str(self.text.get(range).unwrap_or_default());
    }

    /// Drops one comma beside a member that ends at `end`, and gives the position to go on from.
    fn leave_out(&mut self, end: usize) -> usize {
        let next = skip_space(self.text.as_bytes(), end);
        if self.text.as_bytes().get(next) == Some(&b',') {
            return next + 1;
        }
        self.drop_last_comma();
        next
    }

    fn drop_last_comma(&mut self) {
        let kept = self.out.trim_ascii_end();
        self.out.truncate(kept.strip_suffix(',').unwrap_or(kept).len());
    }

    fn map(&mut self, tokens: &mut Tokens<'_>) -> Result<(), Problems> {
        tokens.token();
        self.out.push('{');
        while tokens.has_more() {
            tokens.token();
            let (mut key, mut value) = (0..0, 0..0);
            while tokens.has_more() {
                let slot = if tokens.string() == "key" { &mut key } else { &mut value };
                let length = tokens.value().len();
                *slot = tokens.at - length..tokens.at;
            }
            self.key(key)?;
            self.span(value)?;
            self.out.push(',');
        }
        self.drop_last_comma();
        self.out.push('}');
        Ok(())
    }

    fn key(&mut self, key: Range<usize>) -> Result<(), Problems> {
        let written = self.text.get(key.clone()).unwrap_or_default();
        if !written.starts_with('"') {
            // An integer has one spelling as a key, so that `1` and `1.0` are seen to be the same.
            let integer = Decimal::new(written).to_i128().unwrap_or_default();
            self.out.extend(["\"", itoa::Buffer::new().format(integer), "\":"]);
        } else if is_reserved(written) {
            return Err(self.problem(key.start, "this key is reserved"));
        } else {
            self.out.extend([written, ":"]);
        }
        Ok(())
    }

    fn json(&mut self, tokens: &mut Tokens<'_>) -> Result<(), Problems> {
        let at = tokens.at;
        let json = tokens.string();
        // Anything but one whole value could reach out of its place, as `1, "admin": true` would.
        if walk::check(self.graph, NodeId::ANYTHING, &json, self.limits.depth()).is_none() {
            let problems = explain::problems(&anything(), &json, self.limits.depth(), Author::Model);
            let first = problems.listed().first().map(ToString::to_string).unwrap_or_default();
            let message = format!(
                "this string must hold one JSON value, in which a text has quotes of its own; in it, {first}"
            );
            return Err(self.problem(at, message));
        }

        let (mut inner, mut copied) = (Tokens::new(&json, 0), 0);
        while let Some(first) = inner.peek() {
            let (start, token) = (inner.at, inner.token());
            if first == b'"' && is_reserved(token) {
                return Err(self.problem(at, "the JSON in this string has a key that is reserved"));
            }
            if !matches!(first, b'-' | b'0'..=b'9') || !token.contains(['.', 'e', 'E']) {
                continue;
            }
            // An approver is shown a fraction as the function gets it.
            let (number, double) = (Decimal::new(token), to_double(token));
            if !double.is_finite() {
                return Err(self.problem(at, "the JSON in this string has a number that is too large"));
            }
            if !number.is_integer() && !is_shortest(&number, double) {
                self.out.extend([json.get(copied..start).unwrap_or_default(), &shortest(double)]);
                copied = inner.at;
            }
        }
        self.out.push_str(json.get(copied..).unwrap_or_default());
        Ok(())
    }

    #[cold]
    fn problem(&self, at: usize, message: impl Into<String>) -> Problems {
        Problems::one(Locator::new(self.text).path(at), message)
    }
}

fn is_reserved(quoted: &str) -> bool {
    matches!(quoted.as_bytes().get(1), Some(b'$' | b'\\'))
        && Tokens::new(quoted, 0).string().starts_with(RESERVED_KEY)
}
