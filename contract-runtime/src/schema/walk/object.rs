//! Objects.
//!
//! 1. Each member is checked as it comes. Its key is first compared with the property that is expected next, and only
//!    looked up if it is another.
//! 2. At the closing brace come the rules of the whole: no repeated key, no missing property, its size and `enum`.

use std::borrow::Cow;

use super::{
    findings::{Fault, Note, Syntax},
    state::{End, Walk},
};
use crate::schema::{
    node::{Node, NodeId, ObjectRules, Property},
    text::{string::Quoted, tokens::Tokens},
};

/// A member of a well-formed object.
pub(super) struct Member<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) key: usize,
    pub(super) value: usize,
}

/// Which of an object's properties have come so far.
#[derive(Default)]
struct Seen {
    /// A bit for each of the first 64, so that few objects allocate.
    first: u64,
    later: Vec<bool>,
    /// How many of them are required.
    required: usize,
    /// The property that follows the last one in the schema, and so most likely in the text.
    expected: usize,
}

impl Seen {
    #[inline]
    fn contains(&self, index: usize) -> bool {
        match index.checked_sub(64) {
            None => self.first >> index & 1 == 1,
            Some(later) => self.later.get(later) == Some(&true),
        }
    }

    /// Says whether the property is new.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "as for `Walk::declared`")]
    fn insert(&mut self, index: usize, property: &Property) -> bool {
        let is_new = !self.contains(index);
        match index.checked_sub(64) {
            None => self.first |= 1 << index,
            Some(later) => self.insert_later(later),
        }
        self.required += usize::from(is_new && property.required);
        self.expected = index + 1;
        is_new
    }

    #[cold]
    fn insert_later(&mut self, index: usize) {
        self.later.resize(self.later.len().max(index + 1), false);
        self.later[index] = true;
    }
}

impl<'a> Walk<'a> {
    #[inline(never)]
    pub(super) fn object(&mut self, id: NodeId, node: &'a Node, start: usize, levels: usize) -> End {
        let levels = self.enter(start, levels)?;
        let rules = &node.object;
        let has_no_key_rules = rules.patterns.is_empty() && rules.keys.is_none();
        let (mut seen, mut size, first_other) = (Seen::default(), 0, self.other_keys.len());
        let (first, mut at) = self.next_byte(start + 1);
        // The condition only skips the loop for `{}`. After a comma another member must follow.
        while size > 0 || first != Some(b'}') {
            // Models write keys in the schema's order, so one comparison usually stands for reading and looking up.
            let end = if has_no_key_rules
                && let Some(property @ Property { node: Some(node), .. }) =
                    rules.properties.get(seen.expected)
                && let Some(after_colon) = property.opening.after(self.bytes(), at)
            {
                let value = self.next_byte(after_colon).1;
                let index = seen.expected;
                self.declared(&mut seen, index, property, at, value)?;
                self.value(*node, value, levels)?
            } else {
                self.any_member(id, rules, &mut seen, at, levels)?
            };
            size += 1;
            let byte;
            (byte, at) = self.next_byte(end);
            match byte {
                Some(b',') => at = self.next_byte(at + 1).1,
                Some(b'}') => break,
                _ => return self.malformed_at(at, Syntax::CommaOrBrace),
            }
        }
        if self.other_keys.len() > first_other {
            self.distinct_keys(first_other)?;
        }
        if seen.required < rules.required {
            self.missing(rules, &seen, at)?;
        }
        if !(rules.size.allows(size) && self.is_chosen(node, start)) {
            self.fault(start, Fault::Mismatch(id))?;
        }
        Some(at + 1)
    }

    /// Marks the property at `index` as seen, and notes a `null` that stands for its default.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the call costs more than the work, for every member")]
    fn declared(
        &mut self,
        seen: &mut Seen,
        index: usize,
        property: &Property,
        key: usize,
        value: usize,
    ) -> Option<()> {
        if !seen.insert(index, property) {
            self.fault(key, Fault::RepeatedKey)?;
        }
        if let Some(default) = property.default
            && self.byte(value) == Some(b'n')
        {
            self.notes.push(Note::Default { key, null: value, default });
        }
        Some(())
    }

