//! The rules for amounts, which only a Rust type's arguments have.

use super::{
    compiler::{Compiler, Purpose},
    keywords::Keywords,
    paths::Path,
};
use crate::schema::{
    keywords::{AMOUNT, AMOUNT_AS_TEXT, AMOUNT_IN_96_BITS, AMOUNT_TWIN},
    node::{Amount, Kinds, NodeId},
    pattern::DECIMAL_ARGUMENT,
};

impl<'s> Compiler<'s> {
    pub(super) fn amount(
        &mut self,
        id: NodeId,
        keywords: Keywords<'s>,
        kinds: Kinds,
        path: Path,
    ) -> Option<Box<Amount>> {
        // In anyone else's schema the keyword is a note, like any other that starts with `x-`.
        if self.purpose != Purpose::Arguments {
            return None;
        }
        if let Some(mark) = keywords.get(AMOUNT) {
            return Some(Box::new(Amount {
                is_in_96_bits: mark[AMOUNT_IN_96_BITS] == true,
                is_read_as_text: mark[AMOUNT_AS_TEXT] == true,
                twin: mark.get(AMOUNT_TWIN).map(|twin| self.subschema(twin, path)),
            }));
        }
        // A decimal that was never made strict, as inside JSON text, has no mark and both spellings in one node.
        // Its type is unknown, so it is taken for the narrower one.
        if *keywords.get("pattern")? == DECIMAL_ARGUMENT && kinds.meets(Kinds::FRACTION) {
            return Some(Box::new(Amount { is_in_96_bits: true, is_read_as_text: true, twin: Some(id) }));
        }
        None
    }
}
