//! Arrays.

use std::collections::BTreeMap;

use super::{
    findings::{Fault, Syntax},
    state::{End, Walk},
};
use crate::schema::{
    node::{Count, Node, NodeId},
    text::{
        canonical::{Numbers, form},
        tokens::Tokens,
    },
};

impl<'a> Walk<'a> {
    #[inline(never)]
    pub(super) fn array(&mut self, id: NodeId, node: &'a Node, start: usize, room: usize) -> End {
        let room = self.enter(start, room)?;
        let rules = &node.array;
        let (end, length) = match rules.contains {
            None => self.items(node, start, room)?,
            // `contains` looks at the items a second time.
            Some((wanted, count)) => self.among_rivals(|walk| {
                let end_and_length = walk.items(node, start, room)?;
                walk.contains(wanted, count, start, room)?;
                Some(end_and_length)
            })?,
        };
        if !(rules.length.allows(length) && self.is_chosen(node, start)) {
            self.fault(start, Fault::Mismatch(id))?;
        }
        if rules.unique && length > 1 {
            self.unique(start, length)?;
        }
        Some(end)
    }

    /// Checks each item, and gives the end and the length of the array.
    #[inline]
    fn items(&mut self, node: &'a Node, start: usize, room: usize) -> Option<(usize, usize)> {
        let (first, mut at) = self.next_byte(start + 1);
        if first == Some(b']') {
            return Some((at + 1, 0));
        }
        let later = node.array.items.unwrap_or(NodeId::ANYTHING);
        let mut length = 0;
        loop {
            let end = self.value(node.array.prefix.get(length).copied().unwrap_or(later), at, room)?;
            length += 1;
            match self.next_byte(end) {
                (Some(b','), comma) => at = self.next_byte(comma + 1).1,
                (Some(b']'), bracket) => return Some((bracket + 1, length)),
                (_, at) => return self.broken(at, Syntax::CommaOrBracket),
            }
        }
    }

    /// Where the items of a well-formed array start. `room` is what is left inside it.
    pub(super) fn item_starts(&mut self, start: usize, room: usize) -> Option<Vec<usize>> {
        let mut tokens = Tokens::new(self.text, start + 1);
        let mut starts = Vec::new();
        while tokens.has_more() {
            starts.push(tokens.at);
            tokens.at = self.skip(tokens.at, room)?;
        }
        Some(starts)
    }

    fn contains(&mut self, node: NodeId, wanted: Count, start: usize, room: usize) -> Option<()> {
        let items = self.item_starts(start, room)?;
        let found = items.into_iter().filter(|&at| self.passes(node, at, room)).count();
        if wanted.allows(found) {
            Some(())
        } else {
            self.fault(start, Fault::Contains { node, wanted, found })
        }
    }

    /// Compares only items whose hashes are equal.
    fn unique(&mut self, start: usize, length: usize) -> Option<()> {
        let text = self.text;
        let mut tokens = Tokens::new(text, start + 1);
        let mut items = Vec::with_capacity(length);
        while tokens.has_more() {
            let at = tokens.at;
            items.push((self.hash(&mut tokens), at));
        }
        items.sort_unstable();

        let mut repeats = Vec::new();
        for alike in items.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            // Each form is made once, since one padded item may equal thousands of short ones.
            let mut firsts = BTreeMap::new();
            for &(_, at) in alike {
                let first = *firsts.entry(form(text, at, Numbers::Exact)).or_insert(at);
                if first == at {
                    continue;
                }
                if !self.is_loud {
                    return None;
                }
                repeats.push((at, first));
            }
        }
        if !repeats.is_empty() {
            // Back to the order of the text, in which a position gives its index.
            repeats.sort_unstable();
            items.sort_unstable_by_key(|&(_, at)| at);
            for (at, first) in repeats {
                self.fault(at, Fault::RepeatedItem(items.partition_point(|&(_, at)| at < first)))?;
            }
        }
        Some(())
    }
}
