//! Compatible servers repeat arguments that they have streamed already, or send `{}` first and the real ones later.

use serde::de::IgnoredAny;

use crate::provider::json::{as_object, is_blank};

/// How many times over the text of a call may be read to compare its versions.
const MOST_READINGS: usize = 64;

/// The streamed arguments of one call.
#[derive(Default)]
pub(super) struct Arguments {
    /// A piece that may start the arguments anew opens another version.
    versions: Vec<String>,
    nesting: Nesting,
}

impl Arguments {
    /// Adds a piece, and returns what is new in it as far as can be told yet.
    pub(super) fn push<'a>(&mut self, piece: &'a str) -> &'a str {
        let mut new = piece;
        match self.versions.last_mut() {
            _ if piece.is_empty() => {}
            // In this order, no more of `last` is read than `piece` is long.
            Some(last) if piece.starts_with(last.as_str()) && !is_blank(last) => {
                new = &piece[last.len()..];
                self.begin(piece);
            }
            Some(last) if self.nesting.closed && opens_object(piece) => {
                if !is_placeholder(last) {
                    new = "";
                }
                self.begin(piece);
            }
            Some(last) => {
                last.push_str(piece);
                self.nesting.read(piece);
            }
            None => self.begin(piece),
        }
        new
    }

    fn begin(&mut self, piece: &str) {
        self.versions.push(piece.into());
        self.nesting = Nesting::default();
        self.nesting.read(piece);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.versions.is_empty()
    }

    /// Whether the outermost object has closed.
    pub(super) fn is_closed(&self) -> bool {
        self.nesting.closed
    }

    /// The pieces joined, unless that cannot be JSON and the versions all tell the same.
    pub(super) fn settled(&self) -> String {
        let joined = self.versions.concat();
        let [first, _, ..] = self.versions.as_slice() else { return joined };
        // `{"a":` and then `{"a":1}` may be a restatement, or an object in an object that was cut off.
        if serde_json::from_str::<IgnoredAny>(&joined).err().is_none_or(|error| error.is_eof()) {
            return joined;
        }
        let mut best = first.as_str();
        let mut bytes_read = 0_usize;
        for version in self.versions.iter().skip(1) {
            // A long version and a flood of short ones would take quadratic time.
            bytes_read = bytes_read.saturating_add(best.len());
            if bytes_read / MOST_READINGS > joined.len() {
                return joined;
            }
            match one_of(best, version) {
                Some(better) => best = better,
                None => return joined,
            }
        }
        best.into()
    }
}

/// The one text that both stand for, or `None` if they say different things.
pub(super) fn one_of<'a>(earlier: &'a str, later: &'a str) -> Option<&'a str> {
    if later.starts_with(earlier) || is_placeholder(earlier) {
        Some(later)
    } else if is_placeholder(later) || is_respelt(earlier, later) {
        Some(earlier)
    } else {
        None
    }
}

pub(super) fn is_placeholder(arguments: &str) -> bool {
    matches!(arguments.trim_ascii(), "" | "{}")
}

pub(super) fn opens_object(piece: &str) -> bool {
    piece.trim_ascii_start().starts_with('{')
}

/// Whether two objects differ only in spacing, escapes and the order of keys.
fn is_respelt(one: &str, other: &str) -> bool {
    let value = |text| serde_json::from_str::<serde_json::Value>(as_object(text)?.get()).ok();
    value(one).is_some_and(|one| Some(one) == value(other))
}

/// Follows JSON text far enough to tell where its outermost object closes, reading each byte once.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
    closed: bool,
}

impl Nesting {
    fn read(&mut self, text: &str) {
        for byte in text.bytes() {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => {
                    self.closed |= self.depth == 1;
                    self.depth = self.depth.saturating_sub(1);
                }
                _ => {}
            }
        }
    }
}
