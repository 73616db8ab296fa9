//! Words for text that is not JSON.

use crate::schema::{
    problems::Problems,
    text::path::{Locator, quoted},
    walk::{Malformed, Syntax},
};

const CUT_OFF: &str = "the JSON ends before it is complete; send all of it";

pub(super) fn problem(text: &str, Malformed { at, syntax }: Malformed, depth: usize) -> Problems {
    let rest = text.get(at..).unwrap_or_default();
    let is_cut_word = ["true", "false", "null"].iter().any(|word| word.starts_with(rest));
    let expected = |what: &str| {
        let found = rest.get(..rest.ceil_char_boundary(1)).unwrap_or_default();
        format!("not valid JSON at byte {at}: expected {what}, found {}", quoted(found))
    };
    let message = match syntax {
        _ if rest.is_empty() => CUT_OFF.into(),
        Syntax::Value if is_cut_word => CUT_OFF.into(),
        Syntax::Value => expected("a value"),
        Syntax::Key => expected("a key in double quotes"),
        Syntax::Colon => expected("`:`"),
        Syntax::CommaOrBrace => expected("`,` or `}`"),
        Syntax::CommaOrBracket => expected("`,` or `]`"),
        Syntax::Digit => expected("a digit"),
        Syntax::End => expected("nothing after the value"),
        Syntax::RestOfString => in_string(rest.as_bytes(), at),
        Syntax::Depth => too_deep(depth),
    };
    Problems::one(Locator::new(text).path(at), message)
}

pub(crate) fn too_deep(depth: usize) -> String {
    format!("arrays and objects nest too deep; the limit is {depth} levels")
}

fn in_string(rest: &[u8], at: usize) -> String {
    let fault = match rest {
        [b'\\', ..] if !rest.contains(&b'"') => return CUT_OFF.into(),
        [b'\\', b'u', hex @ ..]
            if hex.first_chunk::<4>().is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit)) =>
        {
            "half of a surrogate pair is no character"
        }
        [b'\\', ..] => r"JSON has no such escape; write a backslash as `\\`",
        _ => r"a string holds a raw control character; write a line break as `\n` and a tab as `\t`",
    };
    format!("not valid JSON at byte {at}: {fault}")
}
