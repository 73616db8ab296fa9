//! Strings, `true`, `false` and `null`, and `enum` for values of any type.

use super::{
    findings::{Fault, Syntax},
    state::{End, Walk},
};
use crate::schema::{
    node::{Kinds, Node, NodeId, StringRules},
    text::{
        equality::{Hashes, equal},
        scan::rest,
        string::{Quoted, string_end},
        tokens::Tokens,
    },
};

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn string(&mut self, id: NodeId, node: &'a Node, at: usize) -> End {
        let (end, has_escapes) = match string_end(self.bytes(), at) {
            Ok(found) => found,
            Err(at) => return self.malformed_at(at, Syntax::RestOfString),
        };
        if !node.kinds.meets(Kinds::STRING) {
            self.fault(at, Fault::Mismatch(id))?;
        } else if node.string.is_some() || node.choices.is_some() || node.amount.is_some() {
            self.constrained_string(
                id,
                node,
                at,
                Quoted { raw: self.text.get(at + 1..end - 1)?, has_escapes },
            )?;
        }
        Some(end)
    }

    /// Checks a string that has rules beyond its type. No other string needs its escapes decoded.
    #[inline(never)]
    fn constrained_string(&mut self, id: NodeId, node: &Node, at: usize, string: Quoted<'_>) -> Option<()> {
        let string = string.decode();
        let is_chosen =
            node.choices.as_ref().is_none_or(|choices| choices.strings.position(&string).is_some());
        if !(is_chosen && node.string.as_deref().is_none_or(|rules| follows(rules, &string))) {
            return self.fault(at, Fault::Mismatch(id));
        }
        match &node.amount {
            Some(amount) if !self.is_respelt_amount => self.amount_in_string(amount, &string, at),
            _ => Some(()),
        }
    }

    /// Checks `true`, `false` or `null`.
    #[inline]
    pub(super) fn word(&mut self, id: NodeId, node: &'a Node, at: usize) -> End {
        let (kind, length) = match rest(self.bytes(), at) {
            [b'n', b'u', b'l', b'l', ..] => (Kinds::NULL, 4),
            [b't', b'r', b'u', b'e', ..] => (Kinds::BOOLEAN, 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Kinds::BOOLEAN, 5),
            _ => return self.malformed_at(at, Syntax::Value),
        };
        if !(node.kinds.meets(kind) && self.is_chosen(node, at)) {
            self.fault(at, Fault::Mismatch(id))?;
        }
        Some(at + length)
    }

    /// Whether `enum` and `const` allow the well-formed value at `at`, which is no string.
    #[inline]
    pub(super) fn is_chosen(&mut self, node: &Node, at: usize) -> bool {
        node.choices.as_ref().is_none_or(|choices| self.is_among(&choices.others, at))
    }

    #[inline(never)]
    fn is_among(&mut self, choices: &[(u64, Box<str>)], at: usize) -> bool {
        let value = Tokens::new(self.text, at);
        let hash = self.hash(&mut value.clone());
        let first = choices.partition_point(|(other, _)| *other < hash);
        let mut same_hash = choices[first..].iter().take_while(|(other, _)| *other == hash);
        same_hash.any(|(_, choice)| equal(value, Tokens::new(choice, 0)))
    }

    /// Moves past the next value and gives its hash.
    pub(super) fn hash(&mut self, tokens: &mut Tokens<'a>) -> u64 {
        let seed = &self.graph.seed;
        match tokens.peek() {
            // The hashes of containers are kept, or nested sets would hash their insides again at each level.
            Some(b'[' | b'{') => self.memory().hashes.next(tokens, seed),
            _ => Hashes::default().next(tokens, seed),
        }
    }
}

fn follows(rules: &StringRules, string: &str) -> bool {
    // A character has one to four bytes, which often decides the length without counting.
    let is_surely_allowed =
        rules.length.allows(string.len()) && rules.length.allows(string.len().div_ceil(4));
    (is_surely_allowed || rules.length.allows(string.chars().count()))
        && rules.format.is_none_or(|format| (format.accepts)(string))
        && rules.pattern.as_ref().is_none_or(|pattern| pattern.is_match(string))
}
