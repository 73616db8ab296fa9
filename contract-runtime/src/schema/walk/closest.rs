//! When no branch of a union matches: which one was meant?

use std::cmp::Reverse;

use super::{End, Fault, Walk, object::Member};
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

/// How well an object fits a branch; more is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    tag: Tag,
    known_keys: usize,
    missing_keys: Reverse<usize>,
}

impl<'a> Walk<'a> {
    /// Records the faults of the branch that the value comes closest to, or else one fault for the union.
    pub(super) fn explain_closest(
        &mut self,
        id: NodeId,
        candidates: &[NodeId],
        at: usize,
        room: usize,
    ) -> End {
        let (graph, kind) = (self.graph, Kinds::starting_with(self.byte(at)?));
        let branches: Vec<NodeId> = (candidates.iter().flat_map(|&candidate| graph.alternatives(candidate)))
            .filter(|&branch| graph[branch].kinds.meets(kind))
            .collect();
        let may_guess = self.memory().findings.may_guess;
        let closest = match (kind, &branches[..]) {
            (_, [only]) => Some(*only),
            (Kinds::ARRAY, [first, ..]) if may_guess => Some(*first),
            (Kinds::OBJECT, _) => {
                let members = self.members(at, room.saturating_sub(1))?;
                let fits: Vec<_> =
                    branches.iter().map(|&branch| (branch, self.fit(branch, &members))).collect();
                let best = fits.iter().map(|(_, (fit, _))| *fit).max();
                let mut tied = fits.iter().filter(|(_, (fit, _))| Some(*fit) == best);
                match tied.next() {
                    Some(&(_, (Fit { tag: Tag::Wrong, .. }, Some((key, value))))) => {
                        self.fault(value, Fault::UnknownTag { union: id, key })?;
                        return self.skip(at, room);
                    }
                    Some(&(branch, (fit, _)))
                        if fit.known_keys > 0 && (may_guess || tied.next().is_none()) =>
                    {
                        Some(branch)
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        match closest {
            Some(branch) => self.value(branch, at, room),
            None => self.refuse(at, Fault::Mismatch(id), room),
        }
    }

    /// The fit, and the key and position of a tag that is wrong.
    fn fit(&self, branch: NodeId, members: &[Member<'_>]) -> (Fit, Option<(&'a str, usize)>) {
        let graph = self.graph;
        let rules = &graph[branch].object;
        let (mut tag, mut wrong_tag, mut known_keys, mut missing_keys) = (None, None, 0, rules.required);
        for member in members {
            let Some(property) = rules.property(&member.name) else { continue };
            known_keys += 1;
            missing_keys = missing_keys.saturating_sub(property.required.into());
            let Some(wanted) = property.node.and_then(|node| graph[node].only_string()) else { continue };
            let given = (self.byte(member.value) == Some(b'"'))
                .then(|| Tokens::new(self.text, member.value).string());
            let fit = match given {
                Some(given) if given == wanted => Tag::Right,
                Some(given) if same_but_for_case(&given, wanted) => Tag::RightButForCase,
                _ => Tag::Wrong,
            };
            if fit == Tag::Wrong && wrong_tag.is_none() {
                wrong_tag =
                    rules.names.iter().find(|name| *name == member.name).map(|name| (name, member.value));
            }
            tag = Some(tag.map_or(fit, |other: Tag| other.min(fit)));
        }
        (Fit { tag: tag.unwrap_or(Tag::Absent), known_keys, missing_keys: Reverse(missing_keys) }, wrong_tag)
    }
}
