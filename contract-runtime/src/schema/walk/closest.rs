//! Finds the branch that was meant, when a value matches no branch of a union.
//!
//! 1. Only the branches of the value's own type are considered. If one is left, it was meant.
//! 2. Of several objects, the one that its tag names was meant, or else the one that knows most of its keys.
//! 3. That branch is walked, so that its faults are recorded. If none stands out, the union gets one fault.

use std::cmp::Reverse;

use super::{
    findings::{Fault, Findings},
    object::Member,
    state::{End, Walk},
};
use crate::schema::{
    node::{Kinds, NodeId},
    text::{same_but_for_case, tokens::Tokens},
};

/// How well an object's tag fits a branch. A tag is a field that may hold only one string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tag {
    Wrong,
    Absent,
    RightButForCase,
    Right,
}

/// How well an object fits a branch. More is better, and the fields count in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    tag: Tag,
    known_keys: usize,
    missing_keys: Reverse<usize>,
}

/// What to tell of a value that no branch takes.
enum Closest<'a> {
    /// The faults that this branch finds.
    Branch(NodeId),
    /// That the tag under `key`, whose value stands at `value`, names no branch.
    WrongTag { key: &'a str, value: usize },
    /// Only that it is none of them.
    Unclear,
}

impl<'a> Walk<'a> {
    /// Records the faults of the branch that the value comes closest to, or else one fault for the union.
    pub(super) fn explain_closest(
        &mut self,
        id: NodeId,
        candidates: &[NodeId],
        at: usize,
        levels: usize,
    ) -> End {
        let (graph, kind) = (self.graph, Kinds::starting_with(self.byte(at)?));
        let mut branches = Vec::new();
        for &candidate in candidates {
            branches.extend(graph.alternatives(candidate));
        }
        branches.retain(|&branch| graph[branch].kinds.meets(kind));

        let Findings { may_guess, excuses_omissions, .. } = self.memory().findings;
        let closest = match (kind, &branches[..]) {
            (_, [only]) => Closest::Branch(*only),
            (Kinds::ARRAY, [first, ..]) if may_guess => Closest::Branch(*first),
            (Kinds::OBJECT, _) => {
                let members = self.members(at, levels.saturating_sub(1))?;
                self.closest_object(&branches, &members, may_guess, excuses_omissions)
            }
            _ => Closest::Unclear,
        };
        match closest {
            Closest::Branch(branch) => self.value(branch, at, levels),
            Closest::WrongTag { key, value } => {
                self.fault(value, Fault::UnknownTag { union: id, key })?;
                self.skip(at, levels)
            }
            Closest::Unclear => self.fault_and_skip(at, Fault::Mismatch(id), levels),
        }
    }

    /// The first of the branches that fit best. If several do, to pick one is a guess.
    fn closest_object(
        &self,
        branches: &[NodeId],
        members: &[Member<'_>],
        may_guess: bool,
        excuses_omissions: bool,
    ) -> Closest<'a> {
        let (mut best, mut closest, mut is_tied) = (None, Closest::Unclear, false);
        for &branch in branches {
            let (fit, reading) = self.fit(branch, members, excuses_omissions);
            if Some(fit) > best {
                (best, closest, is_tied) = (Some(fit), reading, false);
            } else if Some(fit) == best {
                is_tied = true;
            }
        }
        match closest {
            Closest::Branch(_) if is_tied && !may_guess => Closest::Unclear,
            closest => closest,
        }
    }

    /// How well an object fits a branch, and what to tell if none fits better.
    fn fit(&self, branch: NodeId, members: &[Member<'_>], excuses_omissions: bool) -> (Fit, Closest<'a>) {
        let graph = self.graph;
        let rules = &graph[branch].object;
        let mut known_keys = 0;
        let mut missing_keys = if excuses_omissions { rules.needed } else { rules.required };
        let (mut worst_tag, mut wrong_tag) = (None, None);
        for member in members {
            let Some(index) = rules.names.position(&member.name) else { continue };
            let property = &rules.properties[index];
            known_keys += 1;
            let was_missing = if excuses_omissions { property.is_needed() } else { property.required };
            missing_keys = missing_keys.saturating_sub(was_missing.into());

            let Some(wanted) = property.node.and_then(|node| graph[node].only_string()) else { continue };
            let tag = self.tag_at(member.value, wanted);
            if tag == Tag::Wrong && wrong_tag.is_none() {
                wrong_tag = Some(Closest::WrongTag { key: &rules.names[index], value: member.value });
            }
            worst_tag = Some(tag.min(worst_tag.unwrap_or(tag)));
        }
        let fit =
            Fit { tag: worst_tag.unwrap_or(Tag::Absent), known_keys, missing_keys: Reverse(missing_keys) };
        match wrong_tag {
            Some(wrong_tag) => (fit, wrong_tag),
            None if known_keys == 0 => (fit, Closest::Unclear),
            None => (fit, Closest::Branch(branch)),
        }
    }

    fn tag_at(&self, at: usize, wanted: &str) -> Tag {
        if self.byte(at) != Some(b'"') {
            return Tag::Wrong;
        }
        match Tokens::new(self.text, at).string() {
            given if given == wanted => Tag::Right,
            given if same_but_for_case(&given, wanted) => Tag::RightButForCase,
            _ => Tag::Wrong,
        }
    }
}
