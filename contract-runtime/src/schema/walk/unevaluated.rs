//! `unevaluatedProperties` and `unevaluatedItems`, which cover what no schema that passed has looked at.

use std::collections::BTreeSet;

use super::state::Walk;
use crate::schema::node::{Node, NodeId, Step};

impl<'a> Walk<'a> {
    pub(super) fn unevaluated_properties(
        &mut self,
        id: NodeId,
        rest: NodeId,
        at: usize,
        room: usize,
    ) -> Option<()> {
        let Some(applied) = self.evaluators(id, b'{', at, room) else { return Some(()) };
        let room = self.enter(at, room)?;
        for member in self.members(at, room)? {
            let is_evaluated = applied.iter().map(|node| &node.object).any(|rules| {
                rules.additional.is_some()
                    || rules.property(&member.name).is_some_and(|property| property.node.is_some())
                    || rules.patterns.iter().any(|(pattern, _)| pattern.is_match(&member.name))
            });
            if !is_evaluated {
                self.undeclared(id, rest, &member, room)?;
            }
        }
        Some(())
    }

    pub(super) fn unevaluated_items(
        &mut self,
        id: NodeId,
        rest: NodeId,
        at: usize,
        room: usize,
    ) -> Option<()> {
        let Some(applied) = self.evaluators(id, b'[', at, room) else { return Some(()) };
        let room = self.enter(at, room)?;
        for (index, item) in self.item_starts(at, room)?.into_iter().enumerate() {
            let is_evaluated = applied.iter().map(|node| &node.array).any(|rules| {
                rules.items.is_some()
                    || index < rules.prefix.len()
                    || rules.contains.is_some_and(|(wanted, _)| self.passes(wanted, item, room))
            });
            if !is_evaluated {
                self.value(rest, item, room)?;
            }
        }
        Some(())
    }

    /// The nodes that may have evaluated parts of the value, unless there is nothing left to check: because it
    /// does not open with `bracket`, or because an inner node has the same keyword.
    fn evaluators(&mut self, id: NodeId, bracket: u8, at: usize, room: usize) -> Option<Vec<&'a Node>> {
        if self.byte(at) != Some(bracket) {
            return None;
        }
        let applied = self.applied(id, at, room);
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
    fn applied(&mut self, id: NodeId, at: usize, room: usize) -> Vec<&'a Node> {
        let graph = self.graph;
        let (mut applied, mut visited, mut pending) = (Vec::new(), BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if !visited.insert(id) {
                continue;
            }
            applied.push(&graph[id]);
            for step in &graph[id].steps {
                match step {
                    Step::All(other) => pending.push(*other),
                    Step::Union(union) => {
                        pending.extend(union.branches.iter().filter(|&&b| self.passes(b, at, room)));
                    }
                    Step::If { condition, then, .. } if self.passes(*condition, at, room) => {
                        pending.extend([condition, then]);
                    }
                    Step::If { otherwise, .. } => pending.push(*otherwise),
                    Step::Dependent { key, then } if self.has_key(key, at, room) => pending.push(*then),
                    _ => {}
                }
            }
        }
        applied
    }
}
