//! Visits the nodes of a document, knowing how each is reached from the root.

use std::collections::{HashSet, VecDeque};

use super::node::{Choice, Document, Node, Property, Shape};
use crate::schema::{error::SchemaError, visit::join};

/// The way from the root to a node. A reference on the way has no index.
#[derive(Debug, Clone, Default)]
pub(crate) struct Trail {
    /// At each object or union the index of the child, and zero at a list or a map.
    pub(crate) indices: Vec<usize>,
    /// The same for people, such as `rows[].labels`.
    pub(crate) path: String,
    /// It leads through a variant of an untagged enum.
    pub(crate) is_untagged: bool,
}

impl Trail {
    pub(crate) fn to_property(&self, index: usize, name: &str) -> Self {
        self.then(index, join(&self.path, name))
    }

    fn then(&self, index: usize, path: String) -> Self {
        Self { indices: [self.indices.as_slice(), &[index]].concat(), path, is_untagged: self.is_untagged }
    }

    pub(crate) fn refuse<T>(&self, reason: impl Into<String>) -> Result<T, SchemaError> {
        Err(SchemaError::new(&self.path, reason))
    }
}

type Visitor<'v, 'd, T = Node> = &'v mut dyn FnMut(&Trail, &'d T) -> Result<(), SchemaError>;

impl Document {
    /// Calls `visitor` once for each node, parents first.
    pub(crate) fn visit<'d>(&'d self, visitor: Visitor<'_, 'd>) -> Result<(), SchemaError> {
        let mut pending = VecDeque::from([(Trail::default(), self.root())]);
        let mut seen = HashSet::from([0]);
        while let Some((trail, node)) = pending.pop_front() {
            visitor(&trail, node)?;
            match &node.shape {
                Shape::Object(object) => pending.extend(
                    (object.properties.iter().enumerate())
                        .map(|(index, property)| (trail.to_property(index, &property.name), &property.node)),
                ),
                Shape::List(list) => {
                    pending.push_back((trail.then(0, format!("{}[]", trail.path)), &list.item));
                }
                Shape::Map(map) => pending.push_back((trail.then(0, join(&trail.path, "*")), &map.value)),
                Shape::Union(choice, branches) => {
                    let is_option = matches!(branches.as_slice(), [_, none] if none.shape == Shape::Null);
                    let is_untagged = trail.is_untagged || (*choice == Choice::Any && !is_option);
                    pending.extend(branches.iter().enumerate().map(|(index, node)| {
                        (Trail { is_untagged, ..trail.then(index, trail.path.clone()) }, node)
                    }));
                }
                Shape::Ref(index) if seen.insert(*index) => {
                    pending.push_back((trail, self.definition(*index)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Calls `visitor` once for each property, with the trail to its value.
    pub(crate) fn visit_properties<'d>(
        &'d self,
        visitor: Visitor<'_, 'd, Property>,
    ) -> Result<(), SchemaError> {
        self.visit(&mut |trail, node| {
            let Shape::Object(object) = &node.shape else { return Ok(()) };
            let mut properties = object.properties.iter().enumerate();
            properties.try_for_each(|(index, property)| {
                visitor(&trail.to_property(index, &property.name), property)
            })
        })
    }

    /// Calls `rewrite` once for each property, those inside it first.
    pub(crate) fn rewrite_properties(&mut self, rewrite: &mut dyn FnMut(&mut Property)) {
        self.rewrite(&mut |node| {
            if let Shape::Object(object) = &mut node.shape {
                object.properties.iter_mut().for_each(&mut *rewrite);
            }
        });
    }

    /// Calls `rewrite` once for each node, children first.
    pub(crate) fn rewrite(&mut self, rewrite: &mut dyn FnMut(&mut Node)) {
        fn descend(node: &mut Node, rewrite: &mut dyn FnMut(&mut Node)) {
            match &mut node.shape {
                Shape::Object(object) => {
                    object.properties.iter_mut().for_each(|property| descend(&mut property.node, rewrite));
                }
                Shape::List(list) => descend(&mut list.item, rewrite),
                Shape::Map(map) => {
                    descend(&mut map.key, rewrite);
                    descend(&mut map.value, rewrite);
                }
                Shape::Union(_, branches) => branches.iter_mut().for_each(|branch| descend(branch, rewrite)),
                _ => {}
            }
            rewrite(node);
        }
        for definition in &mut self.definitions {
            descend(&mut definition.node, rewrite);
        }
    }

    /// The property whose value `trail` leads to.
    pub(crate) fn property_at(&mut self, trail: &Trail) -> Option<&mut Property> {
        let (&index, to_object) = trail.indices.split_last()?;
        let Shape::Object(object) = &mut self.at(to_object)?.shape else { return None };
        object.properties.get_mut(index)
    }

    /// The node that the indices of a trail lead to.
    pub(crate) fn at(&mut self, indices: &[usize]) -> Option<&mut Node> {
        // Find the last definition on the way first, so that only that one is borrowed.
        let (mut definition, mut rest, mut node) = (0, indices, self.root());
        let mut indices = rest;
        loop {
            if let Shape::Ref(index) = node.shape {
                (definition, rest, node) = (index, indices, self.definition(index));
                continue;
            }
            let Some((&child, later)) = indices.split_first() else { break };
            indices = later;
            node = match &node.shape {
                Shape::Object(object) => &object.properties.get(child)?.node,
                Shape::List(list) => &list.item,
                Shape::Map(map) => &map.value,
                Shape::Union(_, branches) => branches.get(child)?,
                _ => return None,
            };
        }
        rest.iter().try_fold(&mut self.definitions.get_mut(definition)?.node, |node, &child| match &mut node
            .shape
        {
            Shape::Object(object) => Some(&mut object.properties.get_mut(child)?.node),
            Shape::List(list) => Some(&mut list.item),
            Shape::Map(map) => Some(&mut map.value),
            Shape::Union(_, branches) => branches.get_mut(child),
            _ => None,
        })
    }
}
