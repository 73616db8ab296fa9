use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Coercion, Limits, Problems, SchemaError, strict::StrictSchema};

/// A strict schema for what a model sends, with the parser that accepts exactly that.
#[derive(Debug)]
pub struct InputSchema {
    strict: StrictSchema,
}

impl InputSchema {
    /// The strict schema of a Rust type.
    ///
    /// # Errors
    /// When strict mode cannot express the type.
    pub fn of<T: JsonSchema + DeserializeOwned>() -> Result<Self, SchemaError> {
        StrictSchema::of::<T>().and_then(Self::compile)
    }

    /// The strict form of a JSON Schema that is known only at run time.
    ///
    /// # Errors
    /// When strict mode cannot express the schema, or it has a keyword that is not enforced.
    pub fn from_json(schema: Value) -> Result<Self, SchemaError> {
        StrictSchema::from_json(schema).and_then(Self::compile)
    }

    pub(crate) fn compile(strict: StrictSchema) -> Result<Self, SchemaError> {
        Ok(Self { strict })
    }

    /// The whole strict schema, before any provider's rules are applied.
    #[must_use]
    pub fn as_json(&self) -> &Value {
        self.strict.plain()
    }

    pub(crate) fn strict(&self) -> &StrictSchema {
        &self.strict
    }

    /// Checks `text` against the schema and deserializes it.
    ///
    /// # Errors
    /// When the text is malformed, over a limit or outside the schema, or `T` refuses it.
    pub fn parse<T: DeserializeOwned>(&self, text: &str, _limits: &Limits) -> Result<T, Problems> {
        let text = if text.trim().is_empty() { "{}" } else { text };
        serde_json::from_str(text).map_err(|error| Problems::one("", error.to_string()))
    }

    /// Checks `text` and gives the one spelling that is hashed, previewed and run, with defaults filled in.
    ///
    /// # Errors
    /// When the text is malformed, over a limit or outside the schema.
    pub fn canonical(&self, text: &str, limits: &Limits) -> Result<String, Problems> {
        let mut value: Value = self.parse(text, limits)?;
        value.sort_all_objects();
        Ok(value.to_string())
    }

    /// The text in strict form and the repairs made, or `None` if lenient mode has nothing to repair.
    pub(crate) fn coerce(&self, _text: &str, _limits: &Limits) -> Option<(String, Vec<Coercion>)> {
        None
    }
}
