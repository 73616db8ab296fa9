//! Rewrites the string formats that schemars made up in standard terms.

use crate::schema::document::node::{Choice, Node, Shape, Text};

const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?";

/// Every day of the Gregorian calendar from year 0 to 9999.
const DATE: &str = "([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)\
                    |([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)";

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
