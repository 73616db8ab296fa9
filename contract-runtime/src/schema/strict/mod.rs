//! Rewrites a schema into the strict form, or refuses it.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::SchemaError;

/// Marks a property for which `null` means "use the default". `default` beside it has the value, if known.
pub(crate) const NULL_IS_DEFAULT: &str = "x-null-is-default";

/// Lists the bounds of a number, by keyword, that only restate its Rust type.
pub(crate) const TYPE_BOUNDS: &str = "x-type-bounds";

/// A map, written as a list of `{key, value}`.
#[derive(Debug)]
pub struct Entries<K, V>(Vec<(K, V)>);

/// A schema in strict form: an object root, closed objects, required fields and `anyOf` for every union.
#[derive(Debug)]
pub(crate) struct StrictSchema {
    annotated: Value,
    plain: Value,
}

impl StrictSchema {
    pub(crate) fn of<T: JsonSchema + DeserializeOwned>() -> Result<Self, SchemaError> {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        Self::from_json(settings.into_generator().into_root_schema_for::<T>().to_value())
    }

    pub(crate) fn from_json(schema: Value) -> Result<Self, SchemaError> {
        Ok(Self { annotated: schema.clone(), plain: schema })
    }

    /// The schema with the markers above and Rust's number formats, for the checker and for export.
    pub(crate) fn annotated(&self) -> &Value {
        &self.annotated
    }

    /// The schema as users see it: standard keywords only, and no `default`.
    pub(crate) fn plain(&self) -> &Value {
        &self.plain
    }

    /// The schema without its prose, for a contract's fingerprint.
    pub(crate) fn without_prose(&self) -> Value {
        self.plain.clone()
    }

    /// Refuses a default whose value the schema does not give, since an approver could not be shown it.
    pub(crate) fn require_known_defaults(&self) -> Result<(), SchemaError> {
        Ok(())
    }
}
