//! References, unions and the other keywords that apply more schemas to the same value.

use super::{
    findings::{Fault, Note, Syntax},
    state::{End, Walk},
};
use crate::schema::node::{Kinds, Node, NodeId, Step, Union};

impl<'a> Walk<'a> {
    /// A bare reference or union hands the value on. In any other node, the rules and the steps are rivals.
    pub(super) fn all_rules(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        match (&node.steps[..], node.has_own_rules) {
            ([], _) => self.own_rules(id, node, at, room),
            ([Step::All(only)], false) => self.value(*only, at, room),
            ([Step::Union(union)], false) => self.union(id, union, at, room),
            ([Step::Translate(_)], _) => self.every_step(id, node, at, room),
            _ => self.among_rivals(|walk| walk.every_step(id, node, at, room)),
        }
    }

    #[inline(never)]
    fn every_step(&mut self, id: NodeId, node: &'a Node, at: usize, room: usize) -> End {
        // This comes first even if it has no rules, since the steps rely on a well-formed value.
        let end = self.own_rules(id, node, at, room)?;
        // The wrong type has been reported, and each step would only report it again.
        if !node.kinds.meets(Kinds::starting_with(self.byte(at)?)) {
            return Some(end);
        }
        let faults_before = self.faults();
        for step in &node.steps {
            let is_about_the_rest =
                matches!(step, Step::UnevaluatedProperties(_) | Step::UnevaluatedItems(_));
            // A branch that failed evaluates nothing, and to call its fields unknown would only mislead.
            if is_about_the_rest && self.faults() > faults_before {
                continue;
            }
            self.step(id, step, at, room)?;
        }
        Some(end)
    }

    fn faults(&self) -> usize {
        self.memory.as_ref().map_or(0, |memory| memory.findings.total)
    }

    fn step(&mut self, id: NodeId, step: &'a Step, at: usize, room: usize) -> Option<()> {
        match step {
            Step::All(other) => {
                self.value(*other, at, room)?;
            }
            Step::Union(union) => {
                self.union(id, union, at, room)?;
            }
            Step::Not(other) => {
                if self.passes(*other, at, room) {
                    self.fault(at, Fault::Forbidden(*other))?;
                }
            }
            Step::If { condition, then, otherwise } => {
                let applied = if self.passes(*condition, at, room) { then } else { otherwise };
                self.value(*applied, at, room)?;
            }
            Step::Dependent { key, then } => {
                if self.has_key(key, at, room) {
                    self.value(*then, at, room)?;
                }
            }
            Step::UnevaluatedProperties(rest) => self.unevaluated_properties(id, *rest, at, room)?,
            Step::UnevaluatedItems(rest) => self.unevaluated_items(id, *rest, at, room)?,
            Step::Translate(translation) => {
                self.notes.push(Note::Translate { at, translation: *translation });
            }
        }
        Some(())
    }

    pub(super) fn has_key(&mut self, key: &str, at: usize, room: usize) -> bool {
        if self.byte(at) != Some(b'{') {
            return false;
        }
        let members = self.members(at, room.saturating_sub(1)).unwrap_or_default();
        members.iter().any(|member| member.name == key)
    }

    #[inline]
    fn union(&mut self, id: NodeId, union: &'a Union, at: usize, room: usize) -> End {
        let Some(first) = self.byte(at) else { return self.broken(at, Syntax::Value) };
        match union.candidates(first) {
            // Its type settles the branch, as for every `Option`, so nothing is tried twice.
            [only] => self.value(*only, at, room),
            candidates => self.among_rivals(|walk| walk.try_branches(id, union, candidates, at, room)),
        }
    }

    fn try_branches(
        &mut self,
        id: NodeId,
        union: &Union,
        candidates: &[NodeId],
        at: usize,
        room: usize,
    ) -> End {
        let mut matched = None;
        for &branch in candidates {
            let Some(end) = self.attempt(branch, at, room) else { continue };
            if !union.exactly_one {
                return Some(end);
            }
            if matched.replace(end).is_some() {
                return self.refuse(at, Fault::Ambiguous, room);
            }
        }
        if matched.is_none() && self.is_loud {
            return self.explain_closest(id, candidates, at, room);
        }
        matched
    }
}
