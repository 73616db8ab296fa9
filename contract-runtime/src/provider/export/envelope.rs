//! Where each wire format puts a schema.

use serde_json::{Value, json};

use crate::{provider::name::Provider, tool::Contract};

pub(super) fn tool(provider: Provider, contract: &Contract, schema: Value, strict: bool) -> Value {
    let (kind, schema_key, schema) = match provider {
        Provider::OpenAiChat => (None, "parameters", schema),
        Provider::OpenAiResponses | Provider::GeminiInteractions => (Some("function"), "parameters", schema),
        Provider::Anthropic => (None, "input_schema", schema),
        Provider::Gemini => (None, "parametersJsonSchema", schema),
        Provider::Bedrock => (None, "inputSchema", Value::from_iter([("json", schema)])),
    };
    let flag = match provider {
        Provider::Gemini | Provider::GeminiInteractions => None,
        // Left out, it would mean "strict if possible".
        Provider::OpenAiResponses => Some(strict),
        // Servers and models without a strict mode may refuse the key, whatever its value.
        Provider::OpenAiChat | Provider::Anthropic | Provider::Bedrock => strict.then_some(true),
    };
    let fields = [
        ("type", kind.map(Value::from)),
        ("name", Some(contract.name().into())),
        ("description", Some(contract.description().into())),
        (schema_key, Some(schema)),
        ("strict", flag.map(Value::from)),
    ];
    let tool = fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    match provider {
        Provider::OpenAiChat => Value::from_iter([("type", "function".into()), ("function", tool)]),
        Provider::Bedrock => Value::from_iter([("toolSpec", tool)]),
        _ => tool,
    }
}

pub(super) fn tool_list(provider: Provider, tools: Vec<Value>) -> Value {
    if provider == Provider::Gemini && !tools.is_empty() {
        vec![Value::from_iter([("functionDeclarations", tools)])].into()
    } else {
        tools.into()
    }
}

pub(super) fn output_format(provider: Provider, name: &str, schema: &Value) -> Value {
    match provider {
        Provider::OpenAiChat => json!({"response_format": {
            "type": "json_schema",
            "json_schema": {"name": name, "schema": schema, "strict": true},
        }}),
        Provider::OpenAiResponses => json!({"text": {
            "format": {"type": "json_schema", "name": name, "schema": schema, "strict": true},
        }}),
        Provider::Anthropic => {
            json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}})
        }
        Provider::Gemini => json!({"generationConfig": {
            "responseMimeType": "application/json",
            "responseJsonSchema": schema,
        }}),
        Provider::GeminiInteractions => json!({"response_format": {
            "type": "text",
            "mime_type": "application/json",
            "schema": schema,
        }}),
        Provider::Bedrock => json!({"outputConfig": {"textFormat": {
            "type": "json_schema",
            "structure": {"jsonSchema": {"name": name, "schema": schema.to_string()}},
        }}}),
    }
}
