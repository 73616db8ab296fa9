//! Tool definitions and output formats, within each provider's rules.

mod budget;
mod dialect;
mod envelope;
mod error;
mod exporter;
mod limits;
mod options;
mod pattern;
mod prose;
mod survey;
mod trim;

pub use error::ExportError;
pub(crate) use exporter::Exporter;
pub use options::ExportOptions;
use serde_json::Value;

use super::name::Provider;
use crate::schema::InputSchema;

/// Tools and an output format that fit in one request, from
/// [`Toolbox::export_with_output`](crate::Toolbox::export_with_output).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Export {
    tools: Value,
    output_format: Value,
}

impl Export {
    pub(crate) fn new(tools: Value, output_format: Value) -> Self {
        Self { tools, output_format }
    }

    /// The tools, as [`Toolbox::export`](crate::Toolbox::export) gives them.
    #[must_use]
    pub fn tools(&self) -> &Value {
        &self.tools
    }

    /// The request keys, as [`Provider::output_format`] gives them.
    #[must_use]
    pub fn output_format(&self) -> &Value {
        &self.output_format
    }
}

impl Provider {
    /// The keys of a request that ask for an answer in `schema`: an object to merge into the request's body.
    ///
    /// The schema is fitted to the provider as a tool's is. For a request that has tools too, use
    /// [`Toolbox::export_with_output`](crate::Toolbox::export_with_output).
    ///
    /// ```
    /// use contract_runtime::{Provider, schema::InputSchema};
    ///
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Verdict {
    ///     urgent: bool,
    /// }
    ///
    /// let format = Provider::Anthropic.output_format("verdict", &InputSchema::of::<Verdict>()?)?;
    /// assert_eq!(format["output_config"]["format"]["schema"]["required"][0], "urgent");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// When the provider would refuse the schema, or `name` is not 1 to 64 ASCII letters, digits, `_` or `-`.
    pub fn output_format(self, name: &str, schema: &InputSchema) -> Result<Value, ExportError> {
        let mut exporter = Exporter::new(self);
        let format = exporter.output_format(name, schema);
        exporter.finish(format)
    }
}
