//! Makes strings that are likely to match a pattern. The checker has the last word.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::random::Random;

const MAX_BYTES: usize = 8192;

/// One string. Each repetition runs its least count plus `extra`, or plus a random few.
pub(crate) fn spell(pattern: &Hir, extra: Option<u32>, random: &mut Random) -> String {
    let mut speller = Speller { extra, random, text: String::new(), budget: 4 * MAX_BYTES };
    speller.append(pattern);
    speller.text
}

/// A string of `length` characters, if stretching the repetitions gives one. Else a short one, padded.
pub(crate) fn spell_to_length(pattern: &Hir, length: usize, random: &mut Random) -> String {
    let (mut low, mut high) = (0, u32::try_from(length).unwrap_or_default());
    while low < high {
        let extra = low.midpoint(high);
        if spell(pattern, Some(extra), random).chars().count() < length {
            low = extra + 1;
        } else {
            high = extra;
        }
    }
    let mut tries = [Some(low)].into_iter().chain([None; 32]).map(|extra| spell(pattern, extra, random));
    let found = tries.find(|text| text.chars().count() == length);
    found.unwrap_or_else(|| format!("{:a<length$}", spell(pattern, Some(0), random)))
}

struct Speller<'r> {
    extra: Option<u32>,
    random: &'r mut Random,
    text: String,
    budget: usize,
}

impl Speller<'_> {
    /// Gives `None` once the string is too long to be worth finishing.
    fn append(&mut self, pattern: &Hir) -> Option<()> {
        self.budget = self.budget.checked_sub(1).filter(|_| self.text.len() < MAX_BYTES)?;
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
            HirKind::Literal(literal) => self.text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                // Mostly printable ASCII, on which JSON Schema's `\d` and `\w` agree with Rust's.
                let low = class.ranges().iter().take_while(|range| range.start() <= '~');
                let ascii: Vec<_> =
                    low.flat_map(|range| range.start().max(' ')..=range.end().min('~')).collect();
                let edge = self.random.pick(class.ranges())?.end();
                let common =
                    self.random.pick(&ascii).filter(|_| self.extra.is_some() || self.random.up_to(31) > 0);
                self.text.push(common.copied().unwrap_or(edge));
            }
            HirKind::Repetition(repetition) => {
                let extra = self.extra.unwrap_or_else(|| self.random.up_to(4));
                let count = repetition.min.saturating_add(extra).min(repetition.max.unwrap_or(u32::MAX));
                (0..count).try_for_each(|_| self.append(&repetition.sub))?;
            }
            HirKind::Capture(capture) => self.append(&capture.sub)?,
            HirKind::Concat(pieces) => pieces.iter().try_for_each(|piece| self.append(piece))?,
            HirKind::Alternation(choices) => {
                let choice = self.random.pick(choices)?;
                self.append(choice)?;
            }
        }
        Some(())
    }
}
