//! A toolbox's tools in a provider's format.

use serde_json::Value;

use super::tools::Toolbox;
use crate::{
    provider::{Export, ExportError, ExportOptions, Exporter, Provider},
    schema::InputSchema,
};

impl<C> Toolbox<C> {
    /// The list that goes under a request's `tools` key (on Bedrock, `toolConfig.tools`).
    ///
    /// The tools are in the order of registration, and the same toolbox always gives the same bytes. A keyword that
    /// the provider refuses is put into words in the description, and is still enforced on every call.
    ///
    /// ```
    /// use contract_runtime::{Provider, Toolbox, tool};
    ///
    /// /// Roll a die.
    /// #[tool(read)]
    /// async fn roll(#[schemars(range(min = 2, max = 20))] sides: u8) -> u8 {
    ///     sides
    /// }
    ///
    /// let toolbox = Toolbox::<()>::builder().tool::<roll>().build()?;
    ///
    /// let tools = toolbox.export(Provider::OpenAiResponses)?;
    /// assert_eq!(tools[0]["parameters"]["properties"]["sides"]["maximum"], 20);
    ///
    /// let tools = toolbox.export(Provider::Anthropic)?;
    /// assert_eq!(tools[0]["input_schema"]["properties"]["sides"]["description"], "At least 2 and at most 20.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// When the provider would refuse these tools. The error names them and gives the fix.
    pub fn export(&self, provider: Provider) -> Result<Value, ExportError> {
        self.export_with(provider, &ExportOptions::new())
    }

    /// The same as [`export`](Self::export), with options.
    ///
    /// # Errors
    /// When the provider would refuse these tools, or the options name a tool that is not here.
    pub fn export_with(&self, provider: Provider, options: &ExportOptions) -> Result<Value, ExportError> {
        let mut exporter = Exporter::new(provider);
        let tools = exporter.tools(self.contracts(), options);
        exporter.finish(tools)
    }

    /// The tools and an [output format](Provider::output_format) for one request.
    ///
    /// Some limits cover a whole request, so two parts that each pass alone may not fit together.
    ///
    /// # Errors
    /// When the provider would refuse either part, or the two together.
    pub fn export_with_output(
        &self,
        provider: Provider,
        options: &ExportOptions,
        name: &str,
        schema: &InputSchema,
    ) -> Result<Export, ExportError> {
        let mut exporter = Exporter::new(provider);
        let output_format = exporter.output_format(name, schema);
        let tools = exporter.tools(self.contracts(), options);
        exporter.finish(Export::new(tools, output_format))
    }
}
