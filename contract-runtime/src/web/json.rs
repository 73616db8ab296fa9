use std::fmt::Write;

use http::{HeaderMap, header::CONTENT_TYPE};
use serde::Serialize;

/// JSON on one line, in printable ASCII and without markup. So it stays text in a page, a stream or a terminal.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    escape(&serde_json::to_string(value).unwrap_or_else(|_| "null".into()))
}

fn escape(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            // JSON has these only between its tokens.
            '\n' | '\r' | '\t' => {}
            '<' | '>' | '&' | '\x7f'.. => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(escaped, r"\u{unit:04x}");
                }
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Whether a request's body is declared as JSON. No form can do that, and another site's script needs CORS to.
pub(crate) fn is_json(headers: &HeaderMap) -> bool {
    let declared = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    declared.split(';').next().unwrap_or_default().trim().eq_ignore_ascii_case("application/json")
}
