//! Turns a JSON Schema into nodes. Whatever could not be enforced is refused here.

mod containers;
mod keywords;
mod link;
mod scalars;
mod steps;

use std::{collections::VecDeque, ptr};

use foldhash::{HashMap, quality::RandomState};
use serde_json::Value;

use self::keywords::Keywords;
use super::{
    SchemaError,
    node::{Graph, Kinds, Node, NodeId},
};

/// What the values of a schema are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// They are only judged.
    Verdict,
    /// They go on into Rust values, so numbers must fit, and `null` can mean a default.
    Arguments,
}

pub(super) fn compile(schema: &Value, purpose: Purpose) -> Result<Graph, SchemaError> {
    let mut compiler = Compiler {
        document: schema,
        purpose,
        graph: anything(),
        paths: vec![String::new(); 2],
        known: HashMap::default(),
        pending: VecDeque::new(),
    };
    compiler.graph.root = compiler.subschema(schema, String::new());
    // A queue, not recursion, so that a long chain of references cannot exhaust the stack.
    while let Some((id, schema, path)) = compiler.pending.pop_front() {
        let node = compiler.node(schema, &path).map_err(|reason| SchemaError::new(path, reason))?;
        let slot = &mut compiler.graph.nodes[id.0];
        *slot = Node { is_shared: slot.is_shared, ..node };
    }
    let Compiler { mut graph, paths, .. } = compiler;
    link::link(&mut graph).map_err(|(id, reason)| SchemaError::new(&paths[id.0], reason))?;
    Ok(graph)
}

/// The graph of the schema `true`.
pub(super) fn anything() -> Graph {
    let anything = Node { kinds: Kinds::ALL, is_shared: true, ..Node::default() };
    let nothing = Node { has_own_rules: true, ..Node::default() };
    let mut nodes = vec![anything, nothing];
    for node in &mut nodes {
        scalars::find_shortcuts(node);
    }
    Graph { nodes, root: NodeId::ANYTHING, seed: RandomState::default(), defaults: Vec::new() }
}

struct Compiler<'s> {
    document: &'s Value,
    purpose: Purpose,
    graph: Graph,
    /// For each node, the field by which it was first reached.
    paths: Vec<String>,
    known: HashMap<*const Value, NodeId>,
    pending: VecDeque<(NodeId, &'s Value, String)>,
}

impl<'s> Compiler<'s> {
    /// The node that `schema` has, or will have once the queue reaches it.
    fn subschema(&mut self, schema: &'s Value, path: String) -> NodeId {
        if let Value::Bool(accepts) = schema {
            return if *accepts { NodeId::ANYTHING } else { NodeId::NOTHING };
        }
        if let Some(&id) = self.known.get(&ptr::from_ref(schema)) {
            self.graph.nodes[id.0].is_shared = true;
            return id;
        }
        let id = self.add(Node::default(), &path);
        self.known.insert(schema, id);
        self.pending.push_back((id, schema, path));
        id
    }

    fn add(&mut self, node: Node, path: &str) -> NodeId {
        self.graph.nodes.push(node);
        self.paths.push(path.to_owned());
        NodeId(self.graph.nodes.len() - 1)
    }

    fn optional(&mut self, keywords: Keywords<'s>, keyword: &str, path: &str) -> Option<NodeId> {
        keywords.get(keyword).map(|schema| self.subschema(schema, path.to_owned()))
    }

    fn list(&mut self, keywords: Keywords<'s>, keyword: &str, path: &str) -> Result<Vec<NodeId>, String> {
        let schemas = keywords.read(keyword, "a list of at least one schema", |list| {
            list.as_array().filter(|list| !list.is_empty())
        })?;
        Ok(schemas.into_iter().flatten().map(|schema| self.subschema(schema, path.to_owned())).collect())
    }

    fn node(&mut self, schema: &'s Value, path: &str) -> Result<Node, String> {
        let keywords = Keywords::new(schema, ptr::eq(schema, self.document))?;
        let (choices, chosen_kinds) = scalars::choices(keywords, &self.graph.seed)?.unzip();
        let kinds = keywords.kinds()? & chosen_kinds.unwrap_or(Kinds::ALL);
        let mut node = Node {
            kinds,
            has_own_rules: keywords.has_own_rules(),
            is_shared: false,
            steps: self.steps(keywords, path)?.into(),
            choices,
            string: scalars::string(keywords)?,
            number: scalars::number(keywords, kinds, self.purpose)?,
            array: self.array(keywords, path)?,
            object: self.object(keywords, path)?,
        };
        scalars::find_shortcuts(&mut node);
        Ok(node)
    }
}
