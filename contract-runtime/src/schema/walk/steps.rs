//! References, unions and the other keywords that apply more schemas to the same value.

use super::{
    findings::{Fault, Note, Syntax},
    state::{End, Walk},
};
use crate::schema::node::{Kinds, Node, NodeId, Step, Union};

impl<'a> Walk<'a> {
    /// Checks a node's own rules and its steps. They are rivals, unless only one of them looks at the value.
    pub(super) fn all_rules(&mut self, id: NodeId, node: &'a Node, at: usize, levels: usize) -> End {
        match (&node.steps[..], node.has_own_rules) {
            ([], _) => self.own_rules(id, node, at, levels),
            ([Step::All(only)], false) => self.value(*only, at, levels),
            ([Step::Union(union)], false) => self.union(id, union, at, levels),
            ([Step::Translate(_)], _) => self.every_step(id, node, at, levels),
            _ => self.among_rivals(|walk| walk.every_step(id, node, at, levels)),
        }
    }

    #[inline(never)]
    fn every_step(&mut self, id: NodeId, node: &'a Node, at: usize, levels: usize) -> End {
        // Even a node without rules of its own needs this, since the steps rely on a well-formed value.
        let end = self.own_rules(id, node, at, levels)?;
        // The wrong type has been reported, and each step would only report it again.
        if !node.kinds.meets(Kinds::starting_with(self.byte(at)?)) {
            return Some(end);
        }
        let faults_before = self.fault_count();
        for step in &node.steps {
            let is_unevaluated = matches!(step, Step::UnevaluatedProperties(_) | Step::UnevaluatedItems(_));
            // A branch that failed evaluates nothing, and to call its fields unknown would only mislead.
            if is_unevaluated && self.fault_count() > faults_before {
                continue;
            }
            self.step(id, step, at, levels)?;
        }
        Some(end)
    }

    fn fault_count(&self) -> usize {
        self.memory.as_ref().map_or(0, |memory| memory.findings.total)
    }

    fn step(&mut self, id: NodeId, step: &'a Step, at: usize, levels: usize) -> Option<()> {
        match step {
            Step::All(other) => {
                self.value(*other, at, levels)?;
            }
            Step::Union(union) => {
                self.union(id, union, at, levels)?;
            }
            Step::Not(other) => {
                if self.passes(*other, at, levels) {
                    self.fault(at, Fault::Forbidden(*other))?;
                }
            }
            Step::If { condition, then, otherwise } => {
                let applied = if self.passes(*condition, at, levels) { then } else { otherwise };
                self.value(*applied, at, levels)?;
            }
            Step::Dependent { key, then } => {
                if self.has_key(key, at, levels) {
                    self.value(*then, at, levels)?;
                }
            }
            Step::UnevaluatedProperties(rest) => self.unevaluated_properties(id, *rest, at, levels)?,
            Step::UnevaluatedItems(rest) => self.unevaluated_items(id, *rest, at, levels)?,
            Step::Translate(translation) => {
                self.notes.push(Note::Translate { at, translation: *translation });
            }
        }
        Some(())
    }

    pub(super) fn has_key(&mut self, key: &str, at: usize, levels: usize) -> bool {
        if self.byte(at) != Some(b'{') {
            return false;
        }
        let members = self.members(at, levels.saturating_sub(1)).unwrap_or_default();
        members.iter().any(|member| member.name == key)
    }

    #[inline]
    fn union(&mut self, id: NodeId, union: &'a Union, at: usize, levels: usize) -> End {
        let Some(first) = self.byte(at) else { return self.malformed_at(at, Syntax::Value) };
        match union.candidates(first) {
            // The value's type decides the branch, as for every `Option`, so nothing is tried twice.
            [only] => self.value(*only, at, levels),
            candidates => self.among_rivals(|walk| walk.try_branches(id, union, candidates, at, levels)),
        }
    }

    fn try_branches(
        &mut self,
        id: NodeId,
        union: &Union,
        candidates: &[NodeId],
        at: usize,
        levels: usize,
    ) -> End {
        let mut matched = None;
        for &branch in candidates {
            let Some(end) = self.attempt(branch, at, levels) else { continue };
            if !union.exactly_one {
                return Some(end);
            }
            if matched.replace(end).is_some() {
                return self.fault_and_skip(at, Fault::Ambiguous, levels);
            }
        }
        if matched.is_none() && self.is_recording {
            return self.explain_closest(id, candidates, at, levels);
        }
        matched
    }
}
