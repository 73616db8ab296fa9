use contract_runtime::{Call, DynamicTool, Provider, Toolbox};
use serde_json::{Map, Value, json};

pub const OPENAI: [Provider; 2] = [Provider::OpenAiChat, Provider::OpenAiResponses];
pub const CLAUDE: [Provider; 2] = [Provider::Anthropic, Provider::Bedrock];
pub const GEMINI: [Provider; 2] = [Provider::Gemini, Provider::GeminiInteractions];

pub fn everyone() -> impl Iterator<Item = Provider> {
    Provider::ALL.iter().copied()
}

/// A closed object with these fields, all required.
pub fn object(fields: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Value {
    let fields: Map<_, _> = fields.into_iter().map(|(name, schema)| (name.into(), schema)).collect();
    let required: Vec<_> = fields.keys().collect();
    json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
}

/// An object with `count` fields of one schema.
pub fn repeated(count: usize, schema: &Value) -> Value {
    object((0..count).map(|index| (format!("f{index}"), schema.clone())))
}

/// An object with `count` nullable fields.
pub fn unions(count: usize) -> Value {
    repeated(count, &json!({"anyOf": [{"type": "string"}, {"type": "null"}]}))
}

pub fn toolbox(tools: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Toolbox {
    let tools = tools
        .into_iter()
        .map(|(name, schema)| DynamicTool::read(name, "A tool.", schema, |_| Box::pin(async { Ok(true) })));
    tools.fold(Toolbox::builder(), contract_runtime::ToolboxBuilder::tools).build().unwrap()
}

/// Tools named `t0`, `t1` and so on.
pub fn numbered(schemas: impl IntoIterator<Item = Value>) -> Toolbox {
    toolbox(schemas.into_iter().enumerate().map(|(index, schema)| (format!("t{index}"), schema)))
}

/// Each tool of an export, without the wrappers round its name and flag.
pub fn declarations(provider: Provider, tools: &Value) -> Vec<&Value> {
    let list = if provider == Provider::Gemini { &tools[0]["functionDeclarations"] } else { tools };
    let unwrapped = list.as_array().unwrap().iter();
    unwrapped.map(|tool| tool.get("function").or(tool.get("toolSpec")).unwrap_or(tool)).collect()
}

pub fn schema_in(declaration: &Value) -> &Value {
    let places = ["/parameters", "/input_schema", "/parametersJsonSchema", "/inputSchema/json"];
    places.iter().find_map(|place| declaration.pointer(place)).unwrap()
}

/// The schema that `provider` is sent for one tool.
pub fn sent(toolbox: &Toolbox, tool: &str, provider: Provider) -> Value {
    let tools = toolbox.only([tool]).unwrap().export(provider).unwrap();
    schema_in(declarations(provider, &tools)[0]).clone()
}

/// What `provider` is sent for a field with this schema.
pub fn sent_field(schema: &Value, provider: Provider) -> Value {
    sent(&numbered([object([("field", schema.clone())])]), "t0", provider)["properties"]["field"].take()
}

pub async fn code(toolbox: &Toolbox, tool: &str, arguments: &Value) -> &'static str {
    toolbox.dispatch(&(), &Call::new("1", tool, arguments.to_string())).await.code()
}

#[track_caller]
pub fn assert_mentions(error: &impl ToString, parts: &[&str]) {
    let text = error.to_string();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}
