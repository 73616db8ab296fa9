//! Rewrites a schema into the strict form, or refuses it.
//!
//! 1. `read` turns JSON Schema into a typed tree, the `Document`. It inlines references and merges `allOf`. A Rust
//!    type's JSON Schema comes from `derived`.
//! 2. The tree is refused if reading a value would never end (`recursion`), would take exponential time
//!    (`backtracking`), or could take one branch for another (`confusion`). For a Rust type, `probe` asks serde too.
//! 3. Formats and numbers get standard spellings, and `adapted` gives one to each shape that has no strict form.
//! 4. `defaults` makes every property required, and `unions` are flattened.
//! 5. `write` turns the tree back into JSON, in a `form` for each use.

mod adapted;
mod backtracking;
mod computed;
mod confusion;
mod defaults;
mod depth;
mod derived;
mod entries;
mod form;
mod formats;
mod overlaps;
mod read;
mod recursion;
mod serialized;
mod unions;
mod write;

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    adapt::definitions,
    decode::made_up,
    document::{
        node::{Document, Origin, Shape},
        numbers,
    },
    error::SchemaError,
    probe::{self, Comparison, Likeness, Parser},
    problems::Problem,
};
pub use entries::Entries;
use form::Form;

/// Compares two sets of a tool's arguments, parameter by parameter.
pub(crate) type Compare<T> = fn(&T, &T) -> Likeness;

/// A schema in strict form: an object root, closed objects, required fields and `anyOf` for every union.
#[derive(Debug)]
pub(crate) struct StrictSchema {
    root_name: Option<Cow<'static, str>>,
    document: Document,
    annotated: Value,
    plain: Value,
    /// The schema of what the function gets, if that is not what the model writes.
    received: Option<Value>,
    /// The root is a choice of several objects, written as one.
    is_merged: bool,
    /// The root is a map, written as the one property of an object.
    is_wrapped: bool,
}

impl StrictSchema {
    /// `compare` is given for a write, whose defaults are tested with it.
    pub(crate) fn of<T: JsonSchema + DeserializeOwned>(
        compare: Option<Compare<T>>,
        adapts: bool,
    ) -> Result<Self, SchemaError> {
        let parser: Parser = |text| made_up::<T>(text).map(drop);
        let comparison = |one: &str, other: &str| Some(compare?(&made_up(one).ok()?, &made_up(other).ok()?));
        let comparison = compare.is_some().then_some::<Comparison<'_>>(&comparison);
        Self::derived(
            T::schema_name(),
            SchemaGenerator::into_root_schema_for::<T>,
            parser,
            comparison,
            adapts,
        )
    }

    fn derived(
        name: Cow<'static, str>,
        generate: fn(SchemaGenerator) -> Schema,
        parser: Parser,
        comparison: Option<Comparison<'_>>,
        adapts: bool,
    ) -> Result<Self, SchemaError> {
        let read = || read::document(&derived::schema(generate)?, Origin::Rust, adapts);
        let mut document = read()?;
        recursion::refuse_endless(&document)?;
        // This comes before the probes, since serde would take as long over a made-up value.
        backtracking::refuse_exponential(&document)?;
        computed::forget_values(&mut document, read)?;
        probe::record_facts(&mut document, parser)?;
        confusion::refuse_ambiguous_unions(&document)?;
        probe::hold_to_parser(&mut document, parser, comparison)?;
        Self::rewrite(document, Some(name))
    }

    pub(crate) fn from_json(schema: &Value, adapts: bool) -> Result<Self, SchemaError> {
        let document = read::document(schema, Origin::RunTime, adapts)?;
        recursion::refuse_endless(&document)?;
        // With `adapt`, the original schema refuses a value that fits two branches, and the decoder a wide integer.
        if !adapts {
            confusion::refuse_ambiguous_unions(&document)?;
            numbers::refuse_128_bits(&document)?;
        }
        Self::rewrite(document, None)
    }

    fn rewrite(mut document: Document, root_name: Option<Cow<'static, str>>) -> Result<Self, SchemaError> {
        document.rewrite(&mut formats::replace_nonstandard);
        document.rewrite(&mut numbers::bound_by_type);
        document.rewrite(&mut numbers::split_at_zero);
        let received = adapted::received::schema(&document);
        let is_merged = matches!(document.root().shape, Shape::Union(..));
        let is_wrapped = matches!(document.root().shape, Shape::Map(_));
        if received.is_some() {
            adapted::spell_for_model(&mut document)?;
        }
        defaults::make_required(&mut document);
        document.rewrite(&mut unions::simplify);

        let annotated = write::schema(&document, Form::Annotated);
        depth::refuse_too_deep(&annotated)?;
        Ok(Self {
            plain: write::schema(&document, Form::Plain),
            annotated,
            document,
            root_name,
            received,
            is_merged,
            is_wrapped,
        })
    }

