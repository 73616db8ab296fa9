//! Amounts: the function gets exactly the value that was sent, and no spelling gets around a constraint.

use super::{
    findings::{AmountFault, Fault},
    state::Walk,
};
use crate::schema::{
    node::{Amount, Kinds, Node, NodeId},
    text::decimal::{DOUBLE_MAGNITUDE, Decimal},
};

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn amount_in_string(&mut self, amount: &Amount, string: &str, at: usize) -> Option<()> {
        match self.fault_of_string(amount, string) {
            Some(fault) => self.fault(at, Fault::Amount(fault)),
            None => Some(()),
        }
    }

    fn fault_of_string(&self, amount: &Amount, string: &str) -> Option<AmountFault> {
        let Some(value) = Decimal::parse(string) else {
            // A word such as "last" is not a number. But a type may find one in "9_999" or "inf", unchecked.
            let may_be_a_number = string.contains(char::is_numeric) || string.trim().parse::<f64>().is_ok();
            let needs_checking = amount.other_spelling.is_some() || amount.is_in_96_bits;
            return (may_be_a_number && needs_checking).then_some(AmountFault::Unreadable);
        };
        if let Some(other_spelling) = amount.other_spelling
            && !self.passes_respelt(other_spelling, &value.to_string())
        {
            return Some(AmountFault::AsNumber(other_spelling));
        }
        let before_exponent = string.split_once(['e', 'E']).map(|(mantissa, _)| mantissa);
        // rust_decimal first rounds the digits before an exponent, so those must fit as well.
        let fits =
            value.fits_96_bits() && before_exponent.and_then(Decimal::parse).is_none_or(|m| m.fits_96_bits());
        if amount.is_in_96_bits && !fits {
            return Some(AmountFault::Over96Bits);
        }
        // Adding to an amount such as "1e999999999" would take gigabytes.
        if before_exponent.is_some() && value.magnitude().abs() >= DOUBLE_MAGNITUDE {
            return Some(AmountFault::Exponent);
        }
        None
    }

    pub(super) fn fault_of_number(
        &self,
        node: &Node,
        amount: &Amount,
        value: &Decimal<'_>,
    ) -> Option<AmountFault> {
        if amount.is_in_96_bits && !value.fits_96_bits() {
            return Some(AmountFault::Over96Bits);
        }
        // A preview, an MCP client or a gateway may read a number as a double, so it must lose nothing there.
        if node.kinds.meets(Kinds::FRACTION) && !value.survives_a_double() {
            return Some(AmountFault::OverADouble);
        }
        let other_spelling = amount.other_spelling?;
        if self.passes_respelt(other_spelling, &format!("\"{}\"", value.plain())) {
            None
        } else {
            Some(AmountFault::AsString(other_spelling))
        }
    }

    fn passes_respelt(&self, node: NodeId, respelt: &str) -> bool {
        Walk { is_respelt_amount: true, ..Walk::new(self.graph, respelt) }.document(node, 0).is_some()
    }
}
