//! Plain words for the keywords that a provider is not sent.

use serde_json::{Map, Value};

/// Keywords that share a sentence, such as "At least 1 and at most 5 items."
struct Range {
    bounds: &'static [(&'static str, &'static str)],
    unit: Option<&'static str>,
}

const RANGES: &[Range] = &[
    Range {
        bounds: &[
            ("minimum", "at least"),
            ("exclusiveMinimum", "greater than"),
            ("maximum", "at most"),
            ("exclusiveMaximum", "less than"),
        ],
        unit: None,
    },
    Range { bounds: &[("minLength", "at least"), ("maxLength", "at most")], unit: Some("character") },
    Range { bounds: &[("minItems", "at least"), ("maxItems", "at most")], unit: Some("item") },
];

const FORMATS: &[(&str, &str)] = &[
    ("duration", "An ISO 8601 duration, such as P1DT2H."),
    ("email", "An email address."),
    ("hostname", "A host name."),
    ("ipv4", "An IPv4 address."),
    ("ipv6", "An IPv6 address."),
    ("uri", "An absolute URI."),
    ("uuid", "A UUID, with hyphens."),
];

/// The sentences for these keywords. It is empty if they say nothing.
pub(super) fn describe(keywords: &Map<String, Value>) -> String {
    let ranges = RANGES.iter().filter_map(|range| range.sentence(keywords));
    let others = keywords.iter().filter(|(keyword, _)| !RANGES.iter().any(|range| range.has(keyword)));
    ranges.chain(others.filter_map(|(keyword, value)| sentence(keyword, value))).collect::<Vec<_>>().join(" ")
}

/// Adds `rules` to a description, on a line of their own unless they can follow its last sentence.
pub(super) fn append(description: &str, rules: &str) -> String {
    match description.trim_end() {
        "" => rules.into(),
        text if text.ends_with(['.', '!', '?']) && !text.contains('\n') => format!("{text} {rules}"),
        text => format!("{text}\n{rules}"),
    }
}

impl Range {
    fn has(&self, keyword: &str) -> bool {
        self.bounds.iter().any(|(bound, _)| *bound == keyword)
    }

    fn sentence(&self, keywords: &Map<String, Value>) -> Option<String> {
        let given = self.bounds.iter().filter_map(|(bound, words)| Some((*words, keywords.get(*bound)?)));
        let given: Vec<_> = given.collect();
        let (_, last) = given.last()?;
        let mut text = match given[..] {
            [("at least", low), ("at most", high)] if low == high => format!("exactly {low}"),
            _ => given
                .iter()
                .map(|(words, bound)| format!("{words} {bound}"))
                .collect::<Vec<_>>()
                .join(" and "),
        };
        text.get_mut(..1)?.make_ascii_uppercase();
        Some(match self.unit {
            Some(unit) if **last == 1 => format!("{text} {unit}."),
            Some(unit) => format!("{text} {unit}s."),
            None => format!("{text}."),
        })
    }
}

fn sentence(keyword: &str, value: &Value) -> Option<String> {
    let list = |values: &[Value]| values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
    Some(match (keyword, value) {
        ("uniqueItems", Value::Bool(false)) => return None,
        ("uniqueItems", _) => "No item may repeat.".into(),
        ("multipleOf", _) => format!("A multiple of {value}."),
        ("pattern", Value::String(pattern)) => format!("Must match the regular expression `{pattern}`."),
        ("format", Value::String(format)) => FORMATS
            .iter()
            .find(|(name, _)| name == format)
            .map_or_else(|| format!("In the format `{format}`."), |(_, words)| (*words).into()),
        ("enum", Value::Array(values)) if values.len() == 1 => format!("Must be {}.", list(values)),
        ("enum", Value::Array(values)) => format!("One of {}.", list(values)),
        _ => format!("`{keyword}` is {value}."),
    })
}
