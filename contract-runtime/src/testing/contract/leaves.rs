//! Strings and numbers at and around a schema's limits. The plainest comes first.

use serde_json::{Value, json};

use crate::schema::example::{pattern, random::Random};

/// The longest string that is made to meet a length.
const MAX_LENGTH: usize = 8192;

pub(super) fn numbers(schema: &Value, random: &mut Random) -> Vec<Value> {
    let step = schema["multipleOf"].as_f64();
    let mut values = vec![json!(1), json!(0), json!(-1), json!(2), json!(0.5), json!(250.0)];
    // Validators that divide floats disagree about multiples this large.
    values.extend(step.is_none().then(|| json!(1e300)));
    let mut edges = Vec::new();
    for keyword in ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"] {
        let Some(bound) = schema[keyword].as_number() else { continue };
        let float = bound.as_f64().unwrap_or_default();
        if let Some(whole) = bound.as_i128() {
            let beside = [whole, whole.saturating_sub(1), whole.saturating_add(1)]
                .into_iter()
                .map(serde_json::Number::from_i128);
            // Past 64 bits a JSON value holds only a float.
            values.extend(beside.map(|number| number.map_or_else(|| json!(float * 2.0), Value::Number)));
        } else if schema["type"] == "integer" && float.abs() > 1e18 {
            values.extend([json!(float / 2.0), json!(float * 2.0)]);
        } else {
            let margin = (float.abs() / 1024.0).max(1e-9);
            values.extend(
                [float, float - margin, float + margin, float.floor(), float.ceil()].map(Value::from),
            );
        }
        edges.push(float);
    }
    if let [low, high] = edges[..]
        && high - low < 1e9
    {
        values.push(plain(f64::midpoint(low, high)));
    }
    let start = edges.first().copied().filter(|edge| edge.abs() < 1e9).unwrap_or_default();
    let step = step.unwrap_or(1.0);
    let near = [0, 1, 2, 3, random.up_to(9), random.up_to(99), random.up_to(9999)];
    values.extend(near.map(|count| plain(((start / step).ceil() + f64::from(count)) * step)));
    values
}

/// `3`, not `3.0`.
fn plain(float: f64) -> Value {
    float.to_string().parse::<i64>().map_or_else(|_| float.into(), Value::from)
}

pub(super) fn strings(schema: &Value, random: &mut Random) -> Vec<Value> {
    let limits = ["minLength", "maxLength"]
        .iter()
        .filter_map(|keyword| usize::try_from(schema[keyword].as_u64()?).ok());
    let lengths: Vec<_> = (limits.filter(|&length| length < MAX_LENGTH))
        .flat_map(|length| [length, length + 1, length.saturating_sub(1)])
        .collect();

    let examples = of_format(schema["format"].as_str().unwrap_or_default());
    let mut texts: Vec<String> = examples.iter().map(|&example| example.into()).collect();
    if let Some(pattern) = schema["pattern"].as_str().and_then(|pattern| regex_syntax::parse(pattern).ok()) {
        texts.extend(
            [Some(1), Some(0), Some(24), None, None, None]
                .map(|extra| pattern::spell(&pattern, extra, random)),
        );
        texts.extend(lengths.iter().map(|&length| pattern::spell_to_length(&pattern, length, random)));
        texts.extend(
            texts.first().map(|text| [format!("{text}\n"), format!(" {text}")]).into_iter().flatten(),
        );
    }
    texts.extend(["text", "", " ", "A", "7", "Two words", "-1.5", "é東🦀", "\"a\\b\"\n"].map(String::from));
    texts.extend(lengths.iter().flat_map(|&length| ["a".repeat(length), "🦀".repeat(length)]));
    texts.into_iter().map(Value::from).collect()
}

/// Ordinary values, odd but valid ones, and near misses.
fn of_format(format: &str) -> &'static [&'static str] {
    match format {
        "date" => &["2030-01-31", "2024-02-29", "0000-01-01", "9999-12-31", "2023-02-29", "2030-1-31"],
        "time" => &["14:30:00Z", "00:00:00.5+05:30", "23:59:60Z", "14:30:00", "24:00:00Z"],
        "date-time" => &[
            "2030-01-31T14:30:00Z",
            "2024-02-29t00:00:00.5z",
            "0000-01-01T00:00:00+23:59",
            "9999-12-31T23:59:59-23:59",
            "2016-12-31T23:59:60Z",
            "2031-01-31T14:30:00.0123456789Z",
            "2030-01-31T14:30:00",
            "2030-01-31 14:30:00Z",
        ],
        "duration" => &["PT1S", "PT36H0M", "P1D", "P2W", "P1Y2M3DT4H5M6S", "P99999Y", "PT", "1s"],
        "email" => &["ada@example.com", "a.b+c@mail.example.org", "ada", "ada@"],
        "hostname" => &["example.com", "a", "a-1.example.org", "-a.example", "a..example"],
        "ipv4" => &["192.0.2.1", "0.0.0.0", "255.255.255.255", "192.0.2.256", "192.0.2.01"],
        "ipv6" => &["2001:db8::1", "::", "::ffff:192.0.2.1", "2001:DB8:0:0:0:0:0:F", "2001:db8:::1"],
        "uri" => {
            &["https://example.com/a?b=c#d", "urn:example:a", "mailto:ada@example.com", "/a", "https://a b"]
        }
        "uuid" => &[
            "3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5b",
            "00000000-0000-0000-0000-000000000000",
            "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF",
            "3f2b8c1e5a474d099b6e7c1d2e3f4a5b",
        ],
        _ => &[],
    }
}
