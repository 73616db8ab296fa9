//! Writes the decimals of a result as their schema says: in a string, and with no exponent.
//!
//! The types do not always. bigdecimal writes `"1E-7"`, and `rust_decimal` writes a number once any crate in the build
//! turns on its `serde-float`.

use crate::schema::{
    limits::Limits,
    node::{Graph, NodeId},
    pattern::DECIMAL_RESULT,
    text::{decimal::Decimal, splice, tokens::Tokens},
    walk::{self, Fault, Findings},
};

/// The text of a result that has failed its check, with its decimals respelt. It has to be checked again.
pub(super) fn respelt(graph: &Graph, text: &str, limits: &Limits) -> Option<String> {
    if !(0..graph.nodes.len()).any(|id| is_decimal(graph, NodeId(id))) {
        return None;
    }
    // A value and its comma have two bytes or more.
    let findings =
        walk::diagnose(graph, text, limits.depth(), Findings::to_repair(text.len() / 2 + 1, false)).ok()?;
    let (mut edits, mut bytes_left) = (Vec::new(), limits.output_bytes());
    for finding in &findings.kept {
        let Fault::Mismatch(id) = finding.fault else { continue };
        if !graph.alternatives(id).into_iter().any(|id| is_decimal(graph, id)) {
            continue;
        }
        let written = Tokens::new(text, finding.at).token();
        let Some(value) = Decimal::parse(written.trim_matches('"')) else { continue };
        bytes_left = bytes_left.checked_sub(value.magnitude().unsigned_abs().try_into().ok()?)?;
        edits.push((finding.at..finding.at + written.len(), format!("\"{}\"", value.plain())));
    }
    edits.dedup();
    splice(text, edits, limits.output_bytes())
}

fn is_decimal(graph: &Graph, id: NodeId) -> bool {
    let pattern = graph[id].string.as_ref().and_then(|rules| rules.pattern.as_ref());
    pattern.is_some_and(|pattern| pattern.source() == DECIMAL_RESULT)
}
