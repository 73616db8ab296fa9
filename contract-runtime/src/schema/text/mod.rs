//! JSON as text, with no schema in sight. Positions are byte offsets.

pub(super) mod canonical;
pub(super) mod decimal;
pub(super) mod equality;
pub(super) mod path;
pub(super) mod scan;
pub(super) mod string;
pub(super) mod tokens;

use std::ops::Range;

/// Replaces ranges of `text`, which come in order. It gives up once the result is longer than `max_bytes`.
pub(super) fn splice<S: AsRef<str>>(
    text: &str,
    edits: impl IntoIterator<Item = (Range<usize>, S)>,
    max_bytes: usize,
) -> Option<String> {
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in edits {
        edited.push_str(text.get(copied..range.start)?);
        edited.push_str(replacement.as_ref());
        copied = range.end;
        if edited.len() > max_bytes {
            return None;
        }
    }
    edited.push_str(text.get(copied..)?);
    (edited.len() <= max_bytes).then_some(edited)
}

pub(super) fn same_but_for_case(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
