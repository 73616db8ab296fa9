//! Limits on one schema, on names and on the number of tools. Each is tried at the limit and one past it.

use contract_runtime::{Provider, provider::ExportOptions};
use serde_json::{Value, json};

use crate::support::*;

/// Asserts that OpenAI takes `schema(limit)`, and one more only without the strict flag.
#[track_caller]
fn check_openai(limit: usize, schema: impl Fn(usize) -> Value, words: &str) {
    let (at, past) = (numbered([schema(limit)]), numbered([schema(limit + 1)]));
    for provider in OPENAI {
        at.export(provider).unwrap();
        assert_mentions(&past.export(provider).unwrap_err(), &["`t0`", words, r#"with_non_strict(["t0"])"#]);
        past.export_with(provider, &ExportOptions::new().with_non_strict(["t0"])).unwrap();
    }
    past.export(Provider::Anthropic).unwrap();
}

/// An enum of `count` values with `characters` in all.
fn strings(count: usize, characters: usize) -> Value {
    let mut values: Vec<_> = (1..count).map(|index| format!("{index:04}")).collect();
    values.push("é".repeat(characters - 4 * values.len()));
    json!({"type": "string", "enum": values})
}

#[test]
fn openai_takes_5000_fields_over_all_levels() {
    let half = |count| repeated(count, &json!({"type": "boolean"}));
    let schema = |count: usize| object([("a", half(2_499)), ("b", half(count - 2_501))]);
    check_openai(5_000, schema, "5001 fields, and the limit is 5000");
}

#[test]
fn openai_takes_10_levels_of_objects_whatever_lies_between() {
    let wrap =
        |inner| object([("a", json!({"anyOf": [{"type": "array", "items": inner}, {"type": "null"}]}))]);
    let schema = |levels| (1..levels).fold(unions(1), |inner, _| wrap(inner));
    check_openai(10, schema, "11 levels of objects at `a[].a[].a[].a[].a[].a[].a[].a[].a[].a[]`");
}

#[test]
fn openai_takes_1000_enum_values_over_all_enums() {
    let schema = |count: usize| object([("a", strings(500, 2_000)), ("b", strings(count - 500, 2_100))]);
    check_openai(1_000, schema, "1001 enum values");
}

#[test]
fn openai_takes_120000_characters_of_names_and_values() {
    let constant = json!({"type": "string", "const": "12345678", "description": "Prose is free."});
    let schema = |characters: usize| object([("a", strings(2, characters - 10)), ("b", constant.clone())]);
    check_openai(120_000, schema, "120001 characters");
}

#[test]
fn openai_takes_15000_characters_in_an_enum_of_over_250_values() {
    let words = "15001 characters in an enum of over 250 values at `a`";
    check_openai(15_000, |characters| object([("a", strings(251, characters))]), words);
    check_openai(250, |count| object([("a", strings(count, 15_001))]), words);
}

#[test]
fn the_number_of_tools_is_limited_whether_strict_or_not() {
    let all = numbered(vec![unions(0); 513]);
    let first = |count| all.only((0..count).map(|index| format!("t{index}"))).unwrap();
    for (provider, limit) in [(Provider::OpenAiChat, 128), (GEMINI[0], 512), (GEMINI[1], 512)] {
        first(limit).export(provider).unwrap();
        let error = first(limit + 1)
            .export_with(provider, &ExportOptions::new().with_non_strict(["t0"]))
            .unwrap_err();
        assert!(error.tools().eq([format!("t{limit}")]));
        assert_mentions(
            &error,
            &[&format!("{} tools, and the limit is {limit}", limit + 1), "Toolbox::only"],
        );
    }
    all.export(Provider::OpenAiResponses).unwrap();
}

#[test]
fn a_parameter_name_that_a_provider_refuses_is_an_error() {
    let (longest, too_long) = ("a".repeat(64), "a".repeat(65));
    let names = [
        ("_Order_2", true, true),
        (&longest, true, true),
        ("dry-run", true, false),
        ("page.size", true, false),
        ("2fa", true, false),
        ("$filter", false, false),
        ("ids[]", false, false),
        ("größe", false, false),
        ("", false, false),
        (&too_long, false, false),
    ];
    for (name, on_claude, on_gemini) in names {
        let toolbox = numbered([object([(name, json!({"type": "boolean"}))])]);
        for (providers, taken) in [(OPENAI, true), (CLAUDE, on_claude), (GEMINI, on_gemini)] {
            for provider in providers {
                let export = toolbox.export_with(provider, &ExportOptions::new().with_non_strict(["t0"]));
                assert_eq!(export.is_ok(), taken, "{name:?} on {provider}");
                if let Err(error) = export {
                    assert_mentions(&error, &["`t0`", &format!("rename `{name}`")]);
                }
            }
        }
    }
}

#[test]
fn only_anthropics_rule_for_names_reaches_nested_fields() {
    let rows = json!({"type": "array", "items": object([("a b", json!({"type": "boolean"}))])});
    let toolbox = numbered([object([("rows", rows)])]);
    for provider in CLAUDE {
        assert_mentions(&toolbox.export(provider).unwrap_err(), &["`rows[].a b`"]);
    }
    for provider in GEMINI {
        toolbox.export(provider).unwrap();
    }
}

#[test]
fn every_fault_is_reported_at_once() {
    let bad_name = object([("a b", unions(17))]);
    let error = numbered([bad_name.clone(), unions(0), bad_name]).export(Provider::Anthropic).unwrap_err();
    assert_eq!(error.tools().collect::<Vec<_>>(), ["t0", "t2"]);
    assert_eq!(error.to_string().lines().filter(|line| line.starts_with("- ")).count(), 3, "{error}");
}
