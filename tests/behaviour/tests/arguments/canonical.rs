use contract_runtime::{
    Approvals, Approved, Limits, Toolbox,
    schema::{InputSchema, canonical_json},
    tool,
};
use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{One, decoding::Page, lines, messages::Shape, schema};

fn spelling<T: JsonSchema + DeserializeOwned>(value: &str) -> String {
    let canonical = schema::<One<T>>().canonical(&format!(r#"{{"v":{value}}}"#), &Limits::default()).unwrap();
    canonical[5..canonical.len() - 1].to_owned()
}

#[test]
fn integers_keep_every_digit_and_floats_are_doubles() {
    assert_eq!(spelling::<u64>("9007199254740993"), "9007199254740993");
    assert_eq!(spelling::<f64>("9007199254740993"), "9007199254740992");
    assert_eq!(spelling::<Vec<i64>>("[2.50e2, -0, -0.0, -1E1]"), "[250,0,0,-10]");
    assert_eq!(spelling::<u128>("1e30"), "1000000000000000000000000000000");
    assert_eq!(spelling::<f64>("1000000000000000000000000000000"), "1e+30");
    assert_eq!(
        spelling::<Shape>(r#"{"radius": 0.10000000000000001, "kind": "disc"}"#),
        r#"{"kind":"disc","radius":0.1}"#
    );
}

#[test]
fn floats_are_laid_out_as_in_ecmascript() {
    let cases = [
        ("1e20", "100000000000000000000"),
        ("1e21", "1e+21"),
        ("123456789012345678901", "123456789012345680000"),
        ("0.000001", "0.000001"),
        ("0.00000012", "1.2e-7"),
        ("-12.50", "-12.5"),
        ("4.9e-324", "5e-324"),
        ("-1e-400", "0"),
        ("1.7976931348623157e308", "1.7976931348623157e+308"),
    ];
    for (written, canonical) in cases {
        assert_eq!(spelling::<f64>(written), canonical);
        assert_eq!(canonical_json(written).unwrap(), canonical);
    }
}

#[test]
fn keys_go_in_utf16_order_and_strings_have_the_fewest_escapes() {
    let text = r#"{"\ufb33": 1, "\ud83d\ude00": {"b": [], "a": {}}, "a,": "\u0041\/\u001F\u000a\u007f,"}"#;
    assert_eq!(
        canonical_json(text).unwrap(),
        "{\"a,\":\"A/\\u001f\\n\u{7f},\",\"😀\":{\"a\":{},\"b\":[]},\"\u{fb33}\":1}"
    );
}

#[test]
fn text_with_no_canonical_form_is_refused() {
    assert!(lines(canonical_json(r#"{"a": [1e999]}"#))[0].starts_with("`a[0]`: the number is too large"));
    for text in ["", r#"{"a":1,"a":1}"#, r#""\ud800""#, &"[".repeat(100_000)] {
        assert!(canonical_json(text).is_err());
    }
}

#[test]
fn a_default_hashes_like_its_value() {
    let pages = r#"[{"limit": null, "after": null}, {"after": null, "limit": 10}]"#;
    assert_eq!(spelling::<Vec<Page>>(pages), r#"[{"after":null,"limit":10},{"after":null,"limit":10}]"#);
}

#[test]
fn a_single_precision_default_has_its_own_shortest_spelling() {
    #[derive(PartialEq, Deserialize, JsonSchema)]
    struct Tuning {
        #[serde(default = "tenth")]
        rate: f32,
    }
    fn tenth() -> f32 {
        0.1
    }
    assert_eq!(spelling::<Tuning>(r#"{"rate":null}"#), r#"{"rate":0.1}"#);
}

#[test]
fn a_single_precision_number_is_spelt_as_the_value_that_runs() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    #[expect(dead_code, reason = "only its spelling is looked at")]
    enum Rate {
        Narrow { rate: f32 },
        Wide { rate: f64 },
    }
    assert_eq!(
        spelling::<Vec<f32>>("[16777217, 0.1000000001, 1e-60, 1.50, 3.4028235e38]"),
        "[16777216,0.1,0,1.5,3.4028235e+38]"
    );
    assert_eq!(
        spelling::<Vec<Rate>>(r#"[{"rate":16777217,"kind":"Narrow"},{"rate":16777217,"kind":"Wide"}]"#),
        r#"[{"kind":"Narrow","rate":16777216},{"kind":"Wide","rate":16777217}]"#
    );
    // The shortest spelling of this one gives its neighbour when it is read by way of a double.
    let (text, runs) = ("7.0385307e-26", crate::field::<f32>);
    assert_eq!(runs(&spelling::<f32>(text)), runs(text));
}

#[test]
fn arguments_whose_canonical_form_would_be_refused_are_refused() {
    let item = json!({"type": "object", "properties": {"n": {"type": "number", "default": 1_000_000}}});
    let list = json!({"type": "array", "items": item, "uniqueItems": true});
    let schema =
        InputSchema::from_json(json!({"type": "object", "properties": {"v": list}, "required": ["v"]}))
            .unwrap();

    for text in [r#"{"v":[{"n":null},{"n":1e6}]}"#, r#"{"v":[{"n":1},{"n":1.00000000000000000001}]}"#] {
        assert!(
            lines(schema.canonical(text, &Limits::default()))[0].starts_with("`v[1]`: the same as item 0")
        );
    }
    for text in [r#"{"v":[{"n":null}]}"#, r#"{"v":[{"n":1e15}]}"#] {
        let limits = Limits::default().with_input_bytes(text.len());
        assert!(lines(schema.canonical(text, &limits))[0].contains("over the limit"));
    }
}

fn any_number(random: &mut Rng) -> String {
    let sign = if random.bool() { "-" } else { "" };
    let whole = random.u128(..) >> random.u32(0..128);
    match random.u8(0..4) {
        0 => format!("{sign}{whole}"),
        1 => format!("{sign}{whole}.{}", random.u64(..) >> random.u32(0..64)),
        2 => format!("{sign}{whole}.0e{}", random.i32(-10..10)),
        _ => format!("{sign}{whole}e{}", random.i32(-350..310)),
    }
}

#[test]
fn the_canonical_form_is_a_fixed_point_that_decodes_to_the_same_value() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Amount {
        Whole(i64),
        Part(f64),
    }
    fn holds<T: DeserializeOwned + PartialEq + std::fmt::Debug>(schema: &InputSchema) {
        let (mut random, limits, mut accepted) = (Rng::with_seed(3), Limits::default(), 0);
        for _ in 0..4000 {
            let text = format!(r#"{{ "v": {} }}"#, any_number(&mut random));
            let (parsed, canonical) = (schema.parse::<T>(&text, &limits), schema.canonical(&text, &limits));
            assert_eq!(parsed.is_ok(), canonical.is_ok(), "{text}");
            let Ok(canonical) = canonical else { continue };
            assert_eq!(schema.parse::<T>(&canonical, &limits), parsed, "{text}");
            assert_eq!(schema.canonical(&canonical, &limits).unwrap(), canonical, "{text}");
            accepted += 1;
        }
        assert!(accepted > 300);
    }
    holds::<One<f64>>(&schema::<One<f64>>());
    holds::<One<f32>>(&schema::<One<f32>>());
    holds::<One<u64>>(&schema::<One<u64>>());
    holds::<One<i128>>(&schema::<One<i128>>());
    holds::<One<Amount>>(&schema::<One<Amount>>());
    holds::<Value>(&schema::<One<Amount>>());
}

#[test]
fn a_float_field_is_hashed_exactly_as_rfc_8785_says() {
    let (schema, mut random) = (schema::<One<f64>>(), Rng::with_seed(4));
    for _ in 0..5000 {
        let text = format!(r#"{{"v":{}}}"#, any_number(&mut random));
        assert_eq!(schema.canonical(&text, &Limits::default()), canonical_json(&text), "{text}");
    }
}

#[test]
fn a_write_whose_default_breaks_its_own_schema_does_not_build() {
    /// Restock an item.
    #[tool(write)]
    async fn restock(
        _approved: &Approved,
        #[serde(default)]
        #[schemars(range(min = 1))]
        qty: u32,
    ) -> u32 {
        std::future::ready(qty).await
    }
    let toolbox = Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tool::<restock>().build();
    let error = toolbox.unwrap_err().to_string();
    assert!(error.contains("`qty`: its default, 0, is outside its own schema"), "{error}");
}
