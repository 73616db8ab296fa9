//! ECMA-262 regular expressions, translated for an engine that runs in linear time.
//!
//! The two dialects spell much alike and mean it differently: `\d`, `\w`, `\s`, `\b`, `.` and `[a&&b]`.

use crate::schema::text::string::unicode_escape;

const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r\p{Zs}\x{2028}\x{2029}\x{FEFF}";
const LINE_END: &str = r"\n\r\x{2028}\x{2029}";
const EVERYTHING: &str = r"\x00-\x{10FFFF}";

/// The pattern in the engine's syntax, or why it cannot be had.
pub(super) fn translate(source: &str) -> Result<String, &'static str> {
    let after_last_posix_end = source.rsplit_once(":]").map(|(_, after)| after.len());
    Translator { rest: source, after_last_posix_end }.translate()
}

/// A character, or a set of them in the engine's syntax.
enum Atom {
    Character(char),
    Set(String),
}

impl Atom {
    fn set(members: &str, negated: bool) -> Self {
        Self::Set(format!("[{}{members}]", if negated { "^" } else { "" }))
    }

    fn spelt(self) -> String {
        match self {
            Self::Character(character) => format!(r"\x{{{:X}}}", u32::from(character)),
            Self::Set(set) => set,
        }
    }
}

struct Translator<'p> {
    rest: &'p str,
    /// How many bytes follow the last `:]`. A search from each `[:` would take quadratic time.
    after_last_posix_end: Option<usize>,
}

impl<'p> Translator<'p> {
    fn translate(mut self) -> Result<String, &'static str> {
        let mut out = String::new();
        let mut can_repeat = false;
        while !self.rest.is_empty() {
            if let Some(quantifier) = self.quantifier() {
                if !can_repeat {
                    return Err("a quantifier has nothing to repeat");
                }
                // Whether it is lazy changes what matches, but not whether anything does.
                self.eat("?");
                out.push_str(quantifier);
                can_repeat = false;
                continue;
            }
            let piece;
            (piece, can_repeat) = match self.next()? {
                '(' => (self.group()?.to_owned(), false),
                ')' => (")".to_owned(), true),
                operator @ ('|' | '^' | '$') => (operator.to_string(), false),
                '\\' if self.eat("b") => (r"(?-u:\b)".to_owned(), false),
                '\\' if self.eat("B") => (r"(?-u:\B)".to_owned(), false),
                '\\' => (self.escape()?.spelt(), true),
                '[' => (self.class()?.spelt(), true),
                '.' => (Atom::set(LINE_END, true).spelt(), true),
                literal => (Atom::Character(literal).spelt(), true),
            };
            out.push_str(&piece);
        }
        Ok(out)
    }

    fn next(&mut self) -> Result<char, &'static str> {
        let mut characters = self.rest.chars();
        let next = characters.next().ok_or("it ends inside a class or an escape")?;
        self.rest = characters.as_str();
        Ok(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, bytes: usize) -> Option<&'p str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(taken)
    }

    /// What stands between braces that open here.
    fn braced(&mut self) -> Option<&'p str> {
        let (inside, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        self.rest = rest;
        Some(inside)
    }

    fn quantifier(&mut self) -> Option<&'p str> {
        if self.rest.starts_with(['*', '+', '?']) {
            return self.take(1);
        }
        let inside = self.rest.strip_prefix('{')?;
        let (counts, after) = inside.split_at(inside.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        let is_count = after.starts_with('}') && !least.is_empty() && !most.contains(',');
        if is_count { self.take(counts.len() + 2) } else { None }
    }

    fn group(&mut self) -> Result<&'static str, &'static str> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.rest.starts_with(opening)) {
            return Err("lookaround cannot run in linear time; check it in `validate`");
        }
        if self.eat("?<") {
            self.rest = self.rest.split_once('>').ok_or("a group's name is not closed")?.1;
        } else if !self.eat("?:") && self.rest.starts_with('?') {
            return Err("JSON Schema has no flags such as `(?i)`; write `[Aa]`");
        }
        Ok("(?:")
    }

    fn class(&mut self) -> Result<Atom, &'static str> {
        let negated = self.eat("^");
        let mut members = String::new();
        while !self.eat("]") {
            let first = self.class_atom()?;
            let is_range = !self.rest.starts_with("-]") && self.eat("-");
            match (first, is_range.then(|| self.class_atom()).transpose()?) {
                (single, None) => members.push_str(&single.spelt()),
                (from @ Atom::Character(_), Some(to @ Atom::Character(_))) => {
                    members.extend([from.spelt(), "-".into(), to.spelt()]);
                }
                (first, Some(last)) => members.extend([first, Atom::Character('-'), last].map(Atom::spelt)),
            }
        }
        Ok(if members.is_empty() { Atom::set(EVERYTHING, !negated) } else { Atom::set(&members, negated) })
    }

    fn class_atom(&mut self) -> Result<Atom, &'static str> {
        match self.next()? {
            '[' if self.rest.starts_with(':')
                && self.after_last_posix_end.is_some_and(|after| after + 2 <= self.rest.len()) =>
            {
                Err("JSON Schema has no classes such as `[:alpha:]`; write `A-Za-z`")
            }
            '\\' if self.eat("b") => Ok(Atom::Character('\u{8}')),
            '\\' => self.escape(),
            literal => Ok(Atom::Character(literal)),
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<Atom, &'static str> {
        let hex = |digits: &str| {
            let digits = Some(digits).filter(|digits| !digits.starts_with('+'))?;
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        };
        let character = match self.next()? {
            letter @ ('d' | 'D') => return Ok(Atom::set(DIGIT, letter == 'D')),
            letter @ ('w' | 'W') => return Ok(Atom::set(WORD, letter == 'W')),
            letter @ ('s' | 'S') => return Ok(Atom::set(SPACE, letter == 'S')),
            letter @ ('p' | 'P') => {
                let name = self.braced().ok_or(r"a property needs braces, as in `\p{L}`")?;
                return Ok(Atom::Set(format!(r"\{letter}{{{name}}}")));
            }
            't' => Some('\t'),
            'n' => Some('\n'),
            'v' => Some('\u{b}'),
            'f' => Some('\u{c}'),
            'r' => Some('\r'),
            '0' if !self.rest.starts_with(|next: char| next.is_ascii_digit()) => Some('\0'),
            '1'..='9' | 'k' => {
                return Err("a backreference cannot run in linear time; check it in `validate`");
            }
            'c' => {
                u8::try_from(self.next()?).ok().filter(u8::is_ascii_alphabetic).map(|c| char::from(c % 32))
            }
            'x' => self.take(2).and_then(hex),
            'u' if self.rest.starts_with('{') => self.braced().and_then(hex),
            'u' => {
                let escape: Vec<u8> = br"\u".iter().copied().chain(self.rest.bytes().take(10)).collect();
                unicode_escape(&escape)
                    .and_then(|(character, length)| self.take(length - 2).map(|_| character))
            }
            other => Some(other).filter(|other| !other.is_ascii_alphanumeric()),
        };
        character.map(Atom::Character).ok_or("it has an escape that stands for no character in ECMA-262")
    }
}
