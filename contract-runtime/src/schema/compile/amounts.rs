//! The rules for amounts, which only a Rust type's arguments have.

use super::{
    compiler::{Compiler, Purpose},
    keywords::Keywords,
    paths::Path,
};
use crate::schema::{
    keywords::{AMOUNT, AMOUNT_AS_TEXT, AMOUNT_IN_96_BITS, AMOUNT_OTHER_SPELLING},
    node::Amount,
};

impl<'s> Compiler<'s> {
    pub(super) fn amount(&mut self, keywords: Keywords<'s>, path: Path) -> Option<Box<Amount>> {
        // In anyone else's schema the keyword is a note, like any other that starts with `x-`.
        if self.purpose != Purpose::Arguments {
            return None;
        }
        let mark = keywords.get(AMOUNT)?;
        Some(Box::new(Amount {
            is_in_96_bits: mark[AMOUNT_IN_96_BITS] == true,
            is_read_as_text: mark[AMOUNT_AS_TEXT] == true,
            other_spelling: mark
                .get(AMOUNT_OTHER_SPELLING)
                .map(|other_spelling| self.subschema(other_spelling, path)),
        }))
    }
}
