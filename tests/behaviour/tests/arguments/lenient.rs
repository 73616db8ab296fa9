use contract_runtime::{
    Limits,
    schema::{CoercionKind, InputSchema},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    One,
    decoding::{Page, Status},
    messages::Shape,
    schema,
};

/// What the field becomes in lenient mode, if it is accepted.
fn repaired<T: JsonSchema + DeserializeOwned>(value: &str) -> Option<T> {
    let (schema, text) = (schema::<One<T>>(), format!(r#"{{"v":{value}}}"#));
    let text = schema.coerce(&text, &Limits::default()).map_or(text, |(strict, _)| strict);
    schema.parse::<One<T>>(&text, &Limits::default()).ok().map(|one| one.v)
}

#[test]
fn each_repair_is_made_and_reported() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Search {
        count: u32,
        exact: bool,
        tags: Vec<String>,
        status: Status,
        page: Page,
    }
    let (schema, limits) = (schema::<Search>(), Limits::default());
    let loose = r#"{"count":"7","exact":"false","tags":"[\"x\"]","status":"Shipped","page":{ }}"#;
    let strict =
        r#"{"count":7,"exact":false,"tags":["x"],"status":"shipped","page":{"limit":null,"after":null}}"#;

    assert_eq!(schema.parse::<Search>(loose, &limits).unwrap_err().total(), 6);
    let (text, coercions) = schema.coerce(loose, &limits).unwrap();
    assert_eq!(schema.canonical(&text, &limits).unwrap(), schema.canonical(strict, &limits).unwrap());
    assert_eq!(
        coercions.iter().map(|coercion| (coercion.path(), coercion.kind())).collect::<Vec<_>>(),
        [
            ("count", CoercionKind::NumberFromString),
            ("exact", CoercionKind::BooleanFromString),
            ("tags", CoercionKind::ListFromString),
            ("status", CoercionKind::EnumCase),
            ("page.limit", CoercionKind::MissingAsNull),
            ("page.after", CoercionKind::MissingAsNull),
        ]
    );
    assert_eq!(coercions[0].to_string(), "`count`: read a string as a number");
    assert_eq!(schema.coerce(strict, &limits), None);
}

#[test]
fn repairs_reach_into_options_unions_and_unquoted_lists() {
    assert_eq!(repaired(r#""-2.5""#), Some(Some(-2.5)));
    assert_eq!(repaired(r#""9007199254740993""#), Some(9_007_199_254_740_993_u64));
    assert_eq!(repaired(r#"{"width":"3","kind":"BOX"}"#), Some(Shape::Box { width: 3, label: None }));
    assert_eq!(repaired(r#""[\"[\\\"1\\\"]\"]""#), Some(vec![vec![1_u8]]));
    assert_eq!(schema::<Page>().coerce("", &Limits::default()).unwrap().0, r#"{"limit":null,"after":null}"#);
}

#[test]
fn nothing_else_is_repaired() {
    for value in [
        r#"" 7""#,
        r#""+7""#,
        r#""07""#,
        r#""7 apples""#,
        r#""""#,
        r#""2.5""#,
        r#""256""#,
        r#""null""#,
        "true",
    ] {
        assert_eq!(repaired::<Option<u8>>(value), None, "{value}");
    }
    for value in [r#""True""#, r#""yes""#, "1"] {
        assert_eq!(repaired::<bool>(value), None, "{value}");
    }
    for value in [r#""x""#, r#""[\"x\"""#, r#""['x']""#, "[7]"] {
        assert_eq!(repaired::<Vec<String>>(value), None, "{value}");
    }
    for value in
        [r#"{"Limit":1}"#, r#"{"extra":1}"#, r#""{}""#, r#"{"limit":"1","limit":"2"}"#, r#"{"limit":"1""#]
    {
        assert_eq!(repaired::<Page>(value), None, "{value}");
    }
    assert_eq!(repaired::<Status>(r#""shiped""#), None);
    assert_eq!(repaired::<One<u8>>("{}"), None);
}

#[test]
fn a_string_cannot_smuggle_in_other_fields_or_repeated_keys() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Grant {
        groups: Vec<u8>,
        admin: Option<bool>,
    }
    assert_eq!(repaired::<Grant>(r#"{"groups":"[],\"admin\":true"}"#), None);
    assert_eq!(repaired::<Vec<Page>>(r#""[{\"limit\":1,\"limit\":2}]""#), None);
}

#[test]
fn where_a_string_may_stand_it_is_never_reinterpreted() {
    assert_eq!(repaired(r#""null""#), Some(Some("null".to_owned())));
    assert_eq!(repaired(r#""[1]""#), Some("[1]".to_owned()));

    let either = |branches: Value| {
        let schema = json!({"type": "object", "properties": {"v": {"anyOf": branches}}, "required": ["v"]});
        InputSchema::from_json(schema).unwrap()
    };
    let long_string = json!({"type": "string", "minLength": 9});
    let limits = Limits::default();
    assert_eq!(either(json!([{"type": "integer"}, long_string])).coerce(r#"{"v":"7"}"#, &limits), None);
    assert_eq!(either(json!([{"enum": ["on"]}, long_string])).coerce(r#"{"v":"ON"}"#, &limits), None);
    assert_eq!(either(json!([{"enum": ["mb", "Mb"]}])).coerce(r#"{"v":"MB"}"#, &limits), None);
}
