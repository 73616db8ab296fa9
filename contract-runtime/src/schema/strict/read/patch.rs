//! Decides what `null` means for a Rust property whose schema does not show it.

use serde_json::Value;

use super::reader::{Reader, refuse};
use crate::schema::{
    document::node::{Choice, Node, Origin, Property, Shape},
    error::SchemaError,
    keywords::PATCH,
};

impl Reader<'_> {
    /// Completes a property of a Rust type that is a `Patch`, or an `Option` of any value.
    pub(super) fn complete_rust_property(
        &self,
        property: &mut Property,
        schemas: &[&Value],
        path: &str,
    ) -> Result<(), SchemaError> {
        if self.origin != Origin::Rust {
            return Ok(());
        }
        let Some(schema) = schemas.iter().find(|schema| schema.get(PATCH).is_some()) else {
            // The schema of `Option<Value>` is that of `Value`, so the `null` for `None` has to be added.
            if property.is_omissible
                && is_anything(&property.node)
                && property.default.as_ref().is_none_or(Value::is_null)
            {
                property.node =
                    Shape::Union(Choice::Disjoint, vec![property.node.clone(), Shape::Null.into()]).into();
            }
            return Ok(());
        };
        // `Patch` adds one `null` to its type, unless the mark says that the type had one.
        let had_null = schema[PATCH] == false;
        if usize::from(had_null) + self.count_nulls(&property.node) > 1 {
            return refuse(
                path,
                "the type inside this `Patch` takes null, which is how `Clear` is stored; use a type that does not, \
                 such as `Patch<T>` for `Patch<Option<T>>`",
            );
        }
        if schema.get("default").is_some() {
            return refuse(path, "a `Patch` that is left out must be `Keep`; remove its default");
        }
        (property.is_omissible, property.facts.is_patch, property.facts.null_omits) = (true, true, true);
        Ok(())
    }

    /// How many of the node's alternatives take `null`.
    fn count_nulls(&self, node: &Node) -> usize {
        match &node.shape {
            Shape::Union(_, branches) => branches.iter().map(|branch| self.count_nulls(branch)).sum(),
            Shape::Ref(index) => {
                match self.definitions.get(*index).map(|definition| &definition.node.shape) {
                    Some(Shape::Union(_, branches)) => {
                        branches.iter().filter(|branch| branch.shape == Shape::Null).count()
                    }
                    _ => 0,
                }
            }
            shape => usize::from(*shape == Shape::Null || is_anything(node)),
        }
    }
}

fn is_anything(node: &Node) -> bool {
    matches!(&node.shape, Shape::Json(json) if json.kind.is_none())
}
