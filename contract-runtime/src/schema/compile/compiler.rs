//! What is kept while one schema is compiled, and how a subschema gets its node.

use std::{collections::VecDeque, ptr};

use foldhash::HashMap;
use serde_json::Value;

use super::{
    keywords::Keywords,
    paths::{Path, Paths},
};
use crate::schema::{
    error::SchemaError,
    node::{Graph, Node, NodeId},
    pattern::Patterns,
};

/// What the values of a schema are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// They are only judged.
    Verdict,
    /// They go on into Rust values, so numbers must fit, and `null` can mean a default.
    Arguments,
}

pub(super) struct Compiler<'s> {
    pub(super) document: &'s Value,
    pub(super) purpose: Purpose,
    pub(super) graph: Graph,
    pub(super) paths: Paths<'s>,
    pub(super) patterns: Patterns<'s>,
    /// The subschemas whose nodes are still empty.
    pub(super) pending: VecDeque<(NodeId, &'s Value, Path)>,
    /// For each node, the field by which it was first reached.
    reached_by: Vec<Path>,
    /// By address, so that all references to one place in the document share its node.
    known: HashMap<*const Value, NodeId>,
}

impl<'s> Compiler<'s> {
    pub(super) fn new(document: &'s Value, purpose: Purpose, graph: Graph) -> Self {
        Self {
            document,
            purpose,
            paths: Paths::default(),
            patterns: Patterns::default(),
            pending: VecDeque::new(),
            reached_by: vec![Path::ROOT; graph.nodes.len()],
            known: HashMap::default(),
            graph,
        }
    }

    /// The node that `schema` has, or will have once the queue reaches it.
    pub(super) fn subschema(&mut self, schema: &'s Value, path: Path) -> NodeId {
        if let Value::Bool(accepts) = schema {
            return if *accepts { NodeId::ANYTHING } else { NodeId::NOTHING };
        }
        if let Some(&id) = self.known.get(&ptr::from_ref(schema)) {
            self.graph.nodes[id.0].is_shared = true;
            return id;
        }
        let id = self.add(Node::default(), path);
        self.known.insert(schema, id);
        self.pending.push_back((id, schema, path));
        id
    }

    pub(super) fn add(&mut self, node: Node, path: Path) -> NodeId {
        self.graph.nodes.push(node);
        self.reached_by.push(path);
        NodeId(self.graph.nodes.len() - 1)
    }

    /// The node for a keyword that holds one schema, if it is there.
    pub(super) fn optional(&mut self, keywords: Keywords<'s>, keyword: &str, path: Path) -> Option<NodeId> {
        Some(self.subschema(keywords.get(keyword)?, path))
    }

    /// The nodes for a keyword that holds a list of schemas. There are none only if it is absent.
    pub(super) fn list(
        &mut self,
        keywords: Keywords<'s>,
        keyword: &str,
        path: Path,
    ) -> Result<Vec<NodeId>, String> {
        let schemas = keywords.read(keyword, "a list of at least one schema", |list| {
            list.as_array().filter(|list| !list.is_empty())
        })?;
        let mut nodes = Vec::new();
        for schema in schemas.into_iter().flatten() {
            nodes.push(self.subschema(schema, path));
        }
        Ok(nodes)
    }

    pub(super) fn error(&self, id: NodeId, reason: impl Into<String>) -> SchemaError {
        SchemaError::new(self.paths.written(self.reached_by[id.0]), reason)
    }
}
