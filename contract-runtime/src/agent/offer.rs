//! What the model is offered in a round: some of the tools, and a way to give a typed answer.

use serde_json::Value;

use crate::{
    provider::{ExportError, ExportOptions, Exporter, Provider},
    schema::InputSchema,
    tool::DynamicTool,
    toolbox::{BuildError, Toolbox},
};

/// The name of every output format, for the providers that want one.
const FORMAT_NAME: &str = "answer";

pub(super) struct Offer<C> {
    /// Calls go to this toolbox, so no other tool can run.
    pub(super) toolbox: Toolbox<C>,
    /// The tools and the answer's schema, as the model's provider takes them.
    pub(super) tools: Option<Value>,
    pub(super) output_format: Option<Value>,
}

impl<C> Offer<C> {
    /// Exports `toolbox`, a part of `whole`. An answer's `schema` becomes a format unless there is an `answer_tool`.
    pub(super) fn export(
        toolbox: Toolbox<C>,
        whole: &Toolbox<C>,
        provider: Provider,
        options: &ExportOptions,
        (schema, answer_tool): (Option<&InputSchema>, Option<&Toolbox>),
    ) -> Result<Self, ExportError> {
        let options =
            options.without(|name| whole.contract(name).is_some() && toolbox.contract(name).is_none());
        let mut exporter = Exporter::new(provider);
        let contracts: Vec<_> =
            toolbox.contracts().chain(answer_tool.into_iter().flat_map(Toolbox::contracts)).collect();
        let schema = schema.filter(|_| answer_tool.is_none());
        let output_format = schema.map(|schema| exporter.output_format(FORMAT_NAME, schema));
        let tools = (!contracts.is_empty()).then(|| exporter.tools(contracts.into_iter(), &options));
        exporter.finish(())?;
        Ok(Self { toolbox, tools, output_format })
    }
}

/// A tool whose arguments are the answer, under a name that is not in `toolbox`. It is only exported, and never runs.
pub(super) fn answer_tool<C>(toolbox: &Toolbox<C>, schema: &InputSchema) -> Result<Toolbox, BuildError> {
    let mut name = String::from("final_answer");
    while toolbox.contract(&name).is_some() {
        name.push('_');
    }
    let description =
        "Give your final answer. Call this by itself, once you have every result that you need.";
    let tool =
        DynamicTool::read(name, description, schema.as_json().clone(), |_| Box::pin(async { Ok(true) }));
    Toolbox::builder().tools(tool).build()
}
