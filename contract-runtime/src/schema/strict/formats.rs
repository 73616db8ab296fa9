//! Makes the string formats of well-known types say what their parsers take.

use super::{
    node::{Choice, Document, Node, Shape, Text},
    probe::Parser,
};

const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?";

/// Every day of the Gregorian calendar from year 0 to 9999.
const DATE: &str = "([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)\
                    |([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)";

/// A format, a value of it that some parsers refuse, and a pattern for what those parsers take.
const NARROWER: [(&str, &str, &str); 3] = [
    // jiff's `Timestamp` ends within the year 9999 and at nanoseconds.
    (
        "date-time",
        "9999-12-31T23:59:59Z",
        r"^([0-8]|9[0-8]|99[0-8]|999[0-8])[^.]*(\.[0-9]{1,9}[Zz+-][0-9:]*)?$",
    ),
    // Its `SignedDuration` has no calendar units.
    ("duration", "P1D", "^PT([0-9]{1,9}[HMS])+$"),
    // Its `Span` limits each unit.
    ("duration", "P99999Y", "^P([0-9]{1,4}[YMWD])*(T([0-9]{1,8}[HMS])+)?$"),
];

/// chrono and jiff share their formats, so only the parser can tell which of them it is.
pub(super) fn narrow_to_parser(document: &mut Document, parser: Parser) {
    let mut patterns = Vec::new();
    let _never_fails = document.visit(&mut |trail, node| {
        if let Shape::Text(text) = &node.shape
            && text.pattern.is_none()
        {
            let mut candidates =
                NARROWER.iter().filter(|(format, ..)| text.format.as_deref() == Some(format));
            let refused = candidates
                .find(|(_, odd, _)| parser.refuses(document, trail, &format!("{odd:?}")) == Some(true));
            patterns.extend(refused.map(|(.., pattern)| (trail.clone(), *pattern)));
        }
        Ok(())
    });
    for (trail, pattern) in patterns {
        if let Some(Node { shape: Shape::Text(text), .. }) = document.at(&trail.steps) {
            text.pattern = Some(pattern.into());
        }
    }
}

/// Rewrites the formats that schemars made up in standard terms.
pub(super) fn replace_nonstandard(node: &mut Node) {
    let Shape::Text(text) = &mut node.shape else { return };
    let (pattern, example) = match text.format.as_deref() {
        Some("ip") => {
            let version = |format: &str| {
                Shape::Text(Box::new(Text { format: Some(format.into()), ..(**text).clone() })).into()
            };
            node.shape = Shape::Union(Choice::Disjoint, vec![version("ipv4"), version("ipv6")]);
            return;
        }
        Some("partial-time") => (format!("^{TIME}$"), "A time without an offset, such as 14:30:00."),
        Some("partial-date-time") => {
            (format!("^{DATE}T{TIME}$"), "A date and time without an offset, such as 2030-01-31T14:30:00.")
        }
        Some("zoned-date-time") => (
            format!(r"^{DATE}T{TIME}(Z|[+-][0-9]{{2}}:[0-9]{{2}})?\[[A-Za-z0-9_/+:-]+\]$"),
            "A date and time in a time zone, such as 2030-01-31T14:30:00+01:00[Europe/Paris].",
        ),
        _ => return,
    };
    text.format = None;
    text.pattern.get_or_insert(pattern);
    node.prose.push(example.into());
}
