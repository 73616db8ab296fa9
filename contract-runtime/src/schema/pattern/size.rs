//! How much memory a pattern will take, told without compiling it.

use regex_syntax::{
    hir::{Class, Hir, HirKind},
    utf8::Utf8Sequences,
};

use super::translate::translate;

/// What parsing needs, at most, for a byte of source and for a Unicode property such as `\p{L}`.
const PARSED_BYTE: usize = 256;
const PARSED_PROPERTY: usize = 16 << 10;

/// What the automata need, at least, for a run of UTF-8 byte ranges in a class.
const COMPILED_SEQUENCE: usize = 48;

/// At most this many bytes while it is parsed.
pub(super) fn parsed(source: &str) -> usize {
    let properties = source.matches(r"\p").count() + source.matches(r"\P").count();
    source.len().saturating_mul(PARSED_BYTE).saturating_add(properties.saturating_mul(PARSED_PROPERTY))
}

/// At least about this many bytes once it is compiled. Only counted repetitions of classes make that large.
pub(super) fn compiled(source: &str) -> usize {
    if !source.contains('{') {
        return 0;
    }
    let Ok(translated) = translate(source) else { return 0 };
    regex_syntax::parse(&translated).map_or(0, |whole| sequences(&whole).saturating_mul(COMPILED_SEQUENCE))
}

fn sequences(part: &Hir) -> usize {
    match part.kind() {
        // All the ranges of an ASCII class share one state.
        HirKind::Class(Class::Unicode(class)) if class.is_ascii() => 1,
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|range| Utf8Sequences::new(range.start(), range.end()).count()).sum()
        }
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            sequences(&repetition.sub).saturating_mul(usize::try_from(copies).unwrap_or(usize::MAX))
        }
        other => other.subs().iter().map(sequences).fold(0, usize::saturating_add),
    }
}
