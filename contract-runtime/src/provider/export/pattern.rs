//! Which regular expressions a provider's decoder can be given.

use regex_syntax::ast::{
    AssertionKind, Ast, ClassSet, ClassSetItem, GroupKind, HexLiteralKind, Literal, LiteralKind,
    RepetitionKind, RepetitionRange, SpecialLiteralKind, parse::Parser,
};

/// Whether `pattern` keeps to the syntax that decoders share, and repeats nothing more than `max_repetition` times.
///
/// That syntax is literals, `.`, classes, `\d`, `\s`, `\w`, groups, alternatives, repetitions, `^` and `$`. It has
/// no lookaround, backreference, word boundary, flag, group name or Unicode class.
pub(super) fn is_portable(pattern: &str, max_repetition: u32) -> bool {
    // The parser limits nesting, and so the recursion below.
    Parser::new().parse(pattern).is_ok_and(|ast| fits(&ast, max_repetition))
}

fn fits(ast: &Ast, max_repetition: u32) -> bool {
    match ast {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => true,
        Ast::Flags(_) | Ast::ClassUnicode(_) => false,
        Ast::Literal(literal) => is_plain_literal(literal),
        Ast::Assertion(anchor) => matches!(anchor.kind, AssertionKind::StartLine | AssertionKind::EndLine),
        Ast::ClassBracketed(class) => matches!(&class.kind, ClassSet::Item(item) if is_plain_class(item)),
        Ast::Concat(parts) => parts.asts.iter().all(|part| fits(part, max_repetition)),
        Ast::Alternation(choices) => choices.asts.iter().all(|choice| fits(choice, max_repetition)),
        Ast::Group(group) => {
            let plain = match &group.kind {
                GroupKind::CaptureIndex(_) => true,
                GroupKind::NonCapturing(flags) => flags.items.is_empty(),
                GroupKind::CaptureName { .. } => false,
            };
            plain && fits(&group.ast, max_repetition)
        }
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
            count <= max_repetition && fits(&repetition.ast, max_repetition / count)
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
