//! Turns a JSON Schema into nodes, in time and memory that are linear in its size. Whatever could not be enforced is
//! refused here.
//!
//! 1. Each subschema becomes a node, from its own keywords alone.
//! 2. `link` narrows the types of each node by those of the nodes that it applies.
//! 3. `shortcuts` finds the numbers that surely pass. It must come last: before step 2, a node with only
//!    `"allOf": [{"type": "string"}]` still looks as if it took any number.

mod amounts;
mod choices;
mod compiler;
mod containers;
mod keywords;
mod link;
mod paths;
mod scalars;
mod shortcuts;
mod steps;

use std::ptr;

use foldhash::quality::RandomState;
use serde_json::Value;

pub(super) use self::compiler::Purpose;
use self::{compiler::Compiler, keywords::Keywords, paths::Path};
use super::{
    error::SchemaError,
    node::{Graph, Kinds, Node, NodeId},
    pattern,
};

pub(super) fn compile(schema: &Value, purpose: Purpose) -> Result<Graph, SchemaError> {
    pattern::refuse_too_large_together(schema)?;
    let mut compiler = Compiler::new(schema, purpose, anything());
    compiler.graph.root = compiler.subschema(schema, Path::ROOT);
    // A queue, not recursion, so that a long chain of references cannot exhaust the stack.
    while let Some((id, schema, path)) = compiler.pending.pop_front() {
        let node = node(&mut compiler, schema, path).map_err(|reason| compiler.error(id, reason))?;
        // A second reference may have marked the node while it was empty.
        let slot = &mut compiler.graph.nodes[id.0];
        *slot = Node { is_shared: slot.is_shared, ..node };
    }
    link::link(&mut compiler.graph).map_err(|id| compiler.error(id, link::ENDLESS))?;
    shortcuts::find(&mut compiler.graph);
    Ok(compiler.graph)
}

/// The graph of the schema `true`.
pub(super) fn anything() -> Graph {
    let anything = Node { kinds: Kinds::ALL, is_shared: true, ..Node::default() };
    let nothing = Node { has_own_rules: true, ..Node::default() };
    let nodes = vec![anything, nothing];
    let mut graph =
        Graph { nodes, root: NodeId::ANYTHING, seed: RandomState::default(), defaults: Vec::new() };
    shortcuts::find(&mut graph);
    graph
}

fn node<'s>(compiler: &mut Compiler<'s>, schema: &'s Value, path: Path) -> Result<Node, String> {
    let keywords = Keywords::new(schema, ptr::eq(schema, compiler.document))?;
    let choices = choices::read(keywords, &compiler.graph.seed)?;
    let mut kinds = keywords.kinds()?;
    if let Some(choices) = &choices {
        kinds = kinds & choices::kinds(choices);
    }
    Ok(Node {
        kinds,
        has_own_rules: keywords.has_own_rules(),
        is_shared: false,
        steps: compiler.steps(keywords, path)?.into(),
        choices,
        string: scalars::string(keywords, &mut compiler.patterns)?,
        number: scalars::number(keywords, kinds, compiler.purpose)?,
        amount: compiler.amount(keywords, path),
        array: compiler.array(keywords, path)?,
        object: compiler.object(keywords, path)?,
    })
}
