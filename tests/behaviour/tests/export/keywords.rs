//! What is sent, and what is put into words.

use contract_runtime::Provider;
use serde_json::{Value, json};

use crate::support::*;

/// Asserts that `takers` are sent `keywords`, and that the others get `words` in their place.
#[track_caller]
fn check(base: &Value, keywords: &Value, takers: &[[Provider; 2]], words: &str) {
    let with = |extra: &Value| {
        let mut schema = base.clone();
        schema.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        schema
    };
    for provider in everyone() {
        let taken = takers.as_flattened().contains(&provider);
        let expected = if taken { with(keywords) } else { with(&json!({"description": words})) };
        assert_eq!(sent_field(&with(keywords), provider), expected, "{provider}");
    }
}

#[test]
fn numeric_bounds() {
    let number = json!({"type": "number"});
    check(&number, &json!({"minimum": -1.5}), &[OPENAI, GEMINI], "At least -1.5.");
    check(&number, &json!({"maximum": 9, "minimum": 0}), &[OPENAI, GEMINI], "At least 0 and at most 9.");
    let open = json!({"exclusiveMinimum": 0, "exclusiveMaximum": 1});
    check(&number, &open, &[OPENAI], "Greater than 0 and less than 1.");
    check(&number, &json!({"multipleOf": 0.25}), &[OPENAI], "A multiple of 0.25.");
}

#[test]
fn numbers_too_large_for_a_decoder_are_described_everywhere() {
    let integer = json!({"type": "integer"});
    let edge = 1_i64 << 53;
    check(&integer, &json!({"maximum": edge}), &[OPENAI, GEMINI], "At most 9007199254740992.");
    check(&integer, &json!({"maximum": edge + 1}), &[], "At most 9007199254740993.");
    check(&integer, &json!({"minimum": -edge - 1}), &[], "At least -9007199254740993.");
    check(&integer, &json!({"multipleOf": 1_u64 << 32}), &[], "A multiple of 4294967296.");
    check(
        &json!({"type": "string"}),
        &json!({"maxLength": 1_u64 << 32}),
        &[],
        "At most 4294967296 characters.",
    );
}

#[test]
fn string_lengths() {
    let string = json!({"type": "string"});
    check(&string, &json!({"minLength": 1}), &[OPENAI], "At least 1 character.");
    check(
        &string,
        &json!({"minLength": 1, "maxLength": 9}),
        &[OPENAI],
        "At least 1 and at most 9 characters.",
    );
    check(&string, &json!({"minLength": 2, "maxLength": 2}), &[OPENAI], "Exactly 2 characters.");
}

#[test]
fn string_formats() {
    let string = json!({"type": "string"});
    for format in ["date-time", "date", "time"] {
        check(&string, &json!({"format": format}), &[OPENAI, CLAUDE, GEMINI], "");
    }
    let wider = [
        ("duration", "An ISO 8601 duration, such as P1DT2H."),
        ("email", "An email address."),
        ("hostname", "A host name."),
        ("ipv4", "An IPv4 address."),
        ("ipv6", "An IPv6 address."),
        ("uuid", "A UUID, with hyphens."),
    ];
    for (format, words) in wider {
        check(&string, &json!({"format": format}), &[OPENAI, CLAUDE], words);
    }
    check(&string, &json!({"format": "uri"}), &[CLAUDE], "An absolute URI.");
}

#[test]
fn list_bounds() {
    let list = json!({"type": "array", "items": {"type": "boolean"}});
    check(&list, &json!({"minItems": 1}), &[OPENAI, CLAUDE, GEMINI], "");
    check(&list, &json!({"minItems": 2}), &[OPENAI, GEMINI], "At least 2 items.");
    check(&list, &json!({"maxItems": 1}), &[OPENAI, GEMINI], "At most 1 item.");
    check(&list, &json!({"maxItems": 100}), &[OPENAI, GEMINI], "At most 100 items.");
    check(&list, &json!({"maxItems": 101}), &[OPENAI], "At most 101 items.");
    check(&list, &json!({"uniqueItems": true}), &[], "No item may repeat.");
}

#[test]
fn a_constant_is_an_enum_of_one() {
    for provider in everyone() {
        let constant = json!({"type": "string", "const": "only"});
        assert_eq!(sent_field(&constant, provider), json!({"type": "string", "enum": ["only"]}));
    }
}

#[test]
fn gemini_lists_only_strings_and_numbers() {
    check(&json!({"type": "integer"}), &json!({"enum": [1, 2]}), &[OPENAI, CLAUDE, GEMINI], "");
    check(&json!({"type": "boolean"}), &json!({"enum": [true]}), &[OPENAI, CLAUDE], "Must be true.");
    check(
        &json!({"type": "integer"}),
        &json!({"enum": [1, u64::MAX]}),
        &[],
        "One of 1, 18446744073709551615.",
    );
}

#[test]
fn rules_do_not_run_into_an_unfinished_sentence_or_a_list() {
    for (own, whole) in [
        ("A count.", "A count. At least 1."),
        ("A count", "A count\nAt least 1."),
        ("One of:\n- a pair.\n- a dozen.", "One of:\n- a pair.\n- a dozen.\nAt least 1."),
    ] {
        let schema = json!({"type": "number", "minimum": 1, "description": own});
        assert_eq!(sent_field(&schema, Provider::Anthropic)["description"], whole);
    }
}

#[test]
fn each_branch_of_a_union_keeps_its_own_rules() {
    let union = json!({"anyOf": [{"type": "number", "minimum": 1}, {"type": "string", "maxLength": 3}]});
    let expected = json!({"anyOf": [
        {"type": "number", "description": "At least 1."},
        {"type": "string", "description": "At most 3 characters."},
    ]});
    assert_eq!(sent_field(&union, Provider::Anthropic), expected);
}
