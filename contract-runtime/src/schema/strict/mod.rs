//! Rewrites a schema into the strict form, or refuses it.
//!
//! `read` turns JSON Schema into a small typed tree (`node`). Each other file is one check or one rewrite of that
//! tree, listed in [`StrictSchema::rewrite`], and `write` turns it back into JSON.

mod confusion;
mod defaults;
mod derived;
mod entries;
mod formats;
mod node;
mod numbers;
mod probe;
mod read;
mod recursion;
mod unions;
mod walk;
mod write;

use std::borrow::Cow;

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Limits, SchemaError};
pub use entries::Entries;
pub(crate) use node::Bound;
use node::{Document, Origin};
pub(crate) use numbers::format_range;
use probe::Parser;
pub(crate) use read::pointer;
use write::Form;

/// Marks a property for which `null` means "use the default". `default` beside it has the value, if known.
pub(crate) const NULL_IS_DEFAULT: &str = "x-null-is-default";

/// Lists the bounds of a number, by keyword, that only restate its Rust type.
pub(crate) const TYPE_BOUNDS: &str = "x-type-bounds";

/// A schema in strict form: an object root, closed objects, required fields and `anyOf` for every union.
#[derive(Debug)]
pub(crate) struct StrictSchema {
    root_name: Option<Cow<'static, str>>,
    document: Document,
    annotated: Value,
    plain: Value,
}

impl StrictSchema {
    pub(crate) fn of<T: JsonSchema + DeserializeOwned>() -> Result<Self, SchemaError> {
        let schema = derived::schema(SchemaGenerator::into_root_schema_for::<T>)?;
        let parser: Parser = |schema, text| schema.parse::<T>(text, &Limits::default()).map(drop);
        Ok(Self { root_name: Some(T::schema_name()), ..Self::rewrite(&schema, Some(parser))? })
    }

    #[expect(clippy::needless_pass_by_value, reason = "the public constructors take the schema whole")]
    pub(crate) fn from_json(schema: Value) -> Result<Self, SchemaError> {
        Self::rewrite(&schema, None)
    }

    fn rewrite(schema: &Value, parser: Option<Parser>) -> Result<Self, SchemaError> {
        let origin = if parser.is_some() { Origin::Rust } else { Origin::RunTime };
        let mut document = read::document(schema, origin)?;
        recursion::refuse_endless(&document)?;
        confusion::refuse_ambiguous_unions(&document)?;
        if let Some(parser) = parser {
            probe::refuse_lost_values(&document, parser)?;
            formats::narrow_to_parser(&mut document, parser);
        } else {
            numbers::refuse_128_bits(&document)?;
        }
        document.rewrite(formats::replace_nonstandard);
        document.rewrite(numbers::bound_by_type);
        document.rewrite(numbers::split_at_zero);
        defaults::make_required(&mut document);
        document.rewrite(unions::simplify);

        let strict = Self::written(document);
        write::refuse_too_deep(&strict.annotated)?;
        Ok(strict)
    }

    fn written(document: Document) -> Self {
        let annotated = write::schema(&document, Form::Annotated);
        Self { plain: write::schema(&document, Form::Plain), annotated, document, root_name: None }
    }

    /// The name of the Rust type, which is what `"$ref": "#"` refers to.
    pub(crate) fn root_name(&self) -> Option<&str> {
        self.root_name.as_deref()
    }

    /// The schema with the markers above and Rust's number formats, for the checker and for export.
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
        write::schema(&self.document, Form::WithoutProse)
    }

    /// Refuses a default whose value the schema does not give, since an approver could not be shown it.
    pub(crate) fn require_known_defaults(&self) -> Result<(), SchemaError> {
        defaults::require_known(&self.document)
    }
}