    /// The name of the Rust type, which is what `"$ref": "#"` refers to.
    pub(crate) fn root_name(&self) -> Option<&str> {
        self.root_name.as_deref()
    }

    /// The schema with the `x-` markers and Rust's number formats, for the checker and for export.
    pub(crate) fn annotated(&self) -> &Value {
        &self.annotated
    }

    /// The schema as users see it: standard keywords only, and no `default`.
    pub(crate) fn plain(&self) -> &Value {
        &self.plain
    }

    /// The plain schema with its defaults, for the lock file.
    pub(crate) fn with_defaults(&self) -> Value {
        write::schema(&self.document, Form::WithDefaults)
    }

    /// The schema without its prose, for a contract's fingerprint. Stored approvals depend on every byte.
    pub(crate) fn without_prose(&self) -> Value {
        let mut schema = write::schema(&self.document, Form::WithoutProse);
        if let Some(received) = &self.received {
            schema["x-received"] = definitions::without_prose(received, self.is_imported());
        }
        schema
    }

    pub(crate) fn received(&self) -> Option<&Value> {
        self.received.as_ref()
    }

    pub(crate) fn is_merged(&self) -> bool {
        self.is_merged
    }

    pub(crate) fn is_wrapped(&self) -> bool {
        self.is_wrapped
    }

    /// The node of the argument that the function gets under this name.
    #[cfg(feature = "testing")]
    pub(crate) fn argument(&self, name: &str) -> Option<&super::document::node::Node> {
        let Shape::Object(root) = &self.document.root().shape else { return None };
        match &root.properties.first()?.node.shape {
            Shape::Map(map) if self.is_wrapped => Some(&map.value),
            _ => Some(&root.property(name)?.node),
        }
    }

    /// Whether a Rust type stands behind the schema, which supplies its own defaults.
    pub(crate) fn is_typed(&self) -> bool {
        self.document.origin == Origin::Rust
    }

    pub(crate) fn is_imported(&self) -> bool {
        self.document.is_imported()
    }

    pub(crate) fn unchecked(&self) -> &[Problem] {
        self.document.original.as_ref().map_or(&[], |original| &original.unchecked)
    }

    /// The paths of the properties that the model cannot leave out without sending `null`.
    pub(crate) fn erased_by_null(&self) -> Vec<String> {
        let mut paths = Vec::new();
        let _never_fails = self.document.visit_properties(&mut |trail, property| {
            if property.facts.null_erases {
                paths.push(trail.path.clone());
            }
            Ok(())
        });
        paths
    }

    /// The annotated schema, in which those properties are not required.
    pub(crate) fn lenient(&self) -> Value {
        write::schema(&self.document, Form::Lenient)
    }

    /// The annotated schema for a provider that takes no recursion. An imported one offers JSON text in its place.
    pub(crate) fn annotated_without_recursion(&self) -> Cow<'_, Value> {
        if !self.is_imported() || self.document.definitions.len() == 1 {
            return Cow::Borrowed(&self.annotated);
        }
        let mut document = self.document.clone();
        document.definitions.truncate(1);
        document.rewrite(&mut |node| {
            if let Shape::Union(_, branches) = &mut node.shape {
                branches.retain(|branch| !matches!(branch.shape, Shape::Ref(_)));
                unions::simplify(node);
            }
        });
        Cow::Owned(write::schema(&document, Form::Annotated))
    }

    /// Refuses a default whose value the schema does not give, since an approver could not be shown it.
    pub(crate) fn require_known_defaults(&self) -> Result<(), SchemaError> {
        defaults::require_known(&self.document)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::StrictSchema;

    /// Stored approvals are bound to these bytes.
    #[test]
    fn the_form_without_prose_never_changes() {
        let schema = StrictSchema::from_json(
            &json!({
                "description": "Dropped.",
                "properties": {
                    "description": {"enum": ["b", "a"], "default": "b"},
                    "count": {"type": "integer", "format": "uint8", "minimum": 1},
                    "tree": {"$ref": "#/$defs/Tree", "description": "Dropped."},
                },
                "required": ["count", "tree"],
                "$defs": {"Tree": {"type": "array", "items": {"$ref": "#/$defs/Tree"}, "maxItems": 2}},
            }),
            false,
        );
        let expected = concat!(
            r#"{"type":"object","properties":{"description":{"anyOf":[{"type":"string","enum":["a","b"]},"#,
            r#"{"type":"null"}],"x-null-is-default":true,"default":"b"},"#,
            r#""count":{"type":"integer","format":"uint8","minimum":1,"maximum":255},"#,
            r##""tree":{"$ref":"#/$defs/1"}},"required":["description","count","tree"],"##,
            r#""additionalProperties":false,"#,
            r##""$defs":{"1":{"type":"array","items":{"$ref":"#/$defs/1"},"maxItems":2}}}"##,
        );
        assert_eq!(schema.unwrap().without_prose().to_string(), expected);
    }
}
