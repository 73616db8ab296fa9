use contract_runtime::schema::Checker;
use serde_json::{Map, Value, json};

use crate::check;

fn accepts(schema: &Value, string: &str) -> bool {
    check(schema, &Value::from(string).to_string()).is_ok()
}

#[test]
fn patterns_mean_what_they_mean_in_ecmascript() {
    let cases = [
        (r"^\d+$", "42", "৪২"),
        (r"^\w+$", "a_1", "é"),
        (r"^[^\W]\D$", "a৪", "é৪"),
        (r"^\s$", "\u{feff}", "\u{85}"),
        (r"\bcat\b", "écaté", "scat"),
        (r"a\B", "ab", "aé"),
        ("^.$", "😀", "\u{2028}"),
        ("^a$", "a", "a\n"),
        ("b", "abc", "ac"),
        ("^[a&&b~~[]+$", "&~[", "c"),
        (r"^[\w-.]+$", "a-.", "+"),
        ("^[+--]$", ",", "."),
        ("^[^]$|[]", "\n", "ab"),
        (r"^\cJ\x41\u0042\u{43}\ud83d\ude00\0[\b]\/$", "\nABC😀\0\u{8}/", "x"),
        (r"^(?<year>\d{2,4}?)(?:-|x{2})a{,}$", "2026xxa{,}", "2026-a"),
        (r"^\p{Lu}\P{Lu}$", "Éé", "éÉ"),
        (r"^#\ \-$", "# -", "#-"),
    ];
    for (pattern, accepted, refused) in cases {
        let schema = json!({"pattern": pattern});
        assert!(accepts(&schema, accepted), "{pattern} refuses {accepted:?}");
        assert!(!accepts(&schema, refused), "{pattern} accepts {refused:?}");
    }
}

#[test]
fn lengths_count_code_points() {
    let two = json!({"minLength": 2, "maxLength": 2});
    for text in [r#""😀😀""#, r#""\ud83d\ude00\n""#, r#""e\u0301""#] {
        assert_eq!(check(&two, text), Ok(()), "{text}");
    }
    for text in [r#""😀""#, r#""\ud83d\ude00""#, r#""abc""#] {
        assert!(check(&two, text).is_err(), "{text}");
    }
}

#[test]
fn formats_are_enforced() {
    let cases = [
        ("date-time", "1998-12-31T15:59:60.5-08:00", "2026-01-31T09:30:00"),
        ("date", "2024-02-29", "2100-02-29"),
        ("time", "09:30:00+01:00", "09:30:60Z"),
        ("duration", "P1DT2H30M", "PT0.5S"),
        ("email", "a.b+c@example.com", "a..b@example.com"),
        ("hostname", "xn--bcher-kva.example", "a_b.example"),
        ("ipv4", "192.0.2.1", "192.0.2.01"),
        ("ipv6", "2001:db8::1", "192.0.2.1"),
        ("ip", "::1", "localhost"),
        ("uri", "https://u@[::1]:8/a%20b?c=/?#d", "/relative"),
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000"),
        ("partial-time", "09:30:00.25", "09:30:00Z"),
        ("partial-date-time", "2026-01-31T09:30:00", "2026-01-31 09:30:00"),
        ("zoned-date-time", "2026-01-31T09:30:00+01:00[Europe/Paris]", "2026-01-31T09:30:00+01:00"),
        ("iso-8601-duration", "-P1Y2WT0.5S", "PT1S1H"),
    ];
    for (format, accepted, refused) in cases {
        let schema = json!({"format": format});
        assert!(accepts(&schema, accepted) && !accepts(&schema, refused), "{format}");
    }
    assert_eq!(check(&json!({"format": "int16"}), "-32768"), Ok(()));
    assert!(check(&json!({"format": "int16"}), "32768").is_err());
}

#[test]
fn what_cannot_be_enforced_is_refused_with_its_path() {
    let cases = [
        (json!({"maxLenght": 3}), "\"maxLenght\" is not enforced"),
        (json!({"$dynamicRef": "#a"}), "\"$dynamicRef\" is not enforced"),
        (json!({"format": "phone"}), "\"phone\" is not enforced"),
        (json!({"pattern": "^(?!admin)"}), "lookaround"),
        (json!({"pattern": r"(a)\1"}), "backreference"),
        (json!({"pattern": "(?i)a"}), "no flags"),
        (json!({"pattern": "[[:alpha:]]"}), "no classes"),
        (json!({"pattern": r"\Aa"}), "escape"),
        (json!({"pattern": "a++"}), "nothing to repeat"),
        (json!({"pattern": "(a"}), "unclosed group"),
        (json!({"pattern": "((a{1000}){1000}){1000}"}), "too large"),
        (json!({"$ref": "https://example.com/other.json"}), "only a pointer"),
        (json!({"$ref": "#/$defs/Missing"}), "points at nothing"),
        (json!({"anyOf": [{"$ref": "#/properties/rows/items"}]}), "circle"),
        (json!({"minimum": "1"}), "`minimum` must be a number"),
        (json!({"maxItems": -1}), "`maxItems` must be"),
        (json!({"multipleOf": 0}), "`multipleOf` must be"),
        (json!({"type": "text"}), "`type` must be"),
        (json!({"items": [true]}), "`prefixItems`"),
        (json!(7), "a schema must be"),
    ];
    for (item, reason) in cases {
        let error = Checker::new(&json!({"properties": {"rows": {"items": item}}})).unwrap_err();
        assert_eq!(error.path(), "rows[]", "{error}");
        assert!(error.to_string().contains(reason), "{error}");
    }
    assert_eq!(check(&json!({"x-order": 1, "examples": [1], "title": "A"}), "2"), Ok(()));
}

#[test]
fn a_wide_object_has_each_of_its_fields_tracked() {
    let names: Vec<String> = (0..200).map(|n| format!("a_rather_long_field_name_{n}")).collect();
    let properties: Map<_, _> = names.iter().map(|name| (name.clone(), json!({"type": "null"}))).collect();
    let schema = json!({"properties": properties, "required": names, "additionalProperties": false});
    let object = |names: &[&String]| {
        format!("{{{}}}", names.iter().map(|name| format!("\"{name}\":null")).collect::<Vec<_>>().join(","))
    };
    let mut shuffled: Vec<&String> = names.iter().collect();
    fastrand::Rng::with_seed(2).shuffle(&mut shuffled);

    assert_eq!(check(&schema, &object(&shuffled)), Ok(()));
    for name in &names {
        let mut others = shuffled.clone();
        others.retain(|other| *other != name);
        assert_eq!(check(&schema, &object(&others)).unwrap_err().listed()[0].path(), name);
        others.extend([name, name]);
        assert_eq!(check(&schema, &object(&others)).unwrap_err().listed()[0].path(), name);
    }
}

#[test]
fn a_type_that_only_an_applied_schema_states_holds_for_numbers_too() {
    let string = json!({"type": "string"});
    for schema in [
        json!({"allOf": [string, {"minLength": 1}]}),
        json!({"$ref": "#/$defs/s", "minLength": 1, "$defs": {"s": string}}),
        json!({"anyOf": [string, {"type": "null"}], "minLength": 1}),
    ] {
        for number in ["42", "4.5", "1e2"] {
            assert!(check(&schema, number).is_err(), "{number} against {schema}");
        }
    }
    assert!(check(&json!({"not": {"allOf": [string, {"minLength": 1}]}}), "42").is_ok());
    assert!(check(&json!({"allOf": [{"type": "integer"}, {"minimum": 1}]}), "4.5").is_err());
}
