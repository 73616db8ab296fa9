//! Arrays.

use std::collections::HashMap;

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
    pub(super) fn array(&mut self, id: NodeId, node: &'a Node, start: usize, levels: usize) -> End {
        let levels = self.enter(start, levels)?;
        let rules = &node.array;
        let (end, length) = match rules.contains {
            None => self.items(node, start, levels)?,
            // `contains` looks at the items a second time.
            Some((wanted, count)) => self.among_rivals(|walk| {
                let end_and_length = walk.items(node, start, levels)?;
                walk.contains(wanted, count, start, levels)?;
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
    fn items(&mut self, node: &'a Node, start: usize, levels: usize) -> Option<(usize, usize)> {
        let (first, mut at) = self.next_byte(start + 1);
        if first == Some(b']') {
            return Some((at + 1, 0));
        }
        let later = node.array.items.unwrap_or(NodeId::ANYTHING);
        let mut length = 0;
        loop {
            let end = self.value(node.array.prefix.get(length).copied().unwrap_or(later), at, levels)?;
            length += 1;
            match self.next_byte(end) {
                (Some(b','), comma) => at = self.next_byte(comma + 1).1,
                (Some(b']'), bracket) => return Some((bracket + 1, length)),
                (_, at) => return self.malformed_at(at, Syntax::CommaOrBracket),
            }
        }
    }

    /// Where the items of a well-formed array start. `levels` counts from inside it.
    pub(super) fn item_starts(&mut self, start: usize, levels: usize) -> Option<Vec<usize>> {
        let mut tokens = Tokens::new(self.text, start + 1);
        let mut starts = Vec::new();
        while tokens.has_more() {
            starts.push(tokens.at);
            tokens.at = self.skip(tokens.at, levels)?;
        }
        Some(starts)
    }

    fn contains(&mut self, node: NodeId, wanted: Count, start: usize, levels: usize) -> Option<()> {
        let items = self.item_starts(start, levels)?;
        let found = items.into_iter().filter(|&at| self.passes(node, at, levels)).count();
        if wanted.allows(found) {
            Some(())
        } else {
            self.fault(start, Fault::Contains { node, wanted, found })
        }
    }

    /// Enforces `uniqueItems`. The items are sorted by hash, and only those with equal hashes are compared.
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
            let mut firsts = HashMap::new();
            for &(_, at) in alike {
                let first = *firsts.entry(form(text, at, Numbers::Exact)).or_insert(at);
                if first == at {
                    continue;
                }
                if !self.is_recording {
                    return None;
                }
                repeats.push((at, first));
            }
        }
        if !repeats.is_empty() {
            // A fault names the first item by its index, which is its rank among the items' positions.
            repeats.sort_unstable();
            let mut positions: Vec<_> = items.iter().map(|&(_, at)| at).collect();
            positions.sort_unstable();
            for (at, first) in repeats {
                self.fault(at, Fault::RepeatedItem(positions.partition_point(|&at| at < first)))?;
            }
        }
        Some(())
    }
}
