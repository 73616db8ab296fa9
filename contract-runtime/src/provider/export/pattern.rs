//! Which regular expressions a provider's decoder can be given.

use regex_syntax::ast::{
    AssertionKind, Ast, ClassSet, ClassSetItem, GroupKind, HexLiteralKind, Literal, LiteralKind,
    RepetitionKind, RepetitionRange, SpecialLiteralKind, parse::Parser,
};

/// Whether `pattern` keeps to the syntax that decoders share, and repeats nothing more than `max_repetition` times.
///
/// That syntax is literals, `.`, classes, `\d`, `\s`, `\w`, groups, alternatives, repetitions, a leading `^` and a
/// trailing `$`. It has no lookaround, backreference, word boundary, flag, group name or Unicode class.
pub(super) fn is_portable(pattern: &str, max_repetition: u32) -> bool {
    // The parser limits nesting, and so the recursion below.
    let whole = Place { first: true, last: true, max_repetition };
    Parser::new().parse(pattern).is_ok_and(|ast| whole.fits(&ast))
}

/// Where a part of a pattern stands, and how often it may still repeat.
#[derive(Clone, Copy)]
struct Place {
    first: bool,
    last: bool,
    max_repetition: u32,
}

impl Place {
    fn fits(self, ast: &Ast) -> bool {
        match ast {
            Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => true,
            Ast::Flags(_) | Ast::ClassUnicode(_) => false,
            Ast::Literal(literal) => is_plain_literal(literal),
            Ast::ClassBracketed(class) => matches!(&class.kind, ClassSet::Item(item) if is_plain_class(item)),
            Ast::Assertion(anchor) => match anchor.kind {
                AssertionKind::StartLine => self.first,
                AssertionKind::EndLine => self.last,
                _ => false,
            },
            Ast::Concat(parts) => parts.asts.iter().enumerate().all(|(index, part)| {
                let (first, last) = (self.first && index == 0, self.last && index + 1 == parts.asts.len());
                Self { first, last, ..self }.fits(part)
            }),
            Ast::Alternation(choices) => choices.asts.iter().all(|choice| self.fits(choice)),
            Ast::Group(group) => match &group.kind {
                GroupKind::CaptureIndex(_) => self.fits(&group.ast),
                GroupKind::NonCapturing(flags) => flags.items.is_empty() && self.fits(&group.ast),
                GroupKind::CaptureName { .. } => false,
            },
            Ast::Repetition(repetition) => {
                let count = match repetition.op.kind {
                    RepetitionKind::Range(
                        RepetitionRange::Exactly(count)
                        | RepetitionRange::AtLeast(count)
                        | RepetitionRange::Bounded(_, count),
                    ) => count.max(1),
                    _ => 1,
                };
                // Nested counts multiply.
                let inside = Self { first: false, last: false, max_repetition: self.max_repetition / count };
                count <= self.max_repetition && inside.fits(&repetition.ast)
            }
        }
    }
}

fn is_plain_class(item: &ClassSetItem) -> bool {
    match item {
        ClassSetItem::Perl(_) => true,
        ClassSetItem::Literal(literal) => is_plain_literal(literal),
        ClassSetItem::Range(range) => is_plain_literal(&range.start) && is_plain_literal(&range.end),
        ClassSetItem::Union(union) => union.items.iter().all(is_plain_class),
        ClassSetItem::Empty(_)
        | ClassSetItem::Ascii(_)
        | ClassSetItem::Unicode(_)
        | ClassSetItem::Bracketed(_) => false,
    }
}

/// False for the escapes that only some engines read, such as `\x{1F600}`.
fn is_plain_literal(literal: &Literal) -> bool {
    !matches!(
        literal.kind,
        LiteralKind::HexBrace(_)
            | LiteralKind::HexFixed(HexLiteralKind::UnicodeLong)
            | LiteralKind::Special(SpecialLiteralKind::Bell)
    )
}
