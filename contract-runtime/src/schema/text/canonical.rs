//! RFC 8785: no white space, keys in UTF-16 order, and one spelling for each string and number.

use std::{borrow::Cow, ops::Range};

use super::{
    decimal::{Decimal, shortest, to_double},
    string::push_quoted,
    tokens::Tokens,
};

/// How numbers are written.
#[derive(Clone, Copy)]
pub(crate) enum Numbers {
    /// As the nearest double, which is RFC 8785 itself.
    Doubles,
    /// With every digit, so that two values are equal exactly when their forms are.
    Exact,
    /// With every digit, and an integer that is written out in full stays so.
    Settled,
}

/// The canonical form of the checked value at `at`. The error is the position of a number that overflows.
pub(crate) fn form(text: &str, at: usize, numbers: Numbers) -> Result<String, usize> {
    let mut writer = Writer { tokens: Tokens::new(text, at), numbers, out: String::new() };
    writer.value()?;
    Ok(writer.out)
}

struct Writer<'t> {
    tokens: Tokens<'t>,
    numbers: Numbers,
    out: String,
}

impl<'t> Writer<'t> {
    fn value(&mut self) -> Result<(), usize> {
        match self.tokens.peek() {
            Some(b'{') => self.object()?,
            Some(b'[') => self.array()?,
            Some(b'"') => push_quoted(&mut self.out, &self.tokens.string()),
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ => self.out.push_str(self.tokens.token()),
        }
        Ok(())
    }

    fn number(&mut self) -> Result<(), usize> {
        let at = self.tokens.at;
        let literal = self.tokens.token();
        let spelling: Cow<'_, str> = match self.numbers {
            Numbers::Doubles => {
                shortest(Some(to_double(literal)).filter(|d| d.is_finite()).ok_or(at)?).into()
            }
            Numbers::Settled if literal != "-0" && !literal.contains(['.', 'e', 'E']) => literal.into(),
            Numbers::Settled | Numbers::Exact => Decimal::new(literal).to_string().into(),
        };
        self.out.push_str(&spelling);
        Ok(())
    }

    fn array(&mut self) -> Result<(), usize> {
        self.out.push_str(self.tokens.token());
        while self.tokens.has_more() {
            self.value()?;
            self.out.push(',');
        }
        self.close(']');
        Ok(())
    }

    /// Writes the members as they come, and moves them only if they are out of order.
    fn object(&mut self) -> Result<(), usize> {
        self.out.push_str(self.tokens.token());
        let first = self.out.len();
        let mut members: Vec<(Cow<'t, str>, Range<usize>)> = Vec::new();
        while self.tokens.has_more() {
            let (key, start) = (self.tokens.string(), self.out.len() - first);
            push_quoted(&mut self.out, &key);
            self.out.push(':');
            self.value()?;
            self.out.push(',');
            members.push((key, start..self.out.len() - first));
        }
        members.sort_unstable_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
        if !members.is_sorted_by_key(|(_, range)| range.start) {
            let unsorted = self.out.split_off(first);
            self.out.extend(members.into_iter().filter_map(|(_, range)| unsorted.get(range)));
        }
        self.close('}');
        Ok(())
    }

    fn close(&mut self, bracket: char) {
        if self.out.ends_with(',') {
            self.out.pop();
        }
        self.out.push(bracket);
    }
}
