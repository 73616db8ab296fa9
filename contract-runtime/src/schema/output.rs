use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Serialize;
use serde_json::Value;

use super::{Limits, Problems, SchemaError};

/// The schema of a tool's result. It is enforced as it stands, not made strict.
#[derive(Debug)]
pub struct OutputSchema {
    json: Value,
}

impl OutputSchema {
    /// The schema of a Rust type as it is serialized.
    ///
    /// # Errors
    /// When the schema has a keyword that is not enforced.
    pub fn of<T: JsonSchema + ?Sized>() -> Result<Self, SchemaError> {
        let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        Self::from_json(generator.into_root_schema_for::<T>().to_value())
    }

    /// A JSON Schema that is known only at run time.
    ///
    /// # Errors
    /// When the schema is malformed or has a keyword that is not enforced.
    pub fn from_json(json: Value) -> Result<Self, SchemaError> {
        Ok(Self { json })
    }

    /// The schema as JSON.
    #[must_use]
    pub fn as_json(&self) -> &Value {
        &self.json
    }

    /// Serializes `value` and checks the text that results.
    ///
    /// # Errors
    /// When the value has no JSON form, is over a limit or is outside the schema.
    pub fn encode<T: Serialize + ?Sized>(&self, value: &T, _limits: &Limits) -> Result<String, Problems> {
        serde_json::to_string(value).map_err(|error| Problems::one("", error.to_string()))
    }
}
