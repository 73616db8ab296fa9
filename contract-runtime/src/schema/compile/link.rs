//! What can be worked out only once every node exists: loops, and the types that each branch admits.

use std::mem;

use crate::schema::node::{Graph, Kinds, NodeId, Step, Union};

/// How many schemas may apply to one value inside each other. With the depth limit, it bounds the stack.
const MAX_CHAIN: usize = 16;

pub(super) const ENDLESS: &str =
    "`$ref`s and unions lead in a circle, or more than 16 deep, without entering a field or an item";

/// Fails with a node at which a chain is too long. A circle is a chain without end, so it needs no test of its own.
pub(super) fn link(graph: &mut Graph) -> Result<(), NodeId> {
    let mut heights = vec![None; graph.nodes.len()];
    for id in 0..graph.nodes.len() {
        visit(graph, &mut heights, NodeId(id), 0)?;
    }
    Ok(())
}

/// Links a node after those that it applies, and gives its height: the length of the longest chain below it.
/// `above` is the length of the chain that led here.
fn visit(
    graph: &mut Graph,
    heights: &mut [Option<usize>],
    id: NodeId,
    above: usize,
) -> Result<usize, NodeId> {
    if above + heights[id.0].unwrap_or(0) > MAX_CHAIN {
        return Err(id);
    }
    if let Some(height) = heights[id.0] {
        return Ok(height);
    }
    let mut height = 0;
    for applied in graph[id].steps.iter().flat_map(applied_by).collect::<Vec<_>>() {
        height = height.max(1 + visit(graph, heights, applied, above + 1)?);
    }
    narrow(graph, id);
    heights[id.0] = Some(height);
    Ok(height)
}

/// Leaves a node only the types that its steps admit, and sorts the branches of its unions by type.
fn narrow(graph: &mut Graph, id: NodeId) {
    let mut steps = mem::take(&mut graph.nodes[id.0].steps);
    let mut kinds = graph[id].kinds;
    for step in &mut steps {
        match step {
            Step::All(other) => kinds = kinds & graph[*other].kinds,
            Step::Union(union) => kinds = kinds & sort_branches(graph, union),
            // The others apply to some values only, or say what a value is not.
            _ => {}
        }
    }
    let node = &mut graph.nodes[id.0];
    (node.steps, node.kinds) = (steps, kinds);
}

/// Gives the types that any branch admits.
fn sort_branches(graph: &Graph, union: &mut Union) -> Kinds {
    let mut admitted = Kinds::NONE;
    for &branch in &union.branches {
        admitted = admitted | graph[branch].kinds;
        for (kind, candidates) in Kinds::DISTINCT.into_iter().zip(&mut union.by_kind) {
            if graph[branch].kinds.meets(kind) {
                candidates.push(branch);
            }
        }
    }
    admitted
}

/// The nodes that a step applies to the same value.
fn applied_by(step: &Step) -> Vec<NodeId> {
    match step {
        Step::All(node) | Step::Not(node) | Step::Dependent { then: node, .. } => vec![*node],
        Step::Union(union) => union.branches.clone(),
        Step::If { condition, then, otherwise } => vec![*condition, *then, *otherwise],
        Step::UnevaluatedProperties(_) | Step::UnevaluatedItems(_) | Step::Translate(_) => Vec::new(),
    }
}
