//! Makes up numbers and strings that fit their schema, since a type's own parser may rely on that.

use serde_json::{Value, json};

use crate::schema::{
    checker::Checker,
    document::{
        node::{Numeric, Shape, Text},
        numbers,
    },
    example::{pattern, random::Random},
    limits::Limits,
};

/// The longest string that is made to meet a length.
const MAX_LENGTH: u64 = 8192;

/// Up to `count` different values as JSON text, the plainest first.
pub(super) fn values(shape: &Shape, count: usize) -> Vec<String> {
    let (listed, mut schema, made_up) = match shape {
        Shape::Number(number) => (&number.values, number_schema(number), numbers_near(number, count)),
        Shape::Text(text) => (&text.values, text_schema(text), strings_like(text, count)),
        Shape::Boolean(Some(only)) => return vec![only.to_string()],
        Shape::Boolean(None) => return vec!["false".into(), "true".into()],
        _ => return vec!["null".into()],
    };
    if let Value::Object(keywords) = &mut schema {
        keywords.retain(|_, value| !value.is_null());
    }
    let Ok(checker) = Checker::new(&schema) else { return Vec::new() };
    let mut found = Vec::new();
    for candidate in listed.as_ref().unwrap_or(&made_up).iter().map(Value::to_string) {
        if !found.contains(&candidate) && checker.check(&candidate, &Limits::default()).is_ok() {
            found.push(candidate);
        }
        if found.len() == count {
            break;
        }
    }
    found
}

fn number_schema(number: &Numeric) -> Value {
    let mut schema = json!({
        "type": if number.integer { "integer" } else { "number" },
        "multipleOf": number.multiple_of,
        "not": number.nonzero.then(|| json!({"const": 0})),
    });
    let (min, max) = numbers::range(number);
    for (bound, inclusive, exclusive) in
        [(min, "minimum", "exclusiveMinimum"), (max, "maximum", "exclusiveMaximum")]
    {
        if let Some(bound) = bound {
            schema[if bound.exclusive { exclusive } else { inclusive }] = bound.value.into();
        }
    }
    schema
}

/// One, then steps inwards from each bound, then the middle.
fn numbers_near(number: &Numeric, count: usize) -> Vec<Value> {
    let step = number.multiple_of.as_ref().and_then(serde_json::Number::as_f64).unwrap_or(1.0);
    let [min, max] = [&number.min, &number.max].map(|bound| bound.as_ref().map(|bound| &bound.value));
    let [low, high] = [min, max].map(|bound| bound?.as_f64());
    let mut floats = Vec::new();
    for (start, direction) in
        [(low.unwrap_or(0.0).max(1.0), 1.0), (low.unwrap_or(0.0), 1.0), (high.unwrap_or(0.0), -1.0)]
    {
        let first = (start / step).round();
        floats.extend((0..).take(count + 1).map(|steps: i32| (first + direction * f64::from(steps)) * step));
    }
    floats.extend(low.zip(high).map(|(low, high)| f64::midpoint(low, high)));
    let plain =
        floats.into_iter().map(|float| float.to_string().parse::<i64>().map_or(json!(float), Value::from));
    plain.chain([min, max].into_iter().flatten().map(|bound| json!(bound))).collect()
}

fn text_schema(text: &Text) -> Value {
    json!({
        "minLength": text.length.min,
        "maxLength": text.length.max,
        "pattern": text.pattern,
        "format": text.format.as_deref().filter(|format| example(format).is_some()),
    })
}

fn strings_like(text: &Text, count: usize) -> Vec<Value> {
    let example = text.format.as_deref().and_then(example).unwrap_or("1");
    let length = usize::try_from(text.length.min.min(MAX_LENGTH)).unwrap_or_default();
    let mut texts = vec![format!("{example:1<length$}"), format!("{example:a>length$}")];
    if let Some(Ok(pattern)) = text.pattern.as_deref().map(regex_syntax::parse) {
        let random = &mut Random(0);
        texts.push(pattern::spell_to_length(&pattern, length, random));
        for extra in [Some(0), Some(1)].into_iter().chain([None; 8].repeat(count)) {
            // A pattern without anchors may give only a part of what the format needs.
            let spelt = pattern::spell(&pattern, extra, random);
            texts.extend([
                spelt.clone(),
                format!("a{spelt}"),
                format!("{spelt}{example}"),
                format!("{example}{spelt}"),
            ]);
        }
    }
    texts.extend((2..=count).map(|number| format!("{number:0>length$}")));
    texts.push(String::new());
    texts.into_iter().map(Value::from).collect()
}

fn example(format: &str) -> Option<&'static str> {
    Some(match format {
        "date" => "2030-01-31",
        "date-time" => "2030-01-31T14:30:00Z",
        "partial-date-time" => "2030-01-31T14:30:00",
        "zoned-date-time" => "2030-01-31T14:30:00+00:00[UTC]",
        "partial-time" => "14:30:00",
        "time" => "14:30:00Z",
        "duration" => "PT1S",
        "email" => "a@example.com",
        "hostname" => "example.com",
        "uri" => "https://example.com/",
        "ip" | "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        _ => return None,
    })
}
