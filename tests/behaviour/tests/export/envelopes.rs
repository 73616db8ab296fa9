use contract_runtime::{Provider, provider::ExportOptions};
use serde_json::{Value, json};

use crate::{support::*, zoo};

#[test]
fn each_provider_gets_its_own_envelope() {
    let schema = sent(&zoo::portable(), "nothing", Provider::Anthropic);
    assert_eq!(
        schema,
        json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false})
    );

    let (name, description) = ("nothing", "Take nothing.");
    let function = json!({"name": name, "description": description, "parameters": schema, "strict": true});
    let spec =
        json!({"name": name, "description": description, "inputSchema": {"json": schema}, "strict": true});
    let declaration = json!({"name": name, "description": description, "parametersJsonSchema": schema});
    let expected = [
        (Provider::OpenAiChat, json!({"type": "function", "function": function})),
        (
            Provider::OpenAiResponses,
            json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": true}),
        ),
        (
            Provider::Anthropic,
            json!({"name": name, "description": description, "input_schema": schema, "strict": true}),
        ),
        (Provider::Gemini, json!({"functionDeclarations": [declaration]})),
        (
            Provider::GeminiInteractions,
            json!({"type": "function", "name": name, "description": description, "parameters": schema}),
        ),
        (Provider::Bedrock, json!({"toolSpec": spec})),
    ];
    for (provider, tool) in expected {
        assert_eq!(zoo::portable().only([name]).unwrap().export(provider).unwrap(), json!([tool]));
    }
}

#[test]
fn tools_keep_the_order_of_registration() {
    let names = ["zebra", "apple", "mango"];
    for provider in everyone() {
        let tools = toolbox(names.map(|name| (name, unions(0)))).export(provider).unwrap();
        assert!(declarations(provider, &tools).iter().map(|tool| &tool["name"]).eq(names));
    }
}

#[test]
fn every_build_exports_the_same_bytes() {
    for provider in everyone() {
        let export = || zoo::portable().export(provider).unwrap().to_string();
        assert_eq!(export(), export());
    }
}

#[test]
fn a_non_strict_tool_loses_only_its_flag() {
    let options = ExportOptions::new().with_non_strict(["bounded"]);
    let toolbox = zoo::portable().only(["numbers", "bounded"]).unwrap();
    for provider in everyone() {
        let (strict, loose) =
            (toolbox.export(provider).unwrap(), toolbox.export_with(provider, &options).unwrap());
        let (strict, loose) = (declarations(provider, &strict), declarations(provider, &loose));
        assert_eq!(strict[0], loose[0]);
        assert_eq!(schema_in(strict[1]), schema_in(loose[1]));
        // Responses reads a missing flag as "strict if possible".
        let flag = (provider == Provider::OpenAiResponses).then_some(&Value::Bool(false));
        assert_eq!(loose[1].get("strict"), flag, "{provider}");
    }
}

#[test]
fn an_unknown_name_in_the_options_is_an_error() {
    let options = ExportOptions::new().with_non_strict(["bounded"]).with_non_strict(["bonded\n"]);
    for provider in everyone() {
        let error = zoo::portable().export_with(provider, &options).unwrap_err();
        assert_eq!((error.provider(), error.tools().collect()), (provider, vec!["bonded\n"]));
        assert_mentions(&error, &[provider.as_str(), r"`bonded\n`", "not in this toolbox"]);
        assert_eq!(format!("{error:?}"), error.to_string());
    }
}

#[test]
fn an_empty_toolbox_is_an_empty_list_except_on_bedrock() {
    for provider in everyone() {
        let export = numbered([]).export(provider);
        if provider == Provider::Bedrock {
            assert_mentions(&export.unwrap_err(), &["empty", "without tools"]);
        } else {
            assert_eq!(export.unwrap(), json!([]));
        }
    }
}
