//! Makes every character of a text show.

use std::{fmt::Write, sync::LazyLock};

use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

/// Controls, format and private characters, unassigned ones, separators, what a renderer may ignore, and three
/// symbols that are drawn as nothing.
const HIDDEN: &str = r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u{2800}\u{FFFC}\u{1D159}]";

static HIDDEN_RANGES: LazyLock<Option<Vec<ClassUnicodeRange>>> =
    LazyLock::new(|| match regex_syntax::parse(HIDDEN).ok()?.kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class.ranges().to_vec()),
        _ => None,
    });

fn is_hidden(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    HIDDEN_RANGES.as_ref().is_none_or(|ranges| {
        let candidate = ranges.get(ranges.partition_point(|range| range.end() < character));
        candidate.is_some_and(|range| range.start() <= character)
    })
}

/// The text on one line, with control, bidirectional and invisible characters written as JSON escapes.
///
/// A backslash is doubled, so two different texts never look the same for it. This is no HTML escaping.
///
/// ```
/// use contract_runtime::approval::visible;
///
/// assert_eq!(visible("pay\u{202e}001\n"), r"pay\u202e001\n");
/// assert_eq!(visible(r"pay\u202e"), r"pay\\u202e");
/// ```
#[must_use]
pub fn visible(text: &str) -> String {
    visible_json(&text.replace('\\', r"\\"))
}

/// The same for JSON text, whose backslashes are escapes already. It stays JSON, of the same value.
pub(crate) fn visible_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\n' | '\r' | '\t' => shown.extend(character.escape_default()),
            _ if is_hidden(character) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(shown, r"\u{unit:04x}");
                }
            }
            _ => shown.push(character),
        }
    }
    shown
}
