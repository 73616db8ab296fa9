mod amounts;
mod merged;

use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    checker::check,
    compile::{Purpose, compile},
    document::speller::shortest_f32,
    encode::{Encoder, Failure},
    error::SchemaError,
    explain::Author,
    formats::ISO_DURATION,
    limits::Limits,
    node::Graph,
    problems::Problems,
    visit,
};

/// The schema of a tool's result. It is enforced as it stands, not made strict.
///
/// A result is written as `serde_json` writes it, and that text is checked. The problems never quote a value, and the
/// error of a `Serialize` impl is logged, not shown.
///
/// In the schema of a Rust type, the format `duration` becomes `iso-8601-duration`, since jiff writes `PT0.5S` and
/// `-P1D`, which `duration` forbids. A decimal is a string with no exponent, though `rust_decimal`'s feature
/// `serde-float` rounds it to an `f64` first.
///
/// ```
/// use contract_runtime::{Limits, schema::OutputSchema};
///
/// let (schema, limits) = (OutputSchema::of::<Vec<Option<f64>>>()?, Limits::default());
/// assert_eq!(schema.encode(&[Some(1.5), None], &limits)?, "[1.5,null]");
/// assert!(schema.encode(&[Some(f64::NAN)], &limits).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct OutputSchema {
    json: Value,
    graph: Graph,
    /// Whether it is the schema of a Rust type.
    is_derived: bool,
}

impl OutputSchema {
    /// The schema of a Rust type as it is serialized.
    ///
    /// # Errors
    /// When the schema has a keyword that is not enforced.
    pub fn of<T: JsonSchema + ?Sized>() -> Result<Self, SchemaError> {
        Self::derived(
            SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>(),
        )
    }

    fn derived(schema: Schema) -> Result<Self, SchemaError> {
        let mut schema = schema.to_value();
        visit::rewrite(&mut schema, &mut rename_duration);
        visit::rewrite(&mut schema, &mut shorten_f32_bounds);
        merged::correct(&mut schema);
        Ok(Self { is_derived: true, ..Self::from_json(schema)? })
    }

    /// A JSON Schema that is known only at run time.
    ///
    /// # Errors
    /// When the schema is malformed or has a keyword that is not enforced.
    pub fn from_json(json: Value) -> Result<Self, SchemaError> {
        Ok(Self { graph: compile(&json, Purpose::Verdict)?, json, is_derived: false })
    }

    /// Someone else's schema. What cannot be enforced is left to its description.
    #[cfg(feature = "mcp-client")]
    pub(crate) fn from_any_dialect(json: &Value) -> Result<Self, SchemaError> {
        use super::{adapt::original, document::node::Origin};

        Self::from_json(original::of(json, Origin::RunTime)?.schema)
    }

    /// The schema as JSON.
    #[must_use]
    pub fn as_json(&self) -> &Value {
        &self.json
    }

    /// Serializes `value` and checks the text that results. The problems never quote a value.
    ///
    /// # Errors
    /// When the value has no JSON form, is over a limit or is outside the schema.
    #[inline]
    pub fn encode<T: Serialize + ?Sized>(&self, value: &T, limits: &Limits) -> Result<String, Problems> {
        let mut encoder = Encoder::new(limits);
        let written = value.serialize(&mut encoder);
        self.checked(encoder, written, limits)
    }

    fn checked(
        &self,
        encoder: Encoder,
        written: Result<(), Failure>,
        limits: &Limits,
    ) -> Result<String, Problems> {
        let text = encoder.text(written, limits)?;
        match check(&self.graph, text, limits.depth(), Author::Tool) {
            Ok(_) => Ok(encoder.into_text()),
            Err(problems) => self.with_plain_decimals(text, problems, limits),
        }
    }

    #[cold]
    fn with_plain_decimals(
        &self,
        text: &str,
        problems: Problems,
        limits: &Limits,
    ) -> Result<String, Problems> {
        if !self.is_derived {
            return Err(problems);
        }
        let text = amounts::respelt(&self.graph, text, limits).ok_or(problems)?;
        check(&self.graph, &text, limits.depth(), Author::Tool)?;
        Ok(text)
    }
}

/// schemars calls jiff's spans `duration`, but they write `PT0.5S` and `-P1D`, which that format forbids.
fn rename_duration(schema: &mut Map<String, Value>) {
    if let Some(format) = schema.get_mut("format").filter(|format| *format == "duration") {
        *format = ISO_DURATION.into();
    }
}

/// A bound of `0.1_f32` arrives as 0.10000000149011612, but the same value is written as 0.1.
fn shorten_f32_bounds(schema: &mut Map<String, Value>) {
    if schema.get("format").is_none_or(|format| format != "float") {
        return;
    }
    for keyword in ["minimum", "maximum"] {
        if let Some(bound) = schema.get_mut(keyword).filter(|bound| bound.is_f64())
            && let Some(short) = bound.as_f64().and_then(shortest_f32)
        {
            *bound = short;
        }
    }
}
