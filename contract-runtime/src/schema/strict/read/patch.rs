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
    pub(super) fn settle_null(
        &self,
        property: &mut Property,
        schemas: &[&Value],
        path: &str,
    ) -> Result<(), SchemaError> {
        if self.origin != Origin::Rust {
            return Ok(());
        }
        let is_anything = |node: &Node| matches!(&node.shape, Shape::Json(json) if json.kind.is_none());
        let Some((schema, has_gained_null)) =
            schemas.iter().find_map(|schema| Some((schema, schema.get(PATCH)?)))
        else {
            if property.optional
                && is_anything(&property.node)
                && property.default.as_ref().is_none_or(Value::is_null)
            {
                property.node =
                    Shape::Union(Choice::Disjoint, vec![property.node.clone(), Shape::Null.into()]).into();
            }
            return Ok(());
        };
        let (mut nulls, mut pending) = (usize::from(*has_gained_null == false), vec![&property.node]);
        while let Some(node) = pending.pop() {
            match &node.shape {
                Shape::Union(_, branches) => pending.extend(branches),
                Shape::Ref(index) if nulls < 2 => {
                    let definition = self.definitions.get(*index).map(|definition| &definition.node.shape);
                    let Some(Shape::Union(_, branches)) = definition else { continue };
                    nulls += branches.iter().filter(|branch| branch.shape == Shape::Null).count();
                }
                _ => nulls += usize::from(node.shape == Shape::Null || is_anything(node)),
            }
        }
        if nulls > 1 {
            return refuse(
                path,
                "the type inside this `Patch` takes null, which is how `Clear` is stored; use a type that does not, \
                 such as `Patch<T>` for `Patch<Option<T>>`",
            );
        }
        if schema.get("default").is_some() {
            return refuse(path, "a `Patch` that is left out must be `Keep`; remove its default");
        }
        (property.optional, property.facts.is_patch, property.facts.null_omits) = (true, true, true);
        Ok(())
    }
}