    /// Checks a member by looking its key up.
    #[inline(never)]
    fn any_member(
        &mut self,
        id: NodeId,
        rules: &'a ObjectRules,
        seen: &mut Seen,
        key: usize,
        levels: usize,
    ) -> End {
        let member = self.member(key)?;
        let index = rules.names.position(&member.name);
        let property = index.and_then(|index| rules.properties.get(index));
        if let Some(keys) = rules.keys
            && !self.passes(keys, key, levels)
        {
            self.fault(key, Fault::BadKey(keys))?;
        }
        if let (Some(index), Some(property)) = (index, property) {
            self.declared(seen, index, property, key, member.value)?;
        }

        let named = property.and_then(|property| property.node);
        let mut matched = Vec::new();
        for (pattern, node) in &rules.patterns {
            if pattern.is_match(&member.name) {
                matched.push(*node);
            }
        }
        let end = match (named, &matched[..]) {
            (None, []) => self.undeclared(id, rules.additional.unwrap_or(NodeId::ANYTHING), &member, levels),
            (Some(only), []) | (None, &[only]) => self.value(only, member.value, levels),
            _ => self.among_rivals(|walk| {
                let mut end = None;
                for node in named.into_iter().chain(matched) {
                    end = Some(walk.value(node, member.value, levels)?);
                }
                end
            }),
        };
        // `seen` finds a repeat of a property. Other keys are compared when the object closes.
        if property.is_none() {
            self.other_keys.push((member.name, key));
        }
        end
    }

    /// Reads a key and its colon.
    fn member(&mut self, key: usize) -> Option<Member<'a>> {
        if self.byte(key) != Some(b'"') {
            return self.malformed_at(key, Syntax::Key);
        }
        let (name, end) = match Quoted::scan(self.text, key) {
            Ok(found) => found,
            Err(at) => return self.malformed_at(at, Syntax::RestOfString),
        };
        match self.next_byte(end) {
            (Some(b':'), colon) => {
                Some(Member { name: name.decode(), key, value: self.next_byte(colon + 1).1 })
            }
            (_, at) => self.malformed_at(at, Syntax::Colon),
        }
    }

    /// Checks against `node` a member that the properties of `object` do not cover.
    pub(super) fn undeclared(
        &mut self,
        object: NodeId,
        node: NodeId,
        member: &Member<'_>,
        levels: usize,
    ) -> End {
        if node == NodeId::NOTHING {
            self.fault(member.key, Fault::UnknownKey(object))?;
            return self.skip(member.value, levels);
        }
        self.value(node, member.value, levels)
    }

    /// Compares and drops the undeclared keys of the object that has just closed.
    fn distinct_keys(&mut self, first: usize) -> Option<()> {
        let keys = self.other_keys.get_mut(first..)?;
        keys.sort_unstable();
        let mut repeats = Vec::new();
        for [(earlier, _), (name, at)] in keys.array_windows() {
            if name == earlier {
                repeats.push(*at);
            }
        }
        self.other_keys.truncate(first);
        repeats.sort_unstable();
        for at in repeats {
            self.fault(at, Fault::RepeatedKey)?;
        }
        Some(())
    }

    #[cold]
    fn missing(&mut self, rules: &'a ObjectRules, seen: &Seen, brace: usize) -> Option<()> {
        if !self.is_recording {
            return None;
        }
        // Each `{}` in a long list would otherwise cost a pass over all the properties.
        let findings = &mut self.memory().findings;
        if findings.is_full() {
            findings.total += rules.required - seen.required;
            return Some(());
        }
        for (index, (property, name)) in rules.properties.iter().zip(rules.names.iter()).enumerate() {
            if property.required && !seen.contains(index) {
                let has_default = property.default.is_some();
                self.fault(brace, Fault::Missing { name, node: property.node, has_default })?;
            }
        }
        Some(())
    }

    /// The members of a well-formed object. `levels` counts from inside it.
    pub(super) fn members(&mut self, start: usize, levels: usize) -> Option<Vec<Member<'a>>> {
        let mut tokens = Tokens::new(self.text, start + 1);
        let mut members = Vec::new();
        while tokens.has_more() {
            let member = self.member(tokens.at)?;
            tokens.at = self.skip(member.value, levels)?;
            members.push(member);
        }
        Some(members)
    }
}
