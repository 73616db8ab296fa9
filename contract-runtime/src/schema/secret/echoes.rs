//! Finds the values of secrets where an application's own text repeats them.

use std::{collections::BTreeSet, fmt};

use crate::schema::text::tokens::Tokens;

/// What is shown in place of a secret.
pub(crate) const MASK: &str = "[secret]";

/// A shorter value would be found in any text, and masking it there would say what it is.
const SHORTEST: usize = 4;

/// How many bytes may be searched for one text. Past that, all of it is masked.
const MOST_SEARCHED: usize = 64 << 20;

/// The strings and numbers in one call's secrets.
#[derive(Clone, Default)]
pub(crate) struct Echoes(BTreeSet<String>);

impl Echoes {
    /// Notes what one secret holds. A string is noted both as it reads and as JSON escapes it.
    pub(super) fn add(&mut self, json: &str) {
        let mut tokens = Tokens::new(json, 0);
        while let Some(first) = tokens.peek() {
            let (mut start, token) = (tokens, tokens.token());
            let is_key = json.get(tokens.at..).is_some_and(|rest| rest.trim_ascii_start().starts_with(':'));
            match first {
                b'"' if !is_key => {
                    let string = start.string();
                    if string.len() >= SHORTEST {
                        self.0.extend(token.get(1..token.len() - 1).map(str::to_owned));
                        self.0.insert(string.into_owned());
                    }
                }
                b'-' | b'0'..=b'9' if token.len() >= SHORTEST => drop(self.0.insert(token.to_owned())),
                _ => {}
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// `text`, with a mask wherever it repeats one of them.
    pub(crate) fn mask(&self, text: &str) -> String {
        if self.0.len().saturating_mul(text.len()) > MOST_SEARCHED {
            return MASK.into();
        }
        let mut found = Vec::new();
        for echo in &self.0 {
            found.extend(text.match_indices(echo).map(|(start, _)| (start, start + echo.len())));
        }
        found.sort_unstable();

        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in found {
            // There is no such range if this one overlaps the last.
            if let Some(between) = text.get(done..start) {
                masked.extend([between, MASK]);
            }
            done = done.max(end);
        }
        masked + text.get(done..).unwrap_or_default()
    }
}

impl fmt::Debug for Echoes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}
