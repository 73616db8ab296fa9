/// Whether the model must call a tool.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    #[default]
    Auto,
    /// It must answer in text. Bedrock cannot be told so once the history holds a call.
    None,
    /// It must call some tool. Some Claude models refuse this.
    Required,
    /// It must call the tool of this name. Some Claude models refuse this.
    Tool(String),
}
