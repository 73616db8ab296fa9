//! Formats for structured output.

use contract_runtime::{Provider, provider::ExportOptions, schema::InputSchema};
use serde_json::json;

use crate::{support::*, zoo};

#[test]
fn each_provider_gets_its_own_keys_and_the_schema_that_a_tool_would_have() {
    let strict = object([("stars", json!({"type": "number", "minimum": 1, "multipleOf": 0.5}))]);
    for provider in everyone() {
        let schema = sent(&numbered([strict.clone()]), "t0", provider);
        let expected = match provider {
            Provider::OpenAiChat => json!({"response_format": {
                "type": "json_schema", "json_schema": {"name": "rating", "schema": schema, "strict": true},
            }}),
            Provider::OpenAiResponses => {
                json!({"text": {"format": {"type": "json_schema", "name": "rating", "schema": schema, "strict": true}}})
            }
            Provider::Anthropic => {
                json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}})
            }
            Provider::Gemini => {
                json!({"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema}})
            }
            Provider::GeminiInteractions => {
                json!({"response_format": {"type": "text", "mime_type": "application/json", "schema": schema}})
            }
            _ => json!({"outputConfig": {"textFormat": {
                "type": "json_schema", "structure": {"jsonSchema": {"name": "rating", "schema": schema.to_string()}},
            }}}),
        };
        let output = InputSchema::from_json(strict.clone()).unwrap();
        assert_eq!(provider.output_format("rating", &output).unwrap(), expected);
    }
}

#[test]
fn both_parts_of_a_request_are_the_same_as_each_alone() {
    let (toolbox, verdict) = (zoo::portable(), InputSchema::of::<zoo::Verdict>().unwrap());
    for provider in everyone() {
        let export =
            toolbox.export_with_output(provider, &ExportOptions::new(), "verdict", &verdict).unwrap();
        assert_eq!(export.tools(), &toolbox.export(provider).unwrap());
        assert_eq!(export.output_format(), &provider.output_format("verdict", &verdict).unwrap());
    }
}

#[test]
fn tools_and_output_share_the_unions_of_a_request() {
    let (toolbox, output) = (numbered([unions(10), unions(2)]), InputSchema::from_json(unions(5)).unwrap());
    for provider in CLAUDE {
        toolbox.export(provider).unwrap();
        provider.output_format("answer", &output).unwrap();
        let error =
            toolbox.export_with_output(provider, &ExportOptions::new(), "answer", &output).unwrap_err();
        assert_mentions(&error, &["17 unions", "10 in `t0`, 5 in the output format, 2 in `t1`"]);
        let options = ExportOptions::new().with_non_strict(error.tools());
        toolbox.export_with_output(provider, &options, "answer", &output).unwrap();
    }
}

#[test]
fn an_output_format_is_not_one_of_the_twenty_tools() {
    let (toolbox, output) = (numbered(vec![unions(0); 20]), InputSchema::from_json(unions(16)).unwrap());
    toolbox.export_with_output(Provider::Anthropic, &ExportOptions::new(), "answer", &output).unwrap();
}

#[test]
fn an_output_over_a_limit_is_refused_with_no_talk_of_the_strict_flag() {
    let deep = (0..10).fold(unions(0), |inner, _| object([("a", inner)]));
    for (providers, schema, words) in [(CLAUDE, unions(17), "17 unions"), (OPENAI, deep, "11 levels")] {
        for provider in providers {
            let error = provider
                .output_format("answer", &InputSchema::from_json(schema.clone()).unwrap())
                .unwrap_err();
            assert_mentions(&error, &["output format `answer`", words]);
            assert!(!error.to_string().contains("non_strict") && error.tools().next().is_none(), "{error}");
        }
    }
}

#[test]
fn a_recursive_output_works_on_openai_and_is_named_elsewhere() {
    let task = InputSchema::of::<zoo::Task>().unwrap();
    for provider in OPENAI {
        assert!(provider.output_format("answer", &task).unwrap().to_string().contains("$ref"));
    }
    for provider in CLAUDE.into_iter().chain(GEMINI) {
        assert_mentions(&provider.output_format("answer", &task).unwrap_err(), &["recursive", "`Task`"]);
    }
}

#[test]
fn a_name_that_any_provider_refuses_is_refused_for_all() {
    let output = InputSchema::from_json(unions(0)).unwrap();
    for provider in everyone() {
        provider.output_format(&"a-_9".repeat(16), &output).unwrap();
        for name in ["", "Page<Row>", "two words", &"a".repeat(65)] {
            assert_mentions(&provider.output_format(name, &output).unwrap_err(), &["1 to 64"]);
        }
    }
}
