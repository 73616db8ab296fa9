//! From a position in the text to a path such as `rows[0].qty`, so that no hot loop has to track one.

use super::string::Quoted;

/// More of a key or a value than this is never shown.
pub(crate) const LONGEST_ECHO: usize = 48;

/// A longer path loses its middle.
const LONGEST_PATH: usize = 200;

enum Segment<'t> {
    Index(usize),
    Key(Quoted<'t>),
    BeforeKey,
}

/// Finds the paths of rising positions in one pass. The text must be well-formed up to the last of them.
pub(crate) struct Locator<'t> {
    text: &'t str,
    at: usize,
    open: Vec<Segment<'t>>,
}

impl<'t> Locator<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self { text, at: 0, open: Vec::new() }
    }

    /// The path of the value or key that starts at `position`, or of the container that closes there.
    pub(crate) fn path(&mut self, position: usize) -> String {
        let bytes = self.text.as_bytes();
        while let Some(&byte) =
            bytes.get(self.at).filter(|&&byte| self.at < position + usize::from(byte == b'"'))
        {
            self.pass(byte);
        }
        let is_closing = matches!(bytes.get(position), Some(b']' | b'}'));
        let mut path = String::new();
        for segment in self.open.iter().take(self.open.len().saturating_sub(is_closing.into())) {
            match segment {
                Segment::Index(index) => path.extend(["[", itoa::Buffer::new().format(*index), "]"]),
                Segment::Key(key) => push_key(&mut path, &key.decode()),
                Segment::BeforeKey => {}
            }
        }
        shortened(path)
    }

    fn pass(&mut self, byte: u8) {
        match (byte, self.open.last_mut()) {
            (b'"', innermost) => {
                let string = Quoted::scan(self.text, self.at);
                if let (Ok((key, _)), Some(segment @ Segment::BeforeKey)) = (string, innermost) {
                    *segment = Segment::Key(key);
                }
                self.at = string.map_or(self.text.len(), |(_, end)| end);
                return;
            }
            (b'[', _) => self.open.push(Segment::Index(0)),
            (b'{', _) => self.open.push(Segment::BeforeKey),
            (b']' | b'}', _) => drop(self.open.pop()),
            (b',', Some(Segment::Index(index))) => *index += 1,
            (b',', Some(segment)) => *segment = Segment::BeforeKey,
            _ => {}
        }
        self.at += 1;
    }
}

/// Appends `.key`, or `["key"]` if the key could be mistaken for anything else.
pub(crate) fn push_key(path: &mut String, key: &str) {
    let is_word = (1..=LONGEST_ECHO).contains(&key.len())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$'));
    match (is_word, path.is_empty()) {
        (true, true) => path.push_str(key),
        (true, false) => path.extend([".", key]),
        (false, _) => path.extend(["[", &quoted(key), "]"]),
    }
}

pub(crate) fn shortened(path: String) -> String {
    if path.len() <= LONGEST_PATH {
        return path;
    }
    let start = path.get(..path.floor_char_boundary(LONGEST_PATH / 4));
    let end = path.get(path.ceil_char_boundary(path.len() - LONGEST_PATH * 3 / 4)..);
    [start.unwrap_or_default(), "…", end.unwrap_or_default()].concat()
}

/// Untrusted text in quotes: short, on one line, and with nothing invisible in it.
pub(crate) fn quoted(text: &str) -> String {
    let shown = visible(text, LONGEST_ECHO, &['"', '\\']).replace('`', "\\u{60}");
    ["\"", &shown, "\""].concat()
}

/// Cuts `text` after `max_bytes`, and escapes what does not print and the punctuation in `also`.
pub(crate) fn visible(text: &str, max_bytes: usize, also: &[char]) -> String {
    let mut shown = String::new();
    for (at, character) in text.char_indices() {
        if at >= max_bytes {
            shown.push('…');
            break;
        }
        match character {
            '"' | '\'' | '\\' if !also.contains(&character) => shown.push(character),
            // Letters by category, but drawn as nothing.
            '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => shown.extend(character.escape_unicode()),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}
