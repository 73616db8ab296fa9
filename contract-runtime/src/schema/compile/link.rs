//! What can be worked out only once every node exists: loops, and the types that each branch admits.

use std::mem;

use crate::schema::node::{Graph, Kinds, NodeId, Step};

/// How many schemas may apply to one value inside each other. With the depth limit, it bounds the stack.
const MAX_CHAIN: usize = 16;

type Refusal = (NodeId, &'static str);

const ENDLESS: &str =
    "`$ref`s and unions lead in a circle, or more than 16 deep, without entering a field or an item";

pub(super) fn link(graph: &mut Graph) -> Result<(), Refusal> {
    let mut heights = vec![None; graph.nodes.len()];
    (0..graph.nodes.len()).try_for_each(|id| visit(graph, &mut heights, NodeId(id), 0).map(drop))
}

/// Links a node after those that it applies, and gives the length of its longest chain.
fn visit(
    graph: &mut Graph,
    heights: &mut [Option<usize>],
    id: NodeId,
    above: usize,
) -> Result<usize, Refusal> {
    if above + heights[id.0].unwrap_or(0) > MAX_CHAIN {
        return Err((id, ENDLESS));
    }
    if let Some(height) = heights[id.0] {
        return Ok(height);
    }
    let mut height = 0;
    for applied in graph[id].steps.iter().flat_map(applied_by).collect::<Vec<_>>() {
        height = height.max(1 + visit(graph, heights, applied, above + 1)?);
    }

    let mut steps = mem::take(&mut graph.nodes[id.0].steps);
    let mut kinds = graph[id].kinds;
    for step in &mut steps {
        match step {
            Step::All(other) => kinds = kinds & graph[*other].kinds,
            Step::Union(union) => {
                let branches = || union.branches.iter().copied();
                kinds = kinds & branches().fold(Kinds::NONE, |kinds, branch| kinds | graph[branch].kinds);
                union.by_kind =
                    Kinds::DISTINCT.map(|kind| branches().filter(|&b| graph[b].kinds.meets(kind)).collect());
            }
            _ => {}
        }
    }
    let node = &mut graph.nodes[id.0];
    (node.steps, node.kinds) = (steps, kinds);
    heights[id.0] = Some(height);
    Ok(height)
}

fn applied_by(step: &Step) -> Vec<NodeId> {
    match step {
        Step::All(node) | Step::Not(node) | Step::Dependent { then: node, .. } => vec![*node],
        Step::Union(union) => union.branches.clone(),
        Step::If { condition, then, otherwise } => vec![*condition, *then, *otherwise],
        Step::UnevaluatedProperties(_) | Step::UnevaluatedItems(_) => Vec::new(),
    }
}
