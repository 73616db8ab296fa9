use contract_runtime::{Limits, schema::Checker};
use serde_json::json;

use crate::{check, lines};

const SAMPLE: &str =
    r#"{"path": "a\u00e9\n\ud83d\ude00.txt", "sizes": [-1.5e+3, 0, true, null], "more": {"x": false}}"#;

#[test]
fn cut_off_json_is_refused_as_such_wherever_it_ends() {
    assert_eq!(check(&json!(true), SAMPLE), Ok(()));
    for end in 0..SAMPLE.len() {
        let refusal = lines(check(&json!(true), &SAMPLE[..end]));
        assert!(
            refusal[0].ends_with("the JSON ends before it is complete; send all of it"),
            "{end}: {refusal:?}"
        );
    }
}

#[test]
fn only_json_is_accepted() {
    #[rustfmt::skip]
    let texts = [
        "01", "+1", ".5", "1.", "1e", "-", "0x1", "NaN", "Infinity", "True", "nul1", "'a'", "1 2", "{} x", "\u{feff}{}",
        "[1,]", "[,1]", "[1 2]", "[1}", "{\"a\":1,}", "{a:1}", "{\"a\" 1}", "{\"a\":}", "{,}", "{1:2}", "/**/1", "\u{c}1",
        "\"\n\"", "\"\t\"", r#""\x41""#, r#""\u12g4""#, r#""\u+123""#,
        r#""\ud800""#, r#""\udc00""#, r#""\ud800\u0041""#, r#"{"\ud800":1}"#,
    ];
    for schema in [json!(true), json!({"not": {"type": "null"}}), json!({"properties": {"a": true}})] {
        for text in texts {
            assert!(lines(check(&schema, text))[0].contains("JSON"), "{text}");
        }
    }
}

#[test]
fn a_syntax_error_says_where_it_is_and_what_to_write() {
    assert_eq!(
        lines(check(&json!(true), "{\"rows\": [1, {\"note\": \"a\nb\"}]}")),
        [
            r"`rows[1].note`: not valid JSON at byte 24: a string holds a raw control character; write a line break as `\n` and a tab as `\t`"
        ]
    );
    assert_eq!(
        lines(check(&json!(true), "{'a': 1}")),
        [r#"not valid JSON at byte 1: expected a key in double quotes, found "'""#]
    );
}

#[test]
fn a_quote_or_a_control_character_is_found_at_any_offset_of_a_string() {
    let checker = Checker::new(&json!({"type": "string"})).unwrap();
    for length in 0..150 {
        for filler in ["x", "é", "\u{7f}"].map(|filler| filler.repeat(length)) {
            let accepts =
                |middle| checker.check(&format!("\"{filler}{middle}{filler}\""), &Limits::default()).is_ok();
            assert!(accepts(" ") && accepts("\\\"") && accepts("\\\\"), "{length}");
            assert!(!accepts("\"") && !accepts("\u{1f}") && !accepts("\0") && !accepts("\\ "), "{length}");
        }
    }
}

#[test]
fn keys_are_distinct_also_where_the_schema_says_nothing() {
    let many = (0..500).map(|n| format!(r#""k{n}":0,"#)).collect::<Vec<_>>().concat();
    assert_eq!(check(&json!(true), &format!(r#"[{{{many}"a":{{"a":1}}}}]"#)), Ok(()));
    assert_eq!(
        check(&json!(true), &format!(r#"[{{{many}"k7":1}}]"#)).unwrap_err().listed()[0].path(),
        "[0].k7"
    );
}

#[test]
fn the_limits_are_exact() {
    let checker = Checker::new(&json!(true)).unwrap();
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let limits = Limits::default();

    assert_eq!(checker.check(&nested(64), &limits), Ok(()));
    assert!(lines(checker.check(&nested(65), &limits))[0].ends_with("the limit is 64 levels"));
    assert!(lines(checker.check(&"[".repeat(1_000_000), &limits))[0].ends_with("the limit is 64 levels"));
    assert_eq!(checker.check("12345", &limits.with_input_bytes(5)), Ok(()));
    assert_eq!(
        lines(checker.check("not js", &limits.with_input_bytes(5))),
        ["the text has 6 bytes; the limit is 5"]
    );
}
