//! Finds the width of a map's integer keys, which schemars leaves out.

use super::{prober::Prober, sample::End};
use crate::schema::{
    decode::UNREADABLE,
    document::{node::Shape, walk::Trail},
    error::SchemaError,
};

/// Each format with a key that no narrower type takes, widest first.
const SIGNED: [(&str, i64); 4] = [("int64", 1 << 31), ("int32", 1 << 15), ("int16", 1 << 7), ("int8", 1)];
const UNSIGNED: [(&str, i64); 4] =
    [("uint64", 1 << 32), ("uint32", 1 << 16), ("uint16", 1 << 8), ("uint8", 1)];

/// The trail to each such map, with the format of its keys.
pub(super) fn formats(prober: &Prober<'_>) -> Result<Vec<(Trail, &'static str)>, SchemaError> {
    let mut found = Vec::new();
    prober.document.visit(&mut |trail, node| {
        if let Shape::Map(map) = &node.shape
            && let Shape::Number(key) = &map.key.shape
        {
            // A key that is taken lets the parser go on to the value, where it always fails in the same way.
            let refusal =
                |key: i64| prober.bare(trail, End::Json(&format!("{{\"{key}\":{UNREADABLE}}}")))?.refusal;
            let widths = if key.format.as_deref() == Some("int64") { SIGNED } else { UNSIGNED };
            let taken = widths.into_iter().find(|(_, key)| refusal(*key) == refusal(1));
            found.extend(taken.map(|(format, _)| (trail.clone(), format)));
        }
        Ok(())
    })?;
    Ok(found)
}
