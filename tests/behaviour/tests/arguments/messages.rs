use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    check,
    decoding::{Page, Status},
    field, lines, parse,
};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Row {
    #[schemars(range(min = 1, max = 50))]
    qty: u32,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Dot,
    Disc { radius: f64 },
    Box { width: u8, label: Option<String> },
}

#[test]
fn a_misspelt_key_gets_the_right_one_and_the_way_to_send_no_value() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Deploy {
        dry_run: Option<bool>,
    }
    assert_eq!(
        lines(parse::<Deploy>(r#"{"dryRun": true}"#)),
        [
            "`dryRun`: unknown field; did you mean `dry_run`?",
            "`dry_run`: this field is missing; expected a boolean (true or false) or null; send `null` for no value",
        ]
    );
    assert_eq!(
        lines(parse::<Page>(r#"{"after": null}"#)),
        ["`limit`: this field is missing; expected an integer or null; send `null` for its default"]
    );
}

#[test]
fn several_problems_come_at_once_each_with_its_path() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Order {
        rows: Vec<Row>,
    }
    assert_eq!(
        lines(parse::<Order>(r#"{"rows": [{"qty": "many"}, {"qty": 1}, {"qty": 51}, [2]], "extra": 1}"#)),
        [
            r#"`rows[0].qty`: expected an integer from 1 to 50, got the string "many""#,
            "`rows[2].qty`: expected an integer from 1 to 50, got 51",
            "`rows[3]`: expected an object with `qty`, got an array of 1 item",
            "`extra`: unknown field; the fields are `rows`",
        ]
    );
}

#[test]
fn a_near_miss_is_told_what_to_send() {
    let advice = "send it as JSON, not inside a string";
    assert_eq!(
        lines(field::<u32>(r#""7""#)),
        [format!(r#"`v`: expected an integer, got the string "7"; {advice}"#)]
    );
    assert!(lines(field::<Option<bool>>(r#""false""#))[0].ends_with(advice));
    assert!(lines(field::<Vec<String>>(r#""[\"x\"]""#))[0].ends_with(advice));
    assert_eq!(
        lines(field::<Status>(r#""Shipped""#)),
        [r#"`v`: expected "shipped" or "processing", got the string "Shipped"; did you mean "shipped"?"#]
    );
    assert!(!lines(field::<Status>(r#""cancelled""#))[0].contains("did you mean"));
}

#[test]
fn the_range_of_a_type_is_named_only_when_a_number_breaks_it() {
    assert_eq!(lines(field::<u8>("-1")), ["`v`: expected an integer from 0 to 255, got -1"]);
    assert_eq!(lines(field::<u8>("true")), ["`v`: expected an integer, got true"]);
}

#[test]
fn a_union_is_explained_by_the_branch_that_was_meant() {
    assert_eq!(
        lines(field::<Shape>(r#"{"radius": "big", "kind": "disc"}"#)),
        [r#"`v.radius`: expected a number, got the string "big""#]
    );
    assert_eq!(
        lines(field::<Option<Shape>>(r#"{"kind": "disk", "radius": 1}"#)),
        [r#"`v.kind`: expected "dot", "disc" or "box", got the string "disk"; did you mean "disc"?"#]
    );
    assert_eq!(
        lines(field::<Shape>(r#"{"radius": 1}"#)),
        [r#"`v.kind`: this field is missing; expected "disc""#]
    );
    let no_clue = &lines(field::<Shape>("{}"))[0];
    assert!(["dot", "disc", "box"].iter().all(|tag| no_clue.contains(tag)), "{no_clue}");
}

#[test]
fn each_constraint_is_stated() {
    let cases = [
        (
            json!({"minLength": 2, "maxLength": 3}),
            r#""é""#,
            r#"expected a string of 2 to 3 characters, got the string "é""#,
        ),
        (
            json!({"pattern": r"^\d+$"}),
            r#""x""#,
            r#"expected a string that matches `^\d+$`, got the string "x""#,
        ),
        (
            json!({"format": "date"}),
            r#""1/2""#,
            r#"expected a string in the date format (such as "2026-01-31"), got the string "1/2""#,
        ),
        (json!({"exclusiveMinimum": 0, "maximum": 1}), "0", "expected a number above 0 and at most 1, got 0"),
        (
            json!({"type": "integer", "multipleOf": 5}),
            "7",
            "expected an integer that is a multiple of 5, got 7",
        ),
        (
            json!({"maxItems": 1}),
            "[[1,2],{}]",
            "expected an array of at most 1 item, got an array of 2 items",
        ),
        (
            json!({"minProperties": 2}),
            r#"{"a":[]}"#,
            "expected an object with at least 2 fields, got an object with 1 field",
        ),
        (json!({"contains": {"const": 1}}), "[2]", "expected at least 1 item to be 1, found 0"),
        (json!({"not": {"const": 0}}), "0", "must not be 0"),
    ];
    for (schema, text, message) in cases {
        assert_eq!(lines(check(&schema, text)), [message]);
    }
    assert_eq!(
        lines(field::<BTreeSet<u8>>("[1, 2, 2]")),
        ["`v[2]`: the same as item 1; the items must all differ"]
    );
}

#[test]
fn a_long_value_is_never_echoed() {
    assert_eq!(
        lines(field::<u32>(&format!("\"{}\"", "x".repeat(100_000)))),
        ["`v`: expected an integer, got a string of 100000 characters"]
    );
    assert_eq!(lines(field::<String>(&"9".repeat(100_000))), ["`v`: expected a string, got a number"]);
}

#[test]
fn a_hostile_key_or_value_stays_short_visible_and_on_its_line() {
    let hostile = format!("a`\n- \u{1b}[2J\u{202e}\u{200b}\u{e0041}\"{}", "z".repeat(50_000));
    let text = json!({"qty": hostile[..20], &hostile: 1}).to_string();
    let summary = parse::<Row>(&text).unwrap_err().to_string();

    assert_eq!(summary.lines().count(), 2, "{summary}");
    assert!(summary.len() < 400, "{summary}");
    assert!(summary.contains(r#"`["a\u{60}\n- \u{1b}[2J\u{202e}\u{200b}\u{e0041}\"zz"#), "{summary}");
    assert!(summary.chars().all(|c| c == '\n' || c == '…' || c == ' ' || c.is_ascii_graphic()), "{summary}");
}

#[test]
fn a_summary_fits_any_limit_and_counts_the_rest() {
    let problems = field::<Vec<u8>>(&format!("[{}]", [r#""é""#; 1000].join(","))).unwrap_err();
    assert_eq!((problems.total(), problems.listed().len()), (1000, 50));
    for limit in 0..3000 {
        let summary = problems.summary(limit);
        assert!(summary.len() <= limit);
        if limit >= 40 {
            let shown = summary.lines().count() - 1;
            assert!(summary.ends_with(&format!("\n- and {} more", 1000 - shown)), "{summary}");
        }
    }
}
