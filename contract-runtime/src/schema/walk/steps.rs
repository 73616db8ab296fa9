//! References, unions and the other keywords that apply more schemas to the same value.

use super::{End, Fault, Syntax, Walk};
use crate::schema::node::{Kinds, Node, NodeId, Step, Union};

impl<'a> Walk<'a> {
    pub(super) fn all_rules(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        match (&node.steps[..], node.has_own_rules) {
            ([], _) => self.own_rules(id, node, at, room),
            ([Step::All(only)], false) => self.value(*only, at, room),
            ([Step::Union(union)], false) => self.union(id, union, at, room),
            _ => self.among_rivals(|walk| walk.every_step(id, node, at, room)),
        }
    }

    #[inline(never)]
    fn every_step(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        // This comes first even if it has no rules, since the steps rely on a well-formed value.
        let end = self.own_rules(id, node, at, room)?;
        let is_of_wrong_type = !node.kinds.meets(Kinds::starting_with(self.byte(at)?));
        if !is_of_wrong_type {
            let faults_before = self.faults();
            for step in &node.steps {
                self.step(id, step, at, room, faults_before)?;
            }
        }
        Some(end)
    }

    fn faults(&self) -> usize {
        self.memory.as_ref().map_or(0, |memory| memory.findings.total)
    }

    fn step(
        &mut self,
        id: NodeId,
        step: &'a Step,
        at: usize,
        room: usize,
        faults_before: usize,
    ) -> Option<()> {
        match step {
            Step::All(other) => self.value(*other, at, room).map(drop),
            Step::Union(union) => self.union(id, union, at, room).map(drop),
            Step::Not(other) if self.attempt(*other, at, room).is_some() => {
                self.fault(at, Fault::Forbidden(*other))
            }
            Step::If { condition, then, otherwise } => {
                let applied = if self.attempt(*condition, at, room).is_some() { then } else { otherwise };
                self.value(*applied, at, room).map(drop)
            }
            Step::Dependent { key, then } if self.has_key(key, at, room) => {
                self.value(*then, at, room).map(drop)
            }
            // A branch that failed evaluates nothing, and to call its fields unknown would only mislead.
            _ if self.faults() > faults_before => Some(()),
            Step::UnevaluatedProperties(rest) => self.unevaluated_properties(id, *rest, at, room),
            Step::UnevaluatedItems(rest) => self.unevaluated_items(id, *rest, at, room),
            Step::Not(_) | Step::Dependent { .. } => Some(()),
        }
    }

    pub(super) fn has_key(&mut self, key: &str, at: usize, room: usize) -> bool {
        self.byte(at) == Some(b'{')
            && (self.members(at, room.saturating_sub(1)).iter().flatten()).any(|member| member.name == key)
    }

    #[inline]
    fn union(&mut self, id: NodeId, union: &'a Union, at: usize, room: usize) -> End {
        let Some(first) = self.byte(at) else { return self.broken(at, Syntax::Value) };
        match union.candidates(first) {
            [only] => self.value(*only, at, room),
            candidates => self.among_rivals(|walk| walk.first_match(id, union, candidates, at, room)),
        }
    }

    fn first_match(
        &mut self,
        id: NodeId,
        union: &Union,
        candidates: &[NodeId],
        at: usize,
        room: usize,
    ) -> End {
        let mut matches = candidates.iter().filter_map(|&branch| self.attempt(branch, at, room));
        match matches.next() {
            Some(_) if union.exactly_one && matches.next().is_some() => {
                self.refuse(at, Fault::Ambiguous, room)
            }
            None if self.is_loud => self.explain_closest(id, candidates, at, room),
            end => end,
        }
    }
}
