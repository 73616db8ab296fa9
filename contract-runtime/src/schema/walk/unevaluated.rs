//! `unevaluatedProperties` and `unevaluatedItems`, which cover what no schema that passed has looked at.

use std::collections::HashSet;

use super::state::Walk;
use crate::schema::node::{ArrayRules, Node, NodeId, ObjectRules, Step};

impl<'a> Walk<'a> {
    pub(super) fn unevaluated_properties(
        &mut self,
        id: NodeId,
        rest: NodeId,
        at: usize,
        levels: usize,
    ) -> Option<()> {
        let Some(applied) = self.evaluators(id, b'{', at, levels) else { return Some(()) };
        let levels = self.enter(at, levels)?;
        for member in self.members(at, levels)? {
            if !applied.iter().any(|node| evaluates_member(&node.object, &member.name)) {
                self.undeclared(id, rest, &member, levels)?;
            }
        }
        Some(())
    }

    pub(super) fn unevaluated_items(
        &mut self,
        id: NodeId,
        rest: NodeId,
        at: usize,
        levels: usize,
    ) -> Option<()> {
        let Some(applied) = self.evaluators(id, b'[', at, levels) else { return Some(()) };
        let levels = self.enter(at, levels)?;
        for (index, item) in self.item_starts(at, levels)?.into_iter().enumerate() {
            if !applied.iter().any(|node| self.evaluates_item(&node.array, index, item, levels)) {
                self.value(rest, item, levels)?;
            }
        }
        Some(())
    }

    fn evaluates_item(&mut self, rules: &ArrayRules, index: usize, at: usize, levels: usize) -> bool {
        if rules.items.is_some() || index < rules.prefix.len() {
            return true;
        }
        rules.contains.is_some_and(|(wanted, _)| self.passes(wanted, at, levels))
    }

    /// The nodes that may have evaluated parts of the value.
    ///
    /// Gives `None` if nothing is left to check. That is so if the value does not open with `bracket`, or if an inner
    /// node has the same keyword and so has evaluated the rest.
    fn evaluators(&mut self, id: NodeId, bracket: u8, at: usize, levels: usize) -> Option<Vec<&'a Node>> {
        if self.byte(at) != Some(bracket) {
            return None;
        }
        let applied = self.applied(id, at, levels);
        for step in applied.iter().skip(1).flat_map(|inner| &inner.steps) {
            if let (b'{', Step::UnevaluatedProperties(_)) | (b'[', Step::UnevaluatedItems(_)) =
                (bracket, step)
            {
                return None;
            }
        }
        Some(applied)
    }

    /// The node `id`, and then every node that it applies to the value at `at` with success.
    fn applied(&mut self, id: NodeId, at: usize, levels: usize) -> Vec<&'a Node> {
        let graph = self.graph;
        let (mut applied, mut visited, mut pending) = (Vec::new(), HashSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if !visited.insert(id) {
                continue;
            }
            applied.push(&graph[id]);
            for step in &graph[id].steps {
                match step {
                    Step::All(other) => pending.push(*other),
                    Step::Union(union) => {
                        pending.extend(union.branches.iter().filter(|&&b| self.passes(b, at, levels)));
                    }
                    Step::If { condition, then, .. } if self.passes(*condition, at, levels) => {
                        pending.extend([condition, then]);
                    }
                    Step::If { otherwise, .. } => pending.push(*otherwise),
                    Step::Dependent { key, then } if self.has_key(key, at, levels) => pending.push(*then),
                    _ => {}
                }
            }
        }
        applied
    }
}

fn evaluates_member(rules: &ObjectRules, name: &str) -> bool {
    rules.additional.is_some()
        || rules.property(name).is_some_and(|property| property.node.is_some())
        || rules.patterns.iter().any(|(pattern, _)| pattern.is_match(name))
}
