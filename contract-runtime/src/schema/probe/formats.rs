//! Makes the string formats of well-known types say what their parsers take.

use super::prober::Prober;
use crate::schema::{
    document::{node::Shape, walk::Trail},
    error::SchemaError,
};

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
pub(super) fn narrower_patterns(prober: &Prober<'_>) -> Result<Vec<(Trail, &'static str)>, SchemaError> {
    let mut patterns = Vec::new();
    prober.document.visit(&mut |trail, node| {
        let Shape::Text(text) = &node.shape else { return Ok(()) };
        for (format, odd, pattern) in NARROWER {
            if text.format.as_deref() == Some(format)
                && text.pattern.is_none()
                && prober.refuses(trail, &format!("{odd:?}")) == Some(true)
            {
                patterns.push((trail.clone(), pattern));
                break;
            }
        }
        Ok(())
    })?;
    Ok(patterns)
}
